"""The first guess at what a board is worth, as tables for the compiled judges.

All weights are in frames. They were tuned on the NES, and the search corrects them as it goes.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.contract.common import Rules
from tetrace.tools.search.children import DELAYS
from tetrace.tools.search.course import TETRIS
from tetrace.tools.search.handling import ROWS
from tetrace.tools.search.judging import FRAME, SPAN_ROWS, Judge

CELL = 6.3  # a cell that will be cleared: a quarter of a piece
CLEAR = 38.0  # what a clear is worth beyond its cells
ABOVE = 0.85  # the share of CELL for one above the window
HIDDEN = 2.0  # a cell above the field
EDGE = 2.5  # a filled cell beside an empty one
LOW_EDGE = 1.0  # the same, under the window
HOLE = 4.0  # an empty cell under a filled one
LASTING_HOLE = 25.0  # the same in a steady plan, which cannot count on the piece to fill it
SEALED = 50.0  # more, for a hole that nothing can slide into
BURIED = 3000.0  # the same under the window, where it would spoil a clear that is far off
WELL = 55.0  # a cell in a well
PROP = 70.0  # nothing under the foot of a well
CLIMB = 8.0  # a row that only holds the others up
CROWD, CROWD_FADE = 12.0, 0.17  # a prop's cell in the top row; the share of that a row lower
SPAN = 1.0  # each column too far from a prop
HILL, HILL_FADE = 7.0, 0.5  # an empty cell behind a filled one; the share of that a row lower
SLOPE, SLOPE_FADE = 2.0, 0.65  # for building from the walls inward
URGE = (0.0, 2.0, 12.0, BURIED)  # a gap in a row that is kept for later, by rows under the window
HAUNT = (6.0, 4.0, 2.0, 0.5)  # a cell that comes back above the field, by columns from the middle
FALL = 7.0  # each row by which a window is low
FEW_DELAYS = 12  # enough, except between clears that need one I piece after another
PICTURE_CELLS = 60  # that a correction can see


class Window(NamedTuple):
    """The rows of one clear, and the column that is kept open for the piece that makes it."""

    top: int
    size: int
    well: int

    @property
    def last(self) -> int:
        return self.top + self.size - 1

    @property
    def short(self) -> bool:
        """Whether it counts on a game that takes the bottom row away with the top one."""
        return self.size < TETRIS


# After how many short clears a cell of the bottom row is above the field: its column, and the new.
Haunts = Sequence[tuple[int, int, int]]
Fates = list[int | None]  # for each row, the stage that clears it; None for a mere prop


def row_fates(windows: Sequence[Window], height: int) -> list[Fates]:
    """The fates of the rows as each stage begins."""
    fates: list[Fates] = [[None] * height]
    for stage, window in reversed(list(enumerate(windows))):
        after, own = fates[-1], [stage] * window.size
        if window.short:
            fates.append([*own, *after[window.size + 1 :], None])
        else:
            end = window.size + window.top
            fates.append([*after[window.size : end], *own, *after[end:]])
    return fates[:0:-1]


def _edges(cells: NDArray[Any]) -> Any:
    """How often a row changes between filled and empty, the walls included."""
    return np.abs(np.diff(np.pad(cells, ((0, 0), (1, 1)), constant_values=1))).sum(axis=1)


class Tables:
    """Makes the judges for a plan. Its arrays have an entry for each pattern of a row."""

    def __init__(self, r: Rules, windows: Sequence[Window], haunts: Haunts) -> None:
        self.width, self.height = int(r.field_width), int(r.field_height)
        self.hidden, self.windows = int(r.hidden_rows), windows
        self.steady = len(windows) == 1  # whether one window serves for every clear
        self.fates, self.haunts = row_fates(windows, self.height), haunts
        columns, middle = np.arange(self.width), self.width // 2
        self.cells = cells = np.arange(1 << self.width)[:, None] >> columns & 1
        self.filled, self.edges = cells.sum(axis=1), _edges(cells)
        sides = (cells[:, :middle][:, ::-1], cells[:, middle:])
        self.cut_off = sum((np.maximum.accumulate(s, axis=1) - s).sum(axis=1) for s in sides)
        far = np.abs(columns - middle)
        self.outward = cells @ (far - far.mean())
        apart = np.abs(columns[:, None] - columns)
        nearest = np.where(cells[:, None, :], apart, middle + 1).min(axis=2)
        self.spans = np.maximum(nearest - 1, 0).sum(axis=1)

    def judges(self) -> Records:
        """One for each window."""
        judges = np.zeros(len(self.windows), dtype_of(Judge))
        schools: dict[Hashable, int] = {}
        count, hidden = len(self.cells), self.hidden
        for stage, (window, fates) in enumerate(zip(self.windows, self.fates, strict=True)):
            j = judges[stage]
            j.visible, j.floor, j.width = hidden, hidden + self.height, self.width
            j.last = hidden + window.last
            j.footing = hidden + max(y for y, fate in enumerate(fates) if fate is not None)
            j.fewest_rows = window.size if stage + 1 < len(self.windows) else 0
            j.delays = DELAYS if stage and window.top > self.windows[stage - 1].last else FEW_DELAYS
            j.row_worth[:hidden, :count] = -HIDDEN * FRAME * self.filled
            for y, fate in enumerate(fates):
                j.row_worth[hidden + y, :count] = FRAME * self._row_worth(stage, y)
                if fate is not None and y > window.last:
                    j.wanted[hidden + y] = (count - 1) & ~(1 << self.windows[fate].well)
                elif fate is not None or (self.steady and y < window.top):
                    j.wanted[hidden + y] = count - 1
            j.hole_cost = FRAME * (LASTING_HOLE if self.steady else HOLE)
            j.sealed_cost = FRAME * np.where(np.arange(ROWS) > j.last, BURIED, SEALED)
            j.span_cost[:count] = SPAN * FRAME * self.spans
            j.school = schools.setdefault(self._school(stage), len(schools))
            self._lay_patches(j, window)
        return judges

    def reward(self, stage: int) -> float:
        """What the clear that ends a stage is worth: about what the board loses by it."""
        window, after = self.windows[stage], self.windows[stage + 1 : stage + 2]
        reward = CELL * self.width * window.size + CLEAR + CLIMB * window.short
        if after and after[0].top < window.top - TETRIS:
            reward += SPAN * self.spans[0] * SPAN_ROWS
        return float(reward + FALL * max(window.last - TETRIS, 0))

    def _row_worth(self, stage: int, y: int) -> Any:
        windows, fates, cells, filled = self.windows, self.fates[stage], self.cells, self.filled
        window, fate = windows[stage], fates[y]
        # The wells that pieces must pass through, down to clears that come before this row's.
        wells = {
            windows[f].well for f in fates[y:] if f is not None and (fate is None or f <= fate)
        }
        safe = self.steady and window.last == self.height - 1  # the last resort takes any clear
        worth = (0.0 if safe else -WELL) * cells[:, sorted(wells)].sum(axis=1)
        if fate is None and (not self.steady or y > window.last):
            if y > window.last or any(later.top < window.top for later in windows[stage:]):
                worth += CLIMB * (filled > 0) - CROWD * CROWD_FADE**y * filled
            worth -= cells @ self._haunting(stage, y)
            if y and (over := fates[y - 1]) is not None and not windows[over].short:
                worth -= PROP * (1 - cells[:, windows[over].well])
        elif fate is None or y <= window.last:
            worth += (
                CELL * filled * ABOVE ** max(window.top - y if self.steady else y < window.top, 0)
            )
            worth -= EDGE * (self.edges - 2) + HILL * HILL_FADE**y * self.cut_off
            worth += SLOPE * SLOPE_FADE**y * self.outward
        else:
            rest = np.delete(cells, windows[fate].well, axis=1)
            urge = URGE[min(y - window.last, len(URGE)) - 1]
            worth += CELL * rest.sum(axis=1) - urge * (1 - rest).sum(axis=1)
            worth -= LOW_EDGE * _edges(rest)
        return worth

    def _haunting(self, stage: int, y: int) -> Any:
        """What each cell of a prop costs by getting in the way of pieces, once it has sunk."""
        costs, sunk = np.zeros(self.width), 0
        for window in self.windows[stage:]:
            if y >= self.height - 1 and window.short:
                sunk += 1
            elif window.short or y < window.top:
                y += 1 if window.short else window.size
        for clears, column, above in self.haunts:
            if clears <= sunk and (far := abs(above - self.width // 2)) < len(HAUNT):
                costs[column] = HAUNT[far]
        return costs

    def _school(self, stage: int) -> Hashable:
        """Equal for stages whose boards are to be judged alike."""
        window, fates = self.windows[stage], self.fates[stage]
        under = [fate and self.windows[fate].well for fate in fates[window.last + 1 :][:1]]
        climbing = stage == 0 or self.windows[stage - 1].top > window.top
        again = window.short or self.windows[stage : stage + 2][-1] == window
        return window, *under, climbing, again

    def _lay_patches(self, j: Any, window: Window) -> None:
        width, half = self.width, self.width // 2
        j.patch_rows = rows = min(PICTURE_CELLS // width, 6)
        j.patch_top = min(self.hidden + max(window.top - 2, 0), j.floor - rows)

        def patch(x: int, across: int, y: int, down: int) -> int:
            return sum(((1 << across) - 1) << (x + row * width) for row in range(y, y + down))

        deep, most = rows - window.short, width - 3
        patches = [patch(0, half, 0, deep), patch(half, width - half, 0, deep)]
        patches += [patch(2, width - 4, 0, deep), patch(0, width, 0, deep)]
        patches += [patch(x, most, deep - 5, 4) for x in (0, width - most)]
        j.patch_count, j.patches[: len(patches)] = len(patches), patches
