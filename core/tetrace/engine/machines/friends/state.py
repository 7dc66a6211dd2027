"""The state of Tetris Friends. Its times are in microseconds."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, FLAG, Int, Ints
from tetrace.engine.contract.common import PLACE
from tetrace.engine.contract.moves import FULL_SPIN
from tetrace.engine.parts import board, clears, colours, previews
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
