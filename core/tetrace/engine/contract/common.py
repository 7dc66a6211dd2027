"""The fields that every machine's records have, so that nothing else need ask which one runs."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, LONG, Int, Ints

PIECES = "TJZOSLI"  # a piece's number in every state; a machine with its own order maps to this
T, J, Z, O, S, L, I = range(7)  # noqa: E741
PIECE = Int(0, 6)
TURNS = 4
TURN = Int(0, TURNS - 1)
POSES = len(PIECES) * TURNS
PLACE = Int(-1000, 1000)

LISTS = 4  # of supplied randomness
SUPPLY_SIZE = 1 << 19  # numbers in all of them together


class State(Protocol):
    """One game at the end of a frame. A copy is a snapshot, and an array of them is a batch."""

    frame: Annotated[int, COUNT]  # frames played; the loop counts them, after the machine's step
    buttons: Annotated[int, BYTE]  # of the last frame; during a step, of the frame before
    score: Annotated[int, COUNT]  # as the game shows it
    banked: Annotated[int, COUNT]  # earned, but not in the score yet
    capped: Annotated[int, Int(-LONG, LONG)]  # lost to the score's cap
    lines: Annotated[int, Int(0)]  # as the game counts them
    rows_cleared: Annotated[int, Int(0)]  # the true count
    level: Annotated[int, Int(0)]
    over: Annotated[int, FLAG]
    warned: Annotated[int, FLAG]  # whether the original may have gone another way by now
    timed: Annotated[int, Int(0, 1, default=0)]  # whether the timed step must play it: see `timing`
    crash: Annotated[int, Int(0, LONG, default=0)]  # 1 + the frames played before a crash, or 0

    piece: Annotated[int, PIECE]
    turn: Annotated[int, TURN]
    x: Annotated[int, PLACE]
    y: Annotated[int, PLACE]  # 0 is the top visible row, and y grows downward
    shown: Annotated[int, FLAG]  # whether there is a piece to speak of
    active: Annotated[int, FLAG]  # whether it can still be moved
    next: Annotated[int, PIECE]
    in_menus: Annotated[int, FLAG]  # no game has been set up since power-on

    locks: Annotated[int, Int(0)]  # pieces that have come to rest for good, and the last of them:
    landed_piece: Annotated[int, PIECE]
    landed_turn: Annotated[int, TURN]
    landed_x: Annotated[int, PLACE]
    landed_y: Annotated[int, PLACE]

    taken: Annotated[Ints, Int(0, SUPPLY_SIZE, (LISTS,))]  # from each supplied list
    ran_out: Annotated[int, Int(0, LISTS)]  # 1 + the first list that had too few entries

    rows: Ints  # locked cells, hidden rows first; each machine sizes it with `board.rows_field`


class Rules(Protocol):
    """A variant as compiled code reads it. A machine's `derive` fills these fields."""

    lowest_level: int  # of those that a game may start on
    highest_level: int
    highest_score: Annotated[int, COUNT]  # likewise
    highest_lines: int

    # The buttons that raise and lower `turn` and that drop the piece; 0 where the game has none.
    turn_up: int
    turn_down: int
    soft_button: int
    hard_button: int
    hold_button: int

    # Filled by `board.lay_out`. Each pose (piece * 4 + turn) has a mask of four 16-bit rows, moved
    # to the top left corner, and the range of x and y that keeps it in the field.
    field_width: int
    field_height: int
    hidden_rows: int
    masks: Annotated[Ints, Int(0, LONG, (POSES,))]
    min_x: Annotated[Ints, Int(shape=(POSES,))]
    max_x: Annotated[Ints, Int(shape=(POSES,))]
    min_y: Annotated[Ints, Int(shape=(POSES,))]
    max_y: Annotated[Ints, Int(shape=(POSES,))]

    # Filled by `supply.stock`. The memory is untouched, and so costs nothing, until then.
    supplied: Annotated[Ints, Int(0, 1, (LISTS,))]
    supply_start: Annotated[Ints, Int(shape=(LISTS + 1,))]
    supply: Annotated[Ints, Int(shape=(SUPPLY_SIZE,), bits=16)]
