"""Blox's state. Times are in milliseconds."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import FLAG, Int, Ints
from tetrace.engine.parts import board, colours, previews
from tetrace.engine.parts.colours import colours_field

WIDTH, HEIGHT = 10, 20
ABOVE = 8  # the program's two hidden rows, and the empty space that kicks can reach above them
STORED = ABOVE - 2  # the index of the program's row 0
PREVIEWS = 5
NO_PIECE = 7
LONGEST = 60_000

TIME = Int(0, 1 << 30)


class State(colours.State, previews.State, Protocol):
    """One game."""

    goal: Annotated[int, Int(0)]  # the credit still needed
    after_tetris: Annotated[int, FLAG]  # whether the last clear was one
    interval: Annotated[int, Int(0, LONGEST)]  # of gravity

    fall_time: Annotated[int, TIME]  # since gravity last started
    locking: Annotated[int, FLAG]
    lock_time: Annotated[int, TIME]  # since the piece began locking
    allowance: Annotated[int, TIME]
    hard_dropped: Annotated[int, FLAG]
    repeat_timers: Annotated[Ints, Int(0, LONGEST, (3,))]  # Down, Left, Right; 0 when stopped

    net_turns: int  # clockwise less counter-clockwise; it picks the kicks
    hold: Annotated[int, Int(0, NO_PIECE)]
    hold_turns: int
    hold_used: Annotated[int, FLAG]
    queue: Annotated[Ints, previews.queue_field(PREVIEWS)]
    rng: Annotated[int, Int(1, (1 << 31) - 2)]
    bag: Annotated[Ints, Int(0, 6, (7,), bits=8)]
    bag_left: Annotated[int, Int(0, 7)]

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]
    marks: Annotated[Ints, colours_field(ABOVE + HEIGHT)]
