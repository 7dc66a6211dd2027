"""Which beams a search tries, and how wide."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any

from tetrace.engine.buttons import Buttons
from tetrace.engine.records import LONG
from tetrace.game import Game
from tetrace.research.search_beam import Beam
from tetrace.research.search_course import Survey, lay_course, starts_from_menus, starts_in_play
from tetrace.research.search_tables import P, new_judge
from tetrace.variants import Variant

FIRST_WIDTH = 32


def plan_beams(
    game: Game, variant: Variant, level: int | None, aim: Callable[[Any], Any], seed: int
) -> tuple[Any, list[Beam]]:
    """The goal, and a beam for each level and window that may suit it."""
    survey, tricks = Survey(variant), variant.machine.tricks
    if game._get("in_menus"):
        starts = starts_from_menus(game, variant, tricks.levels[0] if level is None else level)
    else:
        starts = starts_in_play(game)
    first, r = starts[0].states, survey.r
    goal = aim(first[0])
    beams = []
    for top in (3, 8, int(r.field_height) - 4):
        course = lay_course(survey, first, goal.score, goal.rows)
        for name in ("point_worth", "row_worth"):
            course[0][name] *= int(P["cell"] * 40 + P["clear"])
        course[0]["seed"] = seed * 7919 % (1 << 31)
        P["shaft"] = 0
        beams.append(Beam(game._opening.rules, starts, course, new_judge(r, top, 4, 5)))
        beams[-1].run(1, None, lambda _: False)
    return goal, beams


class Schedule:
    """Passes that double in width."""

    def __init__(self, beams: list[Beam], width: int | None, deadline: float) -> None:
        self.beams, self.width, self.deadline = beams, width, deadline

    def run(self, pool: Executor, show: Callable[[float], None]) -> Iterator[tuple[Buttons, int]]:
        """Each way that beats the ones before it, with the width that found it."""
        began, best, width = time.monotonic(), LONG, min(FIRST_WIDTH, self.width or LONG)

        def report(_: float) -> bool:
            show((time.monotonic() - began) / (self.deadline - began))
            return time.monotonic() < self.deadline

        while report(0) and width <= (self.width or 1 << 17):
            lengths = {}
            for beam in self.beams:
                buttons = beam.run(width, pool, report)
                if buttons is not None:
                    lengths[beam] = len(buttons)
                    if len(buttons) < best:
                        best = len(buttons)
                        yield buttons, width
            if lengths:
                self.beams = [min(lengths, key=lengths.__getitem__)]
            width *= 2
