"""The general machine's state. Fields that are trace columns have the column's name."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, LONG, Int, Ints
from tetrace.engine.contract.common import PIECES, PLACE
from tetrace.engine.machines.general.kinds import PATTERN_ROWS
from tetrace.engine.parts import board, clears, rng, squares
from tetrace.engine.parts.board import MAX_WIDTH, ROW_MASK

MAX_ROWS = 30
ABOVE = 8  # hidden rows of a field with no ceiling: more than a piece can climb into
LINKED_ROWS = 20  # the tallest field whose blocks can remember their piece
NO_PIECE = len(PIECES)
HEIGHTS = 6  # of garbage
MAX_STAGES = 9999
MAX_DELAY = 9999
MAX_ROW_COUNT = 1 << 20  # where the counts of one piece's rows stop
MAX_WAVES = 99
DX_REPEATS = 5  # repeats in a row, on the last of which Tetris DX rolls again
NEVER = LONG

PHASES = ("falling", "clear", "entry", "over")
FALLING, CLEAR, ENTRY, OVER = range(4)

# What a frame can bring about. It is dealt with before the frame ends, so no state holds it.
NOTHING, TOPPED_OUT, STAGE_WON, GAME_WON, TIME_UP = range(5)

COLOUR_BITS = 4  # a cell of `colours` is 0 for garbage, 1 + its piece, or FLASHING
FLASHING = 8

DELAY = Int(0, MAX_DELAY)
ROW_COUNT = Int(0, MAX_ROW_COUNT)


class State(clears.State, squares.State, Protocol):
    """One game of any of its variants. A part that a variant lacks stays as it began."""

    phase: Annotated[int, Int(0, OVER)]
    wait: Annotated[int, DELAY]  # frames left of `clear` or `entry`
    hold: Annotated[int, Int(0, NO_PIECE)]
    may_hold: Annotated[int, FLAG]
    preview: Annotated[int, FLAG]
    previewed: Annotated[int, FLAG]  # the preview has been on since just before this piece came

    rng: Annotated[int, rng.STATE]
    origin: Annotated[int, rng.STATE]  # where a sequence that repeats began
    drawn: Annotated[int, Int(0)]  # pieces since then; in Tetris DX, modulo 7
    last_drawn: Annotated[int, Int(0, NO_PIECE)]
    repeated: Annotated[int, FLAG]  # the last two were the same
    replaced: Annotated[int, Int(0, DX_REPEATS - 1, default=0)]  # repeats of `last_drawn` in a row
    weights: Annotated[Ints, Int(0, 127, (len(PIECES),), bits=8)]  # such as what a bag has left

    heading: Annotated[int, BYTE]  # Left or Right, whichever is obeyed; 0 for neither
    das: Annotated[int, DELAY]  # frames until the next shift; it stays at 1 against a wall
    turning: Annotated[int, Int(-3, 3)]  # clockwise quarter turns that are asked for
    turn_timer: Annotated[int, DELAY]  # frames until a held turn button repeats
    kick: Annotated[int, BYTE]  # 1 + the test that the last move passed, if it was a turn

    fall: Annotated[int, Int(0, LONG // 2)]  # the part of a row so far, in the level's units
    pushed: Annotated[int, Int(0, LONG // 2, default=0)]  # the same, of a soft drop that is added
    # 1 + the last part of this row's time in which a keystroke acted: see `keys_a_row`.
    key_part: Annotated[int, Int(0, 255, default=0)]
    hang: Annotated[int, DELAY]  # frames until gravity acts
    down_latch: Annotated[int, FLAG]  # Down must be pressed afresh
    down_wait: Annotated[int, DELAY]  # frames until a held Down repeats
    grounded: Annotated[int, FLAG]
    rested: Annotated[int, DELAY]  # frames of lock delay used up
    lowest: Annotated[int, PLACE]  # the greatest `y` so far
    moves: Annotated[int, Int(0, 256)]  # 1 + moves since it first rested there; 0 before that

    fall_rows: Annotated[int, ROW_COUNT]  # this piece's rows by gravity alone
    soft_rows: Annotated[int, ROW_COUNT]  # by the present press of Down
    hard_rows: Annotated[int, ROW_COUNT]

    progress: Annotated[int, Int(0)]  # lines counted since the level rose
    uncounted: Annotated[int, Int(0, default=0)]  # lines beyond the cap, if they raise the level
    waves: Annotated[int, Int(0, MAX_WAVES, default=0)]  # of this piece's cascade, before this one
    level_due: Annotated[int, COUNT]  # the frames played when the level's timer ends
    deadline: Annotated[int, COUNT]  # the game's last frame
    lives: Annotated[int, BYTE]
    stage: Annotated[int, Int(0, MAX_STAGES)]
    stage_began: Annotated[int, COUNT]
    height: Annotated[int, Int(0, HEIGHTS - 1)]
    garbage_rng: Annotated[int, rng.STATE]
    meter_began: Annotated[int, COUNT]  # when the garbage meter began to fill, pauses apart
    pattern_row: Annotated[int, Int(0, PATTERN_ROWS - 1)]  # the next to rise

    rows: Annotated[Ints, board.rows_field(ABOVE + MAX_ROWS, MAX_WIDTH)]
    colours: Annotated[Ints, Int(0, (1 << COLOUR_BITS * MAX_WIDTH) - 1, (ABOVE + MAX_ROWS + 3,))]
    layout: Annotated[Ints, Int(0, ROW_MASK, (MAX_ROWS,), bits=16)]  # of a stage that flashes
    blocks: Annotated[Ints, squares.blocks_field(ABOVE + LINKED_ROWS)]  # if they are linked
