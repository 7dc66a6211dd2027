"""The plans that a search tries: on which level to start, and in which rows to make each clear.

A *steady* plan makes every clear in the same rows. A *staged* one has a window for each tetris.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.runtime.batch_finder import Finder, Hands
from tetrace.runtime.stepper import Stepper
from tetrace.tools.search.beam import Beam
from tetrace.tools.search.course import PLANNED_ROWS, STAGES, TETRIS
from tetrace.tools.search.evaluator import FRAME
from tetrace.tools.search.goals import Goal
from tetrace.tools.search.heuristics import TOP_ROW_CLEAR, Heuristics, Window
from tetrace.tools.search.limited import LimitedBeam
from tetrace.tools.search.limits import check_field
from tetrace.tools.search.starts import Start, start_in_play, starts_from_menus
from tetrace.tools.search.survey import Survey, lay_course
from tetrace.variants import Variant

# Rows from the highest possible window down to those of the steady plans: for a TAS, and for
# the finder's moves.
STEADY_DROPS, LIMITED_DROPS = (2, 7, 99), (7, 11, 99)
HEADROOM = 2  # rows above an ordinary tetris, where pieces land sooner than in its own


def staged(tops: Sequence[int], width: int, height: int) -> list[Window]:
    """A window for each tetris, given the highest top that each may have.

    Exploits the NES top-row bug: filling rows 0 to 2 scores as a tetris and shifts the board down
    a row. So row 3 is built too, all but a well, and is kept as it moves down. When the field is
    full of such rows, or at the end, each four of them make a tetris for only a piece or two. Their
    wells differ, so that each I piece is stopped by the rows under its own. Those at a wall or in
    the middle are quickest to build: any other column costs about 3 frames a row or more.
    """
    middle = width // 2
    wells = (width - 1, middle, 0)
    most = (height - TETRIS) // TETRIS  # tetrises that can be kept
    windows: list[Window] = []
    kept = 0
    while left := len(tops) - len(windows):
        ready = min((kept + 2) // TETRIS, most, left)
        full = kept == most * TETRIS - 1
        if ready == left or (full and tops[len(windows) + ready] == 0):
            windows += [Window(TETRIS * (n + 1), TETRIS, wells[n % 3]) for n in range(ready)]
            kept = 0
        elif tops[len(windows)] == 0 and not full:
            windows.append(Window(0, TOP_ROW_CLEAR, middle))
            kept += 1
        else:
            top = min(max(tops[len(windows)], HEADROOM), height - TETRIS)
            windows.append(Window(top, TETRIS, middle))
    return windows


class Planner:
    """Makes the beams of one search.

    Args:
        stepper: The game in the position.
        variant: The rules, with the mode that is to be played.
        hands: The player's limits; None for a TAS.
        manipulate: Whether time may be lost on purpose, to choose pieces.
        seed: Breaks ties.
    """

    def __init__(
        self, stepper: Stepper, variant: Variant, hands: Hands | None, manipulate: bool, seed: int
    ) -> None:
        check_field(variant)
        self.stepper, self.variant, self.hands = stepper, variant, hands
        self.survey, self._manipulate, self._seed = Survey(variant), manipulate, seed

    def starts(self, level: int | None) -> list[list[Start]]:
        """Those on each level that is worth trying, the usual one first."""
        if not self.stepper.get("in_menus"):
            return [[start_in_play(self.stepper)]]
        levels = self.stepper.machine.traits.levels if level is None else (level,)
        return [starts_from_menus(self.stepper, self.variant, n, self._manipulate) for n in levels]

    def beams(self, by_level: list[list[Start]], goal: Goal, limited: bool) -> list[Beam]:
        """One for each plan that may suit the goal: the surest first, then the boldest."""
        beams = [
            beam
            for starts in by_level
            for beam in self._beams(starts, goal, starts is by_level[0], limited)
        ]
        return [beams[0], *sorted(beams[:0:-1], key=lambda beam: not beam.staged)]

    def _beams(self, starts: list[Start], goal: Goal, usual: bool, limited: bool) -> Iterator[Beam]:
        """The beams from one level. Any but the `usual` one is only worth it for top-row clears."""
        first, survey = starts[0].states, self.survey
        width, height = int(survey.r.field_width), int(survey.r.field_height)
        levels = survey.levels(self.stepper, first, goal)
        highest = {level: survey.highest_top(level) for level in {int(first["level"][0]), *levels}}
        tops, drops = [highest[n] for n in levels], LIMITED_DROPS if limited else STEADY_DROPS
        steady = {min(max(highest.values()) + drop, height - TETRIS) for drop in drops}
        plans = [[Window(top, TETRIS, width // 2)] for top in sorted(steady) if usual]
        if 1 < len(tops) < STAGES and (usual or 0 in tops) and not limited:
            plans.append(staged(tops, width, height))
        for windows in plans:
            evaluators, rewards = self.price(windows, levels)
            rows = [TETRIS] * len(windows)
            yield self.beam(starts, goal, evaluators, rewards, rows, limited, len(windows) == 1)

    def price(
        self, windows: Sequence[Window], levels: Sequence[int]
    ) -> tuple[Records, list[float]]:
        """The evaluator and the reward of each window, which is met on that one of `levels`."""
        high = [level for level, each in zip(levels, windows, strict=False) if each.top_row_clear]
        cells = list(self.survey.wraparound_cells(high[0])) if high else []
        heuristics = Heuristics(self.survey.r, windows, cells)
        return heuristics.evaluators(), list(map(heuristics.reward, range(len(windows))))

    def beam(
        self,
        starts: list[Start],
        goal: Goal,
        evaluators: Records,
        rewards: Sequence[float],
        rows: Sequence[int],
        limited: bool,
        steady: bool = False,
    ) -> Beam:
        """A beam with these stages, each of which ends once it has cleared its count of `rows`."""
        first, level = starts[0].states, int(starts[0].states["level"][0])
        course = lay_course(self.survey, self.stepper, first, goal, self._manipulate)
        c = course[0][0]
        c.seed = self._seed * 7919 % (1 << 30)  # so that near seeds are not each other's
        if steady:  # any clear will do, for what it brings towards the goal
            c.point_worth, c.row_worth = c.point_worth * rewards[0], c.row_worth * rewards[0]
        else:
            c.stage = np.searchsorted(np.cumsum(rows[:-1]), np.arange(PLANNED_ROWS), side="right")
            c.stage_worth[1 : len(rewards)] = FRAME * np.cumsum(rewards[:-1])
        plan = self.stepper, starts, goal, course, evaluators
        if not limited:
            return Beam(*plan)
        hands = self.hands or Hands(hold=bool(self.survey.r.hold_button))
        clears = [self.survey.clear(level, n + 1) for n in range(TETRIS)]
        return LimitedBeam(Finder(self.stepper.setup, hands, threads=1), clears, *plan)
