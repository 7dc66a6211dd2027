"""The plans that a search tries: on which level to start, and in which rows to make each clear.

A *steady* plan makes every clear in the same rows. A *staged* one has a window for each tetris.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tetrace.engine.compile.records import clone
from tetrace.runtime.stepper import Stepper
from tetrace.tools.search.beam import Beam
from tetrace.tools.search.course import STAGES, TETRIS
from tetrace.tools.search.evaluator import FRAME
from tetrace.tools.search.goals import Goal, goal_from
from tetrace.tools.search.heuristics import Heuristics, Window
from tetrace.tools.search.limits import check_field
from tetrace.tools.search.starts import Start, start_in_play, starts_from_menus
from tetrace.tools.search.survey import TOP_ROW_CLEAR, Survey, lay_course
from tetrace.variants import Variant

STEADY_DROPS = (2, 7, 99)  # rows from the highest possible window down to those of the steady plans


def staged(tops: Sequence[int], width: int, height: int) -> list[Window]:
    """A window for each tetris, given the highest top that each may have.

    Exploits the NES top-row bug: filling rows 0 to 2 scores as a tetris and shifts the board down
    a row. So row 3 is built too, all but a well, and is kept as it moves down. When the field is
    full of such rows, or at the end, each four of them make a tetris for only a piece or two. Their
    wells alternate between two columns, so that each I piece is stopped by the rows under its own.
    """
    middle, wells = width // 2, (width - 3, width - 1)
    most = (height - TETRIS) // TETRIS  # tetrises that can be kept
    windows: list[Window] = []
    kept = 0
    while left := len(tops) - len(windows):
        ready = min((kept + 2) // TETRIS, most, left)
        full = kept == most * TETRIS - 1
        if ready == left or (full and tops[len(windows) + ready] == 0):
            windows += [Window(TETRIS * (n + 1), TETRIS, wells[n % 2]) for n in range(ready)]
            kept = 0
        elif tops[len(windows)] == 0 and not full:
            windows.append(Window(0, TOP_ROW_CLEAR, middle))
            kept += 1
        else:
            windows.append(Window(max(tops[len(windows)], 1), TETRIS, middle))
    return windows


def plan_beams(
    stepper: Stepper, variant: Variant, level: int | None, goal_name: str, seed: int
) -> tuple[Goal, list[Beam]]:
    """The goal, and a beam for each plan that may suit it: the surest first, then the boldest."""
    check_field(variant)
    survey = Survey(variant)
    if stepper.get("in_menus"):
        levels = stepper.machine.traits.levels if level is None else (level,)
        by_level = [starts_from_menus(stepper, variant, each) for each in levels]
    else:
        by_level = [[start_in_play(stepper)]]
    goal = goal_from(goal_name, by_level[0][0].states[0], variant.rules[0])
    beams = [
        beam
        for starts in by_level
        for beam in _beams(stepper, survey, starts, goal, usual=starts is by_level[0])
    ]
    beams[1:] = sorted(beams[:0:-1], key=lambda beam: not beam.staged)
    for beam in beams:
        beam.courses["seed"] = seed * 7919 % (1 << 31)  # so that near seeds are not each other's
    return goal, beams


def _beams(
    stepper: Stepper, survey: Survey, starts: list[Start], goal: Goal, usual: bool
) -> Iterator[Beam]:
    """The beams from one level. Any but the `usual` one is only worth it for top-row clears."""
    first, r = starts[0].states, survey.r
    width, height = int(r.field_width), int(r.field_height)
    courses, handlings, delays = lay_course(survey, stepper, first, goal)
    levels = survey.levels(stepper, first, goal)
    highest = {level: survey.highest_top(level) for level in {int(first["level"][0]), *levels}}
    tops = [highest[level] for level in levels]
    steady = {min(max(highest.values()) + drop, height - TETRIS) for drop in STEADY_DROPS}
    plans = [[Window(top, TETRIS, width // 2)] for top in sorted(steady) if usual]
    if len(tops) > 1 and (usual or 0 in tops):
        plans.append(staged(tops, width, height))
    wraparound_cells = list(survey.wraparound_cells(levels[tops.index(0)])) if 0 in tops else []
    for windows in plans:
        planned, heuristics = clone(courses), Heuristics(r, windows, wraparound_cells)
        c, rewards = planned[0], [heuristics.reward(stage) for stage in range(len(windows))]
        if len(windows) == 1:  # any clear will do, for what it brings towards the goal
            c.point_worth, c.row_worth = c.point_worth * rewards[0], c.row_worth * rewards[0]
        else:
            c.evaluator = np.minimum(np.arange(STAGES), len(windows) - 1)
            c.stage_worth[1:] = FRAME * np.cumsum(np.array(rewards)[c.evaluator[:-1]])
        yield Beam(stepper, starts, goal, (planned, handlings, delays), heuristics.evaluators())
