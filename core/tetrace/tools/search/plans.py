"""The plans that a search tries: on which level to start, and in which rows to make each clear."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tetrace.engine.compile.records import clone
from tetrace.game import Game
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.search.beam import Beam
from tetrace.tools.search.course import STAGES, TETRIS
from tetrace.tools.search.goals import Goal
from tetrace.tools.search.judging import FRAME
from tetrace.tools.search.starts import Start, starts_from_menus, starts_in_play
from tetrace.tools.search.survey import SHORT, Survey, lay_course
from tetrace.tools.search.tables import Tables, Window
from tetrace.variants import Variant

STEADY_DROPS = (2, 7, 99)  # rows from the highest window to those of the plans that keep to one


def staged(tops: Sequence[int], width: int, height: int) -> list[Window]:
    """A window for each tetris, given the highest top that each may have.

    A short clear sinks the stack by a row, so the row under it is built too, with a well, and
    kept. When the stack is full of such rows, or at the end, they are cashed for a piece or two a
    tetris. The wells take turns, so that each I piece is stopped by the rows under its own.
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
            windows.append(Window(0, SHORT, middle))
            kept += 1
        else:
            windows.append(Window(max(tops[len(windows)], 1), TETRIS, middle))
    return windows


def plan_beams(
    game: Game, variant: Variant, level: int | None, aim: Callable[[Any], Goal], seed: int
) -> tuple[Goal, list[Beam]]:
    """The goal, and a beam for each plan that may suit it: the surest first, then the boldest."""
    survey = Survey(variant)
    if stepper_of(game).get("in_menus"):
        levels = variant.machine.traits.levels if level is None else (level,)
        openings = [starts_from_menus(game, variant, each) for each in levels]
    else:
        openings = [starts_in_play(game)]
    goal = aim(openings[0][0].states[0])
    beams = [
        beam
        for starts in openings
        for beam in _beams(game, survey, starts, goal, usual=starts is openings[0])
    ]
    beams[1:] = sorted(beams[:0:-1], key=lambda beam: not beam.staged)
    for beam in beams:
        beam.courses["seed"] = seed * 7919 % (1 << 31)
    return goal, beams


def _beams(
    game: Game, survey: Survey, starts: list[Start], goal: Goal, usual: bool
) -> Iterator[Beam]:
    """The beams from one opening. Any but the `usual` one is only worth it for short clears."""
    first, r = starts[0].states, survey.r
    width, height = int(r.field_width), int(r.field_height)
    courses, handlings, delays = lay_course(survey, first, goal)
    levels = survey.levels(first, goal)
    highest = {level: survey.highest_top(level) for level in {int(first["level"][0]), *levels}}
    tops = [highest[level] for level in levels]
    steady = {min(max(highest.values()) + drop, height - TETRIS) for drop in STEADY_DROPS}
    plans = [[Window(top, TETRIS, width // 2)] for top in sorted(steady) if usual]
    if len(tops) > 1 and (usual or 0 in tops):
        plans.append(staged(tops, width, height))
    haunts = list(survey.haunts(levels[tops.index(0)])) if 0 in tops else []
    for windows in plans:
        own, tables = clone(courses), Tables(r, windows, haunts)
        c, rewards = own[0], [tables.reward(stage) for stage in range(len(windows))]
        if len(windows) == 1:  # any clear will do, for what it brings towards the goal
            c.point_worth, c.row_worth = c.point_worth * rewards[0], c.row_worth * rewards[0]
        else:
            c.judge = np.minimum(np.arange(STAGES), len(windows) - 1)
            c.stage_worth[1:] = FRAME * np.cumsum(np.array(rewards)[c.judge[:-1]])
        yield Beam(stepper_of(game), starts, (own, handlings, delays), tables.judges())
