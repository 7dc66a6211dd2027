"""The New Tetris's state."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.contract.common import PIECE
from tetrace.engine.machines.new_tetris.repeats import PACKED
from tetrace.engine.parts import board, previews, squares

WIDTH, HEIGHT = 10, 20
ABOVE = 5  # an upright I kicked upward reaches row -4, and a shift looks one row higher
CELL = 256  # smooth positions and speeds are in 256ths of a cell
BAG = 63
PREVIEWS = 3


# What happens when `wait` runs out: the next deal, the held piece's entry, or the count of rows.
FALLING, ENTRY, SWAP, SETTLING = range(4)


SMOOTH = Int(-1000 * CELL, 1000 * CELL)
SPEED = Int(1, CELL)


class State(squares.State, previews.State, Protocol):
    """One game. `score` and `lines` are the same count."""

    clock: Annotated[int, COUNT]  # frames of play; it stops with the game
    phase: Annotated[int, Int(0, SETTLING)]
    wait: Annotated[int, Int(0, 1 << 16)]

    smooth_x: Annotated[int, SMOOTH]  # where the piece is drawn; it trails `x` and `y`
    smooth_y: Annotated[int, SMOOTH]
    speed: Annotated[int, SPEED]  # of gravity, for this piece
    velocity: Annotated[int, SPEED]  # the same, or that of a soft drop
    lock_timer: Annotated[int, BYTE]
    turn_timer: Annotated[int, BYTE]
    requests: Annotated[int, BYTE]  # the buttons whose shift or turn is waiting for room
    repeat_timers: Annotated[int, PACKED]

    hold: Annotated[int, PIECE]
    hold_used: Annotated[int, FLAG]
    queue: Annotated[Ints, previews.queue_field(PREVIEWS)]
    rng: Annotated[int, Int(0, 0xFFFFFFFF)]
    bag: Annotated[Ints, Int(0, 6, (BAG,), bits=8)]
    bag_left: Annotated[int, Int(0, BAG)]

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]
    blocks: Annotated[Ints, squares.blocks_field(ABOVE + HEIGHT)]
