"""Blox's rules and pieces. Times are in milliseconds."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import TURNS
from tetrace.engine.contract.schema import RANDOMIZER, SCORING, TIMING, Flag, Number, Rule, Table
from tetrace.engine.machines.blox.state import (
    ABOVE,
    HEIGHT,
    LONGEST,
    WIDTH,
)
from tetrace.engine.parts import board, srs
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A, B

MS = Number(1, LONGEST)
AMOUNT = Number(0, 1000)


class Rules(common.Rules, Protocol):
    """The program's numbers, and a switch for each of its slips."""

    tick_ms: Annotated[int, Rule(TIMING, Number(1, 1000), "Milliseconds a tick")]
    gravity_ms: Annotated[int, Rule(TIMING, MS, "Milliseconds a row on level 1")]
    gravity_percent: Annotated[int, Rule(TIMING, Number(1, 100), "What a level-up leaves of that")]
    das_ms: Annotated[int, Rule(TIMING, MS, "Milliseconds before Left, Right or Down repeats")]
    repeat_ms: Annotated[int, Rule(TIMING, MS, "Milliseconds between repeats")]
    lock_ms: Annotated[int, Rule(TIMING, MS, "The lock allowance, and what each move adds")]
    longest_lock_ms: Annotated[int, Rule(TIMING, MS, "The allowance at which moves add no more")]
    wobbling_i: Annotated[int, Rule(TIMING, Flag(), "The I turns about one of its cells")]
    swapped_kicks: Annotated[
        int, Rule(TIMING, Flag(), "Two counter-clockwise turns use each other's kicks")
    ]
    lost_kicks: Annotated[
        int, Rule(TIMING, Flag(), "No kicks after net counter-clockwise turns, bar whole circles")
    ]
    stale_turns: Annotated[
        int, Rule(TIMING, Flag(), "Hold resets the piece but not the count that picks its kicks")
    ]
    late_top_out: Annotated[
        int, Rule(TIMING, Flag(), "The game ends a piece after the stack reaches the top row")
    ]

    biased_shuffle: Annotated[
        int, Rule(RANDOMIZER, Flag(), "Each piece of a bag is swapped with any of the seven")
    ]

    line_credits: Annotated[Ints, Rule(SCORING, Table(AMOUNT, 4), "Credit for 1 to 4 rows")]
    back_to_back_credit: Annotated[int, Rule(SCORING, AMOUNT, "Credit for a Tetris after a Tetris")]
    credit_points: Annotated[int, Rule(SCORING, AMOUNT, "Points for each credit, times the level")]
    goal_per_level: Annotated[int, Rule(SCORING, Number(1, 1000), "Level n needs n times this")]
    excess_lost: Annotated[int, Rule(SCORING, Flag(), "Credit beyond the goal is lost")]
    soft_points: Annotated[int, Rule(SCORING, AMOUNT, "Points for each row of a soft drop")]
    hard_points: Annotated[int, Rule(SCORING, AMOUNT, "Points for each row of a hard drop")]
    flat_drop_points: Annotated[
        int, Rule(SCORING, Flag(), "Drop points are not multiplied by the level")
    ]


FACTS = {
    "frame_order": Rule(TIMING, None, "Presses, repeats, then gravity and locking; no delays"),
    "rotation": Rule(TIMING, None, "SRS's kicks; a turn that finds none is refused"),
    "generator": Rule(RANDOMIZER, None, "A 7-bag shuffled by the Mac's rand"),
}

SPAWN_X, SPAWN_Y = srs.SPAWN_X, 0
_SRS_I = [[(x, y - 1) for x, y in cells] for cells in srs.SHAPES["I"]]  # to spawn on row 0


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    bar = _SRS_I
    # quirk: wobbling-i
    if r.wobbling_i:
        bar = bar[:1]
        while len(bar) < TURNS:
            bar.append([(1 - y, x - 1) for x, y in bar[-1]])  # about the second cell, (1, 0)
    board.lay_out(r, WIDTH, HEIGHT, ABOVE, {**srs.SHAPES, "I": bar})
    r.lowest_level, r.highest_level = 1, 999
    r.highest_score, r.highest_lines = 1 << 40, 10**9
    r.turn_up, r.turn_down, r.soft_button, r.hard_button, r.hold_button = A, B, DOWN, UP, SELECT
