"""The first guess at what a board is worth, as tables for the compiled evaluators.

The values are in frames. They were tuned on the NES, and the search corrects them as it goes.

A plan clears high rows, so the rows under them are never cleared: they only *support* the others.
A *top-row clear* exploits a bug of the NES: filling rows 0 to 2 scores as a tetris, and shifts the
whole board down a row. The bottom row then leaves the field, and its cells wrap round in memory to
where a piece above the field can collide with them.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.contract.common import Rules
from tetrace.engine.finder.handling import ROWS
from tetrace.tools.search.children import MAX_DELAYS
from tetrace.tools.search.course import TETRIS
from tetrace.tools.search.evaluator import FRAME, SPAN_ROWS, Evaluator, lay_tuples

TOP_ROW_CLEAR = TETRIS - 1  # the rows that it takes
CELL_WORTH = 5.4  # a cell that will be cleared: less than a quarter of a piece, so some are wasted
ABOVE_SHARE = 0.85  # of that, for each row above the window of a steady plan
CLEAR_WORTH = 25.0  # of a clear, beyond its cells
SUPPORT_WORTH = 8.0  # a supporting row that has a cell in it
OUTWARD_WORTH, OUTWARD_DECAY = 2.0, 0.65  # for building from the walls in; the share a row lower
HIDDEN_COST = 0.5  # a cell above the field
EDGE_COST = 2.0  # a filled cell beside an empty one
LOW_EDGE_COST = 1.0  # the same, under the window
HOLE_COST = 4.0  # an empty cell under a filled one
STEADY_HOLE_COST = 25.0  # the same in a steady plan, which cannot count on the piece to fill it
SEALED_COST = 30.0  # more, for a hole that no piece can be tucked into
BURIED_COST = 3000.0  # the same under the window, where it would spoil a clear that is far off
WELL_COST = 55.0  # a cell in a well
OPEN_WELL_COST = 70.0  # no cell under the foot of a well, so that the I piece would fall through
HIGH_SUPPORT_COST, HIGH_SUPPORT_DECAY = 12.0, 0.17  # a supporting cell in the top row; a row lower
SPAN_COST = 0.3  # each column that is too far from a supporting cell
CUT_OFF_COST, CUT_OFF_DECAY = 5.0, 0.5  # an empty cell with a filled one between it and the middle
GAP_COSTS = (0.0, 1.0, 6.0, BURIED_COST)  # a gap in a row to clear later, by rows under the window
WRAPAROUND_COSTS = (6.0, 4.0, 2.0, 0.5)  # a cell that wraps round, by columns from the middle
FALL_COST = 2.0  # each row by which a window is low
FEW_DELAYS = 12  # enough, except between clears that need one I piece after another


class Window(NamedTuple):
    """The rows of one clear, and the column that is kept open for the piece that makes it."""

    top: int
    size: int
    well: int

    @property
    def last(self) -> int:
        return self.top + self.size - 1

    @property
    def top_row_clear(self) -> bool:
        """Whether it counts on three rows scoring as a tetris."""
        return self.size < TETRIS


class Wraparound(NamedTuple):
    """A cell of the bottom row that top-row clears move to above the field."""

    clears: int
    column: int
    new_column: int


ClearStages = list[int | None]  # for each row, the stage that clears it; None if it only supports


def row_clear_stages(windows: Sequence[Window], height: int) -> list[ClearStages]:
    """As each stage begins, which stage will clear each row. Worked out from the last backwards."""
    stages: list[ClearStages] = [[None] * height]
    for stage, window in reversed(list(enumerate(windows))):
        after, own = stages[-1], [stage] * window.size
        if window.top_row_clear:
            stages.append([*own, *after[window.size + 1 :], None])
        else:
            end = window.size + window.top
            stages.append([*after[window.size : end], *own, *after[end:]])
    return stages[:0:-1]


def edges(cells: NDArray[Any]) -> Any:
    """How often a row changes between filled and empty, the walls included."""
    return np.abs(np.diff(np.pad(cells, ((0, 0), (1, 1)), constant_values=1))).sum(axis=1)


class Heuristics:
    """Makes the evaluators for a plan. Its arrays have an entry for each pattern of a row."""

    def __init__(
        self, r: Rules, windows: Sequence[Window], wraparound_cells: Sequence[Wraparound]
    ) -> None:
        self.width, self.height = int(r.field_width), int(r.field_height)
        self.hidden, self.windows = int(r.hidden_rows), windows
        self.steady = len(windows) == 1  # whether one window serves for every clear
        self.row_clear_stages = row_clear_stages(windows, self.height)
        self.wraparound_cells = wraparound_cells
        columns, middle = np.arange(self.width), self.width // 2
        self.cells = cells = (np.arange(1 << self.width)[:, None] >> columns) & 1
        self.filled, self.edges = cells.sum(axis=1), edges(cells)
        sides = (cells[:, :middle][:, ::-1], cells[:, middle:])
        self.cut_off = sum((np.maximum.accumulate(s, axis=1) - s).sum(axis=1) for s in sides)
        far = np.abs(columns - middle)
        self.outward = cells @ (far - far.mean())
        apart = np.abs(columns[:, None] - columns)
        nearest = np.where(cells[:, None, :], apart, middle + 1).min(axis=2)
        self.spans = np.maximum(nearest - 1, 0).sum(axis=1)

    def evaluators(self) -> Records:
        """One for each window."""
        evaluators = np.zeros(len(self.windows), dtype_of(Evaluator))
        groups: dict[Hashable, int] = {}
        count, hidden = len(self.cells), self.hidden
        for stage, window in enumerate(self.windows):
            e, cleared_by = evaluators[stage], self.row_clear_stages[stage]
            e.visible, e.floor, e.width = hidden, hidden + self.height, self.width
            e.last = hidden + window.last
            e.lowest_cleared = hidden + max(y for y, by in enumerate(cleared_by) if by is not None)
            e.fewest_rows = window.size if stage + 1 < len(self.windows) else 0
            under_the_last = stage and window.top > self.windows[stage - 1].last
            e.delays = MAX_DELAYS if under_the_last else FEW_DELAYS
            e.row_worth[:hidden, :count] = -HIDDEN_COST * FRAME * self.filled
            for y, by in enumerate(cleared_by):
                e.row_worth[hidden + y, :count] = FRAME * self._row_worth(stage, y)
                if by is not None and y > window.last:
                    e.wanted[hidden + y] = (count - 1) & ~(1 << self.windows[by].well)
                elif by is not None or (self.steady and y < window.top):
                    e.wanted[hidden + y] = count - 1
            e.hole_cost = FRAME * (STEADY_HOLE_COST if self.steady else HOLE_COST)
            e.sealed_cost = FRAME * np.where(np.arange(ROWS) > e.last, BURIED_COST, SEALED_COST)
            e.span_cost[:count] = SPAN_COST * FRAME * self.spans
            e.weight_group = groups.setdefault(self._weight_group(stage), len(groups))
            lay_tuples(e, window.top, window.top_row_clear)
        return evaluators

    def reward(self, stage: int) -> float:
        """What the clear that ends a stage is worth: about what the board loses by it."""
        window, after = self.windows[stage], self.windows[stage + 1 : stage + 2]
        reward = CELL_WORTH * self.width * window.size + CLEAR_WORTH
        reward += SUPPORT_WORTH * window.top_row_clear
        if after and after[0].top < window.top - TETRIS:
            reward += SPAN_COST * self.spans[0] * SPAN_ROWS
        return float(reward + FALL_COST * max(window.last - TETRIS, 0))

    def _row_worth(self, stage: int, y: int) -> Any:
        windows, cells, filled = self.windows, self.cells, self.filled
        window, cleared_by = windows[stage], self.row_clear_stages[stage]
        own = cleared_by[y]
        # The wells that pieces must pass through, down to clears that come before this row's.
        lower = (by for by in cleared_by[y:] if by is not None)
        wells = {windows[by].well for by in lower if own is None or by <= own}
        # The plan that clears on the floor is the last resort, so it takes any clear.
        any_clear = self.steady and window.last == self.height - 1
        worth = (0.0 if any_clear else -WELL_COST) * cells[:, sorted(wells)].sum(axis=1)
        if own is None and (not self.steady or y > window.last):  # a supporting row
            if y > window.last or any(later.top < window.top for later in windows[stage:]):
                high = HIGH_SUPPORT_COST * HIGH_SUPPORT_DECAY**y * filled
                worth += SUPPORT_WORTH * (filled > 0) - high
            worth -= cells @ self._wraparound_costs(stage, y)
            over = cleared_by[y - 1] if y else None
            if over is not None and TOP_ROW_CLEAR < windows[over].last < self.height - 1:
                worth -= OPEN_WELL_COST * (1 - cells[:, windows[over].well])
        elif own is None or y <= window.last:  # in the window, or above it
            above = max(window.top - y, 0)
            worth += CELL_WORTH * filled * ABOVE_SHARE ** (above * self.steady)
            y += TETRIS if above and not self.steady else 0  # where the row is when it is finished
            worth -= EDGE_COST * (self.edges - 2) + CUT_OFF_COST * CUT_OFF_DECAY**y * self.cut_off
            worth += OUTWARD_WORTH * OUTWARD_DECAY**y * self.outward
        else:  # under the window, for a later stage to clear
            rest = np.delete(cells, windows[own].well, axis=1)
            gap_cost = GAP_COSTS[min(y - window.last, len(GAP_COSTS)) - 1]
            worth += CELL_WORTH * rest.sum(axis=1) - gap_cost * (1 - rest).sum(axis=1)
            worth -= LOW_EDGE_COST * edges(rest)
        return worth

    def _wraparound_costs(self, stage: int, y: int) -> Any:
        """What each cell of a supporting row will cost, if it wraps round into the pieces' way."""
        costs, below_the_floor = np.zeros(self.width), 0
        for window in self.windows[stage:]:
            if y >= self.height - 1 and window.top_row_clear:
                below_the_floor += 1
            elif window.top_row_clear or y < window.top:
                y += 1 if window.top_row_clear else window.size
        for clears, column, new_column in self.wraparound_cells:
            far = abs(new_column - self.width // 2)
            if clears <= below_the_floor and far < len(WRAPAROUND_COSTS):
                costs[column] = WRAPAROUND_COSTS[far]
        return costs

    def _weight_group(self, stage: int) -> Hashable:
        """Equal for stages that are so alike that they can share what the network learns."""
        window, cleared_by = self.windows[stage], self.row_clear_stages[stage]
        well_under = [by and self.windows[by].well for by in cleared_by[window.last + 1 :][:1]]
        climbing = stage == 0 or self.windows[stage - 1].top > window.top
        again = window.top_row_clear or self.windows[stage : stage + 2][-1] == window
        return window, *well_under, climbing, again
