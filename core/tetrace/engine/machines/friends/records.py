"""The state and rules of Tetris Friends. The state's times are in microseconds."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import PLACE
from tetrace.engine.contract.moves import FULL_SPIN
from tetrace.engine.contract.schema import RANDOMIZER, SCORING, TIMING, Flag, Number, Rule, Table
from tetrace.engine.parts import board, clears, colours, previews, srs
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A, B
from tetrace.engine.parts.colours import colours_field

WIDTH, HEIGHT, ABOVE = 10, 20, 20
PREVIEWS = 5
NO_PIECE = 7
WORDS = 17  # of the generator
MS = 1000
STEP = 20 * MS  # the most that one step of the logic spends
LONGEST_MS, LONGEST_FRAME_MS = 60_000, 100
LEVELS = 30
COMBOS = 16

PHASES = ("entry", "falling", "resting", "flash", "collapse")
ENTRY, FALLING, RESTING, FLASH, COLLAPSE = range(5)
NO_CHANGE = len(PHASES)

MOVED, TURNED, LAST_KICK = range(3)  # the piece's last movement

TIME = Int(0, LONGEST_MS * MS)


class State(clears.State, colours.State, previews.State, Protocol):
    """One game."""

    budget: Annotated[int, Int(0, STEP + LONGEST_FRAME_MS * MS)]  # time not yet spent
    phase: Annotated[int, Int(0, COLLAPSE)]
    coming: Annotated[int, Int(0, NO_CHANGE)]  # the phase that the next step changes to
    duration: Annotated[int, TIME]  # of the phase
    spent: Annotated[int, TIME]

    direction: Annotated[int, Int(-1, 1)]  # of the auto-shift
    das: Annotated[int, Int(-LONGEST_MS * MS, LONGEST_MS * MS)]  # until its next shift
    has_rested: Annotated[int, FLAG]  # on its lowest row so far
    moves: Annotated[int, BYTE]  # since then
    lowest: Annotated[int, PLACE]  # of its pivot
    last_move: Annotated[int, Int(0, LAST_KICK)]
    spin: Annotated[int, Int(0, FULL_SPIN)]  # of the piece that locked last

    goal: int  # the credit still needed; a clear can overdraw it until the level check

    hold: Annotated[int, Int(0, NO_PIECE)]
    hold_used: Annotated[int, FLAG]
    queue: Annotated[Ints, previews.queue_field(PREVIEWS)]
    rng: Annotated[Ints, Int(0, 0xFFFF, (WORDS,))]
    rng_index: Annotated[int, Int(0, WORDS - 1)]
    dealt: Annotated[int, Int(0, 127)]  # from this bag, a bit for each piece

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]
    marks: Annotated[Ints, colours_field(ABOVE + HEIGHT)]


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
