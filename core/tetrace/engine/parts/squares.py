"""Blocks that remember their piece: 4x4 squares, avalanches and cascades.

`blocks` lies beside `rows`, row for row, and these functions keep the two in step. A set of rows
is a mask with bit n for `rows[n]`. The field may be ten wide at most.

A block is 0 when empty. Otherwise it holds the piece that it came from, its status, and a group
number that it shares with the rest of its piece or square (0 for a block on its own). Links to
neighbours would not do: an avalanche can scatter a square whose blocks still pay.

With squares, a lock goes: `place`; `form_square`, or else perhaps `avalanche`; `squares_in`;
`remove_rows`; `form_squares`. With cascades: `place`, then `cascade` while there are `full_rows`.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import TURNS, Rules
from tetrace.engine.contract.moves import Move
from tetrace.engine.contract.scene import Tile
from tetrace.engine.parts.board import PIECE_ROWS, piece_row, remove_row, top_row
from tetrace.errors import TetraceError

STRIDE = 10  # blocks a row
SIDE = 4
GARBAGE = 7  # in place of a piece's number
SHAPE, STATUS, GROUP_SHIFT = 0b00111, 0b11000, 5
WHOLE, BROKEN, SILVER, GOLD = 0, 8, 16, 24
GROUPS = 1023  # more than a field has blocks, so one is always free

ABREAST = STRIDE // SIDE
MODIFIERS = {
    "gold": ABREAST,
    "silver": ABREAST,
    "gold-rows": 8,
    "silver-rows": 8,
}  # see `squares_named`

SILVER_TILE = Tile("frame", (176, 184, 196), (240, 244, 250))
GOLD_TILE = Tile("frame", (218, 165, 32), (255, 236, 150))


def blocks_field(rows: int) -> Int:
    """The annotation for a state's `blocks`, with hidden rows counted in `rows`."""
    assert rows * STRIDE < GROUPS and rows < 63
    return Int(0, ((GROUPS + 1) << GROUP_SHIFT) - 1, (rows * STRIDE,), bits=16)


class State(common.State, Protocol):
    """What a machine's state needs for this."""

    blocks: Ints  # each machine sizes it with `blocks_field`
    last_group: Annotated[int, Int(0, GROUPS)]


@inner
def floor_of(r: Rules) -> int:
    """The index below the bottom row."""
    return wide(r.hidden_rows) + r.field_height


@inner
def highest_row(s: State, r: Rules) -> int:
    """The index of the stack's top. Loops begin there, since most of a field is empty."""
    row = 0
    while row < floor_of(r) and not s.rows[at(row)]:
        row += 1
    return row


@inner
def adopt_rows(s: State, r: Rules, shape: int) -> None:
    """Make each cell of `rows` a broken block on its own, as for a board given by the user."""
    for row in range(floor_of(r)):
        for column in range(r.field_width):
            if s.rows[at(row)] >> column & 1:
                s.blocks[at(row * STRIDE + column)] = shape | BROKEN


@inner
def new_group(s: State, top: int) -> int:
    """A group number that no block from row `top` down has, shifted into place."""
    in_use = True
    while in_use:
        s.last_group = s.last_group % GROUPS + 1
        group, in_use = wide(s.last_group), False
        for cell in range(top * STRIDE, len(s.blocks)):
            in_use |= (s.blocks[at(cell)] >> GROUP_SHIFT) == group
    return wide(s.last_group) << GROUP_SHIFT


@inner
def place(s: State, r: Rules) -> None:
    """Write the current piece into `rows` and `blocks`; this stands for `board.stamp`."""
    top = top_row(s, r)
    if top >= 0:
        block = new_group(s, 0) | s.piece
        for line in range(PIECE_ROWS):
            bits = piece_row(s, r, line)
            s.rows[at(top + line)] |= bits
            cell = (top + line) * STRIDE
            while bits:
                if bits & 1:
                    s.blocks[at(cell)] = block
                bits, cell = bits >> 1, cell + 1


@inner
def full_rows(s: State, r: Rules) -> int:
    """The set of full rows."""
    full, every = 0, (1 << r.field_width) - 1
    for row in range(floor_of(r)):
        if s.rows[at(row)] == every:
            full |= 1 << row
    return full


@inner
def count_rows(rows: int) -> int:
    """How many rows a set has."""
    count = 0
    while rows > 0:
        rows, count = rows & (rows - 1), count + 1
    return count


@inner
def square_at(s: State, top: int, left: int) -> int:
    """GOLD or SILVER if this full area holds just four whole pieces; otherwise 0."""
    first = wide(s.blocks[at(top * STRIDE + left)])
    second = third = fourth = first
    found, metal = 1, GOLD
    for cell in range(SIDE * SIDE):
        block = wide(s.blocks[at((top + cell // SIDE) * STRIDE + left + cell % SIDE)])
        if (block & STATUS) != WHOLE:
            return 0
        if block != first and block != second and block != third and block != fourth:
            second, third, fourth, found = block, second, third, found + 1
            if (block ^ first) & SHAPE:
                metal = SILVER
    return metal if found == 4 else 0


@inner
def form_in(s: State, r: Rules, tops: tuple[int, int], lefts: tuple[int, int]) -> int:
    """Form the first square whose corner is in these ranges, gold before silver.

    Returns GOLD, SILVER or 0.
    """
    metal = corner = 0
    for top in range(max(tops[0], 0), min(tops[1], floor_of(r) - SIDE) + 1):
        solid = wide(s.rows[at(top)])
        for line in range(1, SIDE):
            solid &= s.rows[at(top + line)]
        if solid:
            for left in range(max(lefts[0], 0), min(lefts[1], r.field_width - SIDE) + 1):
                if (solid >> left & 15) == 15:
                    found = square_at(s, top, left)
                    if found > metal:
                        metal, corner = found, top * STRIDE + left
    if metal:
        square = new_group(s, 0) | metal
        for cell in range(SIDE * SIDE):
            index = at(corner + cell // SIDE * STRIDE + cell % SIDE)
            s.blocks[index] = s.blocks[index] & SHAPE | square
    return metal


@inner
def piece_height(s: State, r: Rules) -> int:
    """How many rows the current piece spans."""
    pose = at(s.piece * TURNS + s.turn)
    return floor_of(r) - r.max_y[pose] + r.min_y[pose]


@inner
def form_square(s: State, r: Rules) -> int:
    """Form one square round the piece just placed, if there is one. Returns GOLD, SILVER or 0."""
    pose, top = at(s.piece * TURNS + s.turn), top_row(s, r)
    left, past_right = wide(s.x) - r.min_x[pose], wide(s.x) + r.field_width - r.max_x[pose]
    return form_in(s, r, (top + piece_height(s, r) - SIDE, top), (past_right - SIDE, left))


@inner
def form_squares(s: State, r: Rules) -> tuple[int, int]:
    """Form every square in the field, as after a clear. Returns how many gold and silver."""
    gold = silver = 0
    while True:
        metal = form_in(s, r, (0, floor_of(r)), (0, STRIDE))
        if metal == GOLD:
            gold += 1
        elif metal == SILVER:
            silver += 1
        else:
            return gold, silver


@inner
def squares_in(s: State, r: Rules, rows: int) -> tuple[int, int]:
    """How many gold and silver squares have a block in each of these rows, added up."""
    gold = silver = 0
    for row in range(floor_of(r)):
        if rows >> row & 1:
            for cell in range(row * STRIDE, (row + 1) * STRIDE):
                square = s.blocks[at(cell)] & ~SHAPE
                counts = (square & STATUS) >= SILVER
                if counts:
                    for earlier in range(row * STRIDE, cell):
                        counts &= (s.blocks[at(earlier)] & ~SHAPE) != square
                if counts and (square & STATUS) == GOLD:
                    gold += 1
                elif counts:
                    silver += 1
    return gold, silver


@inner
def hit(s: State, r: Rules, rows: int) -> None:
    """Cut these rows loose. The rest of a piece breaks; the rest of a square stays."""
    top = highest_row(s, r)
    for row in range(top, floor_of(r)):
        if rows >> row & 1:
            for cell in range(row * STRIDE, (row + 1) * STRIDE):
                block = s.blocks[at(cell)]
                if block and (block & STATUS) == WHOLE:
                    for other in range(top * STRIDE, floor_of(r) * STRIDE):
                        s.blocks[at(other)] |= BROKEN if s.blocks[at(other)] == block else 0
                if block:
                    s.blocks[at(cell)] = block & SHAPE | BROKEN


@inner
def remove_rows(s: State, r: Rules, rows: int) -> None:
    """Clear these rows, and move everything above them down."""
    hit(s, r, rows)
    top = highest_row(s, r)
    for row in range(top, floor_of(r)):
        if rows >> row & 1:
            remove_row(s, row, top)
            for cell in range((row + 1) * STRIDE - 1, top * STRIDE - 1, -1):
                s.blocks[at(cell)] = s.blocks[at(cell - STRIDE)] if cell >= STRIDE else 0


@inner
def lower(s: State, row: int, column: int) -> None:
    """Move one block down a row."""
    cell = row * STRIDE + column
    s.blocks[at(cell + STRIDE)], s.blocks[at(cell)] = s.blocks[at(cell)], 0
    s.rows[at(row)] &= ~(1 << column)
    s.rows[at(row + 1)] |= 1 << column


@inner
def avalanche(s: State, r: Rules, full: int) -> tuple[int, int, int]:
    """Shake loose the blocks above or below the piece just placed, by which of its rows are full.

    Returns the lowest row hit from the top and the highest hit from the bottom, as indices in
    `rows` or -1 for none, and the number of rows that the fall spans. `full` is stale afterwards.
    """
    top, height, floor = top_row(s, r), piece_height(s, r), floor_of(r)
    upper = under = -1
    for row in range(max(top, 0), top + height):
        if full >> row & 1:
            if row < top + height // 2:
                upper = row
            elif under < 0:
                under = row
    if upper < 0 and under < 0:
        return upper, under, 0
    first, last, struck = under, upper, 0
    for row in range(floor):
        if s.rows[at(row)] and (row <= upper or 0 <= under <= row):
            struck |= 1 << row
            first = row if first < 0 else min(first, row)
            last = max(last, row)
    hit(s, r, struck)
    for row in range(last - 1, max(first, 0) - 1, -1):
        for column in range(r.field_width):
            now = row
            while now + 1 < floor and (s.rows[at(now)] & ~s.rows[at(now + 1)]) >> column & 1:
                lower(s, now, column)
                now += 1
    return upper, under, last - first + 1


@inner
def lower_fragment(s: State, r: Rules, row: int, column: int) -> bool:
    """Move the fragment that has this block down a row, if it is free to fall."""
    own, end = row * STRIDE + column, floor_of(r) * STRIDE
    block = s.blocks[at(own)]
    reach = (PIECE_ROWS - 1) * STRIDE if block >> GROUP_SHIFT else 0  # as far as a piece goes
    first, last = max(own - reach, 0), min(own + reach, end - 1)
    for cell in range(first, last + 1):
        if s.blocks[at(cell)] == block:
            if cell + STRIDE >= end:
                return False
            below = s.blocks[at(cell + STRIDE)]
            if below and (below != block or cell + STRIDE > last):
                return False
    for cell in range(last, first - 1, -1):
        if s.blocks[at(cell)] == block:
            lower(s, cell // STRIDE, cell % STRIDE)
    return True


@inner
def cascade(s: State, r: Rules, rows: int) -> None:
    """Empty these rows, and let each fragment that is left fall on its own until it lands."""
    top = highest_row(s, r)
    for row in range(top, floor_of(r)):
        if rows >> row & 1:
            s.rows[at(row)] = 0
            for cell in range(row * STRIDE, (row + 1) * STRIDE):
                block, s.blocks[at(cell)] = s.blocks[at(cell)], 0
                if block >> GROUP_SHIFT and row and s.blocks[at(cell - STRIDE)] == block:
                    fragment = new_group(s, top) | block & SHAPE  # what is above parts from it
                    for other in range(top * STRIDE, row * STRIDE):
                        if s.blocks[at(other)] == block:
                            s.blocks[at(other)] = fragment
    falling = True
    while falling:
        falling = False
        for row in range(floor_of(r) - 2, top - 1, -1):
            if s.rows[at(row)] & ~s.rows[at(row + 1)]:
                for column in range(r.field_width):
                    cell = row * STRIDE + column
                    if s.blocks[at(cell)] and not s.blocks[at(cell + STRIDE)]:
                        falling |= lower_fragment(s, r, row, column)


def squares_named(move: Move) -> tuple[int, int]:
    """What `squares_in` would find for an event of the calculator.

    `+gold=N` puts N gold squares in every cleared row; `+gold-rows=N` adds N single rows of one.
    """
    gold = move.modifier("gold") * move.rows + move.modifier("gold-rows")
    silver = move.modifier("silver") * move.rows + move.modifier("silver-rows")
    if not move.rows and any(move.modifier(name) for name in MODIFIERS):
        raise TetraceError("a square pays only when a row through it is cleared")
    if gold + silver > ABREAST * move.rows:
        raise TetraceError(f"a row has room for {ABREAST} squares")
    return gold, silver


def visible(s: State, r: Rules) -> NDArray[np.int16]:
    """The blocks of the visible field, top row first."""
    blocks = np.asarray(s.blocks, np.int16).reshape(-1, STRIDE)
    return blocks[r.hidden_rows : r.hidden_rows + r.field_height, : r.field_width]
