"""The rules of Tetris Friends. Their times are in milliseconds."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.schema import RANDOMIZER, SCORING, TIMING, Flag, Number, Rule, Table
from tetrace.engine.machines.friends.state import (
    ABOVE,
    COMBOS,
    HEIGHT,
    LEVELS,
    LONGEST_FRAME_MS,
    LONGEST_MS,
    MS,
    STEP,
    WIDTH,
)
from tetrace.engine.parts import board, clears, srs
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A, B

TIME_MS = Number(1, LONGEST_MS)
WAIT_MS = Number(0, LONGEST_MS)
AMOUNT = Number(0, 1000)


class Rules(clears.Rules, common.Rules, Protocol):
    """The program's numbers."""

    frame_ms: Annotated[
        int, Rule(TIMING, Number(STEP // MS, LONGEST_FRAME_MS), "Milliseconds a frame")
    ]
    gravity_ms: Annotated[
        Ints, Rule(TIMING, Table(TIME_MS, LEVELS, True), "Milliseconds a row, from level 1")
    ]
    soft_factor: Annotated[int, Rule(TIMING, Number(1, 1000), "How much faster a soft drop is")]
    das_ms: Annotated[int, Rule(TIMING, WAIT_MS, "Milliseconds before a held direction repeats")]
    repeat_ms: Annotated[int, Rule(TIMING, WAIT_MS, "Milliseconds between repeats")]
    lock_ms: Annotated[int, Rule(TIMING, WAIT_MS, "Milliseconds that a piece rests before locking")]
    lock_moves: Annotated[int, Rule(TIMING, Number(1, 255), "Moves after which it locks at once")]
    entry_ms: Annotated[int, Rule(TIMING, TIME_MS, "Milliseconds before each piece")]
    flash_ms: Annotated[int, Rule(TIMING, WAIT_MS, "Milliseconds until full rows are scored")]
    collapse_ms: Annotated[int, Rule(TIMING, WAIT_MS, "Milliseconds more, until combo and level")]

    sticky_last_kick: Annotated[
        int, Rule(SCORING, Flag(), "The last kick's full T-spin survives turns that need no kick")
    ]
    soft_points: Annotated[int, Rule(SCORING, AMOUNT, "Points for each row of a soft drop")]
    hard_points: Annotated[int, Rule(SCORING, AMOUNT, "Points for each row of a hard drop")]
    combo_credits: Annotated[
        Ints, Rule(SCORING, Table(AMOUNT, COMBOS, True), "Goal credit for a combo, from count 0")
    ]
    goals: Annotated[
        Ints, Rule(SCORING, Table(Number(1, 10_000), LEVELS, True), "Credit needed, from level 1")
    ]
    last_level: Annotated[int, Rule(SCORING, Number(1, LEVELS), "Finishing this level wins")]


FACTS = {
    "frame_order": Rule(TIMING, None, "Phases with durations, run in steps of 20 ms at most"),
    "rotation": Rule(TIMING, None, "SRS"),
    "top_out": Rule(TIMING, None, "A blocked spawn, or a lock wholly above the visible rows"),
    "generator": Rule(RANDOMIZER, None, "A 7-bag from 17 rotating words, with a 16-bit seed"),
    "spin_rule": Rule(SCORING, None, "Three corners, walls too; the last kick makes a mini full"),
    "goal_credit": Rule(SCORING, None, "A hundredth of a clear's points; any excess is lost"),
}


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    board.lay_out(r, WIDTH, HEIGHT, ABOVE, srs.SHAPES)
    r.lowest_level, r.highest_level = 1, r.last_level
    r.highest_score, r.highest_lines = 1 << 40, 10**9
    r.turn_up, r.turn_down, r.soft_button, r.hard_button, r.hold_button = A, B, DOWN, UP, SELECT
