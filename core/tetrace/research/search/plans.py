"""The plans that a search tries: on which level to start, and in which rows to make each clear."""

from collections.abc import Callable
from typing import Any

from tetrace.engine.search.course import TETRIS
from tetrace.game import Game
from tetrace.research.search.beam import Beam
from tetrace.research.search.goals import Goal
from tetrace.research.search.starts import starts_from_menus, starts_in_play
from tetrace.research.search.survey import Survey, lay_course
from tetrace.research.search.tables import CELL, CLEAR, Tables, Window
from tetrace.variants import Variant


def plan_beams(
    game: Game, variant: Variant, level: int | None, aim: Callable[[Any], Goal], seed: int
) -> tuple[Goal, list[Beam]]:
    """The goal, and a beam for each plan that may suit it."""
    survey, tricks = Survey(variant), variant.machine.tricks
    if game._get("in_menus"):
        starts = starts_from_menus(game, variant, tricks.levels[0] if level is None else level)
    else:
        starts = starts_in_play(game)
    first, r = starts[0].states, survey.r
    goal = aim(first[0])
    beams = []
    for top in (3, 8, int(r.field_height) - TETRIS):
        course = lay_course(survey, first, goal.score, goal.rows)
        for name in ("point_worth", "row_worth"):
            course[0][name] *= int(CELL * TETRIS * r.field_width + CLEAR)
        course[0]["seed"] = seed * 7919 % (1 << 31)
        judges = Tables(r, [Window(top, TETRIS, int(r.field_width) // 2)]).judges()
        beams.append(Beam(game._opening.rules, starts, course, judges))
        beams[-1].warm_up()
    return goal, beams
