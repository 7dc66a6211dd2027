"""The Electronika 60 game's rules and pieces."""

from typing import Annotated, Protocol

from tetrace.engine.contract import common
from tetrace.engine.contract.schema import OPTION, RANDOMIZER, SCORING, TIMING, Flag, Number, Rule
from tetrace.engine.machines.electronika.state import HEIGHT, WIDTH
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import UP, A, B

TOTALS = 1 << 16  # the running total is one 16-bit word
SPAWN_X = 5

SHAPES = {  # in clockwise order from the spawn, with the pivot at column 2 of row 1
    "T": ("/.###/..#", "..#/.##/..#", "..#/.###", "..#/..##/..#"),
    "J": ("/.###/...#", "..#/..#/.##", ".#/.###", "..##/..#/..#"),
    "Z": ("/.##/..##", "...#/..##/..#"),
    "O": ("/.##/.##",),
    "S": ("/..##/.##", "..#/..##/...#"),
    "L": ("/.###/.#", ".##/..#/..#", "...#/.###", "..#/..#/..##"),
    "I": ("/####", "..#/..#/..#/..#"),
}

POINTS = Number(0, 1000)
LINES = Number(1, 9999)


class Rules(common.Rules, Protocol):
    """The program's numbers, and a switch for each way in which its total wraps round."""

    preview: Annotated[int, Rule(OPTION, Flag(), "The preview starts switched on", False)]

    lock_points: Annotated[int, Rule(SCORING, POINTS, "Points for each piece that locks")]
    level_points: Annotated[int, Rule(SCORING, POINTS, "What each level adds to that")]
    fall_cost: Annotated[int, Rule(SCORING, POINTS, "Points lost at each attempt to fall")]
    preview_cost: Annotated[
        int, Rule(SCORING, POINTS, "Points lost on switching the preview on, and at each spawn")
    ]
    score_underflow: Annotated[
        int, Rule(SCORING, Flag(), "A total below 0 wraps round to 65,535; if not, it stops at 0")
    ]
    score_overflow: Annotated[
        int, Rule(SCORING, Flag(), "A total above 65,535 wraps round to 0; if not, it goes on")
    ]
    first_rise: Annotated[int, Rule(SCORING, LINES, "The line count that ends level 0")]
    level_lines: Annotated[int, Rule(SCORING, LINES, "Lines for each later level")]
    last_level: Annotated[int, Rule(SCORING, Number(0, 999), "The highest level")]


FACTS = {
    "frame_order": Rule(TIMING, None, "One key; then a fall on even ticks, or a lock on odd ones"),
    "rotation": Rule(TIMING, None, "Anticlockwise, with no kicks, under a ceiling"),
    "generator": Rule(RANDOMIZER, None, "A 15-bit linear congruential generator"),
}


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(p, -2, -1) for p in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, 0, shapes)
    r.highest_level, r.highest_lines = r.last_level, 10**9
    r.highest_score = TOTALS - 1 if r.score_overflow else 1 << 40
    r.turn_down, r.hard_button = A | B, UP
