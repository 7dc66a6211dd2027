"""The Famicom game's state. Fields that are trace columns have the column's name."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import inner
from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.contract.common import TURN
from tetrace.engine.parts import board, colours, rng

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
    adrift: Annotated[int, FLAG]  # `rng` is not the console's, and no draw has warned of that yet

    unpaid: Annotated[Ints, Int(0, 1 << 30, (len(HEADINGS),))]
    heading: Annotated[int, Int(0, ALL_PAID)]  # the one that the tally has reached
    steps_left: Annotated[int, Int(0, 1 << 16)]  # of the clear that it is paying
    total: Annotated[int, COUNT]  # paid by this tally
    subtotal: Annotated[int, COUNT]  # and under this heading
    digits_due: Annotated[int, Int(-4, 255)]  # to be drawn before its next step

    rows: Annotated[Ints, board.rows_field(HEIGHT)]
    marks: Annotated[Ints, colours.colours_field(HEIGHT)]


@inner
def begin(s: State, phase: int, frames: int) -> None:
    """Begin a phase on this frame, which is the first of its `frames`."""
    s.phase, s.part, s.wait = phase, 0, frames
