"""The Famicom game's state and rules. Fields that are trace columns have the column's name."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import TURN
from tetrace.engine.contract.schema import (
    OPTION,
    RANDOMIZER,
    SCORING,
    TIMING,
    Flag,
    Number,
    Rule,
    Table,
)
from tetrace.engine.parts import board, colours, rng
from tetrace.engine.parts.buttons import DOWN, A
from tetrace.errors import TetraceError

WIDTH, HEIGHT = 10, 20
FULL_ROW = (1 << WIDTH) - 1
SPAWN_X = 3
STAGES, ROUNDS = 10, 6
SCORE_LIMIT = 10**8  # it has eight digits
DAS_IDLE, DAS_CHARGED = 0, -1
GARBAGE_LIST, GARBAGE_FRAMES_LIST, INTERLUDE_LIST = 1, 2, 3
LIST_BITS = 15  # of one supplied number; the length of an interlude takes two

HEADINGS = ("drop_points", "singles", "doubles", "triples", "tetrises")  # of the bank
DROPS, TETRISES, ALL_PAID = 0, 4, 5
CLEAR_STEP = 10  # points

PHASES = (
    *("falling", "stalled", "entry", "select", "paused"),
    *("locking", "release", "topout", "tally", "setup", "interlude", "over"),
)
FALLING, STALLED, ENTRY, SELECTING, PAUSED = range(5)  # with a piece in play
LOCKING, RELEASE, TOPOUT, TALLY, SETUP, INTERLUDE, OVER = range(5, 12)

SHAPES = {  # in anticlockwise order, in a box of 4 x 4
    "T": ("/.#/.##/.#", "/.#/###", "/.#/##/.#", "//###/.#"),
    "J": ("/#/###", "/.#/.#/##", "//###/..#", "/.##/.#/.#"),
    "Z": ("/.##/..##", "...#/..##/..#"),
    "O": ("/.##/.##",),
    "S": ("/..##/.##", "..#/..##/...#"),
    "L": ("/..#/###", "/##/.#/.#", "//###/#", "/.#/.#/.##"),
    "I": ("//####", ".#/.#/.#/.#"),
}


class State(colours.State, Protocol):
    """Everything the console remembers that has any effect on play. `level` is the stage."""

    phase: Annotated[int, Int(0, OVER)]
    part: Annotated[int, Int(0, 3)]  # of a phase that has several
    wait: Annotated[int, Int(0, 1 << 30)]  # frames until it may end

    next_turn: Annotated[int, TURN]
    preview: Annotated[int, FLAG]
    fall_timer: Annotated[int, BYTE]
    das: Annotated[int, Int(DAS_CHARGED, 255)]
    may_turn: Annotated[int, FLAG]
    may_drop: Annotated[int, FLAG]
    hard_dropped: Annotated[int, FLAG]
    cleared: Annotated[int, Int(0, HEIGHT)]  # rows that the last lock filled
    just_released: Annotated[int, FLAG]  # idle buttons were let go on the last frame

    level: Annotated[int, Int(0, STAGES - 1)]
    round_number: Annotated[int, Int(0, ROUNDS - 1)]
    lives: Annotated[int, BYTE]
    rng: Annotated[int, rng.STATE]
    adrift: Annotated[int, FLAG]  # the state was given, and no draw has been warned of yet

    unpaid: Annotated[Ints, Int(0, 1 << 30, (len(HEADINGS),))]
    heading: Annotated[int, Int(0, ALL_PAID)]  # the one that the tally has reached
    steps_left: Annotated[int, Int(0, 1 << 16)]  # of the clear that it is paying
    total: Annotated[int, COUNT]  # paid by this tally
    subtotal: Annotated[int, COUNT]  # and under this heading
    digits_due: Annotated[int, Int(-4, 255)]  # to be drawn before its next step

    rows: Annotated[Ints, board.rows_field(HEIGHT)]
    marks: Annotated[Ints, colours.colours_field(HEIGHT)]


FRAMES = Number(1, 255)


class Rules(common.Rules, Protocol):
    """The game's numbers and habits."""

    round_: Annotated[int, Rule(OPTION, Number(0, ROUNDS - 1), "The round: how much garbage", 0)]

    gravity: Annotated[Ints, Rule(TIMING, Table(FRAMES, STAGES, True), "Frames a row, by stage")]
    das_delay: Annotated[
        int, Rule(TIMING, Number(3, 255), "Frames before a held direction repeats")
    ]
    das_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between repeats")]
    entry_frames: Annotated[int, Rule(TIMING, FRAMES, "Frames for which a new piece hangs")]
    locking_frames: Annotated[int, Rule(TIMING, FRAMES, "Frames after a lock")]
    clear_frames: Annotated[int, Rule(TIMING, Number(13, 255), "The same, if it fills a row")]
    lives: Annotated[int, Rule(TIMING, Number(1, 99), "Lives in a game")]
    stage_lines: Annotated[int, Rule(TIMING, Number(1, 999), "Lines that clear a stage")]
    garbage_rows: Annotated[
        Ints, Rule(TIMING, Table(Number(0, HEIGHT - 4), ROUNDS), "Rows of garbage, by round")
    ]
    carry_over: Annotated[
        int, Rule(TIMING, Flag(), "The top of the stack is the next stage's garbage")
    ]

    line_points: Annotated[
        Ints, Rule(SCORING, Table(Number(CLEAR_STEP, 99_990), 4), "Points for 1 to 4 rows")
    ]
    hard_drop_bonus: Annotated[
        int, Rule(SCORING, Number(0, 255), "Points for a hard drop, beyond 1 a row")
    ]
    deferred_total: Annotated[
        int, Rule(SCORING, Flag(), "Points wait in a bank until a stage or a life ends")
    ]


FACTS = {
    "frame_order": Rule(TIMING, None, "Fall, then one button; each move stalls the game"),
    "generator": Rule(RANDOMIZER, None, "Every piece and orientation is equally likely"),
    "garbage": Rule(RANDOMIZER, None, "2 to 8 cells a row"),
    "between_stages": Rule(RANDOMIZER, None, "The frames lost to garbage and to the interlude"),
    "tally": Rule(SCORING, None, "The bank is paid in steps, as fast as digits can be drawn"),
}


@inner
def row_frames(s: State, r: Rules) -> int:
    return wide(r.gravity[at(s.level)])


@inner
def begin(s: State, phase: int, frames: int) -> None:
    """Begin a phase on this frame, which is the first of its `frames`."""
    s.phase, s.part, s.wait = phase, 0, frames


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(picture) for picture in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, 0, shapes)
    r.highest_level, r.highest_lines = STAGES - 1, r.stage_lines - 1
    r.highest_score = SCORE_LIMIT - 1
    r.turn_up, r.hard_button = DOWN, A
    if any(r.line_points[kind] % CLEAR_STEP for kind in range(4)):
        raise TetraceError(f"line_points must be multiples of {CLEAR_STEP}")
