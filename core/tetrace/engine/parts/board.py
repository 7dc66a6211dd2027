"""The field as one small integer a row, with bit 0 its leftmost column, and pieces as masks."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import Int
from tetrace.engine.contract.common import PIECES, TURNS, Rules, State
from tetrace.engine.contract.scene import Cell

MAX_WIDTH = 15
ROW_BITS = 16
ROW_MASK = (1 << MAX_WIDTH) - 1
PIECE_ROWS = 4


def rows_field(rows: int, width: int = 10) -> Int:
    """The annotation for a state's `rows`. Three spare ones let `fits` always read four."""
    return Int(0, (1 << width) - 1, (rows + PIECE_ROWS - 1,), bits=16)


def drawn(picture: str, left: int = 0, top: int = 0) -> list[Cell]:
    """The cells of a picture such as `.#./###`, whose corner is `left`, `top` from the piece."""
    rows = enumerate(picture.split("/"), top)
    return [(x, y) for y, row in rows for x, mark in enumerate(row, left) if mark == "#"]


def lay_out(
    r: Rules, width: int, height: int, hidden: int, shapes: Mapping[str, Sequence[Sequence[Cell]]]
) -> None:
    """Set the field's size and each piece's cells, as offsets from (x, y), for each turn.

    A piece that lists fewer than four turns repeats them.
    """
    r.field_width, r.field_height, r.hidden_rows = width, height, hidden
    for piece, letter in enumerate(PIECES):
        for turn in range(TURNS):
            cells = shapes[letter][turn % len(shapes[letter])]
            xs, ys = zip(*cells, strict=True)
            pose = piece * TURNS + turn
            r.masks[pose] = sum(1 << ((y - min(ys)) * ROW_BITS + x - min(xs)) for x, y in cells)
            r.min_x[pose], r.max_x[pose] = -min(xs), width - 1 - max(xs)
            r.min_y[pose], r.max_y[pose] = -hidden - min(ys), height - 1 - max(ys)


@inner
def fits(s: State, r: Rules, turn: int, x: int, y: int) -> bool:
    """Whether the current piece, in this position, is in the field and on empty cells."""
    return pose_fits(s, r, s.piece * TURNS + turn, x, y)


@inner
def pose_fits(s: State, r: Rules, number: int, x: int, y: int) -> bool:
    """The same for any piece and turn."""
    pose = at(number)
    column, row = x - r.min_x[pose], y - r.min_y[pose]
    if (column | row | (r.max_x[pose] - x) | (r.max_y[pose] - y)) < 0:
        return False
    return (window(s, row) >> column & r.masks[pose]) == 0


@inner
def window(s: State, row: int) -> int:
    """Four rows as one number, laid out as a piece's mask is."""
    top = at(row)  # LLVM joins the four loads below into one
    return (
        wide(s.rows[top]) & 0xFFFF
        | (wide(s.rows[top + at(1)]) & 0xFFFF) << ROW_BITS
        | (wide(s.rows[top + at(2)]) & 0xFFFF) << 2 * ROW_BITS
        | (wide(s.rows[top + at(3)]) & 0xFFFF) << 3 * ROW_BITS
    )


@inner
def room_below(s: State, r: Rules) -> int:
    """How many rows the current piece can fall."""
    pose, first = at(s.piece * TURNS + s.turn), top_row(s, r)
    if first < 0:
        return 0
    mask, floor = r.masks[pose] << (s.x - r.min_x[pose]), first + r.max_y[pose] - s.y
    row = first
    while row < floor and not window(s, row + 1) & mask:
        row += 1
    return row - first


@inner
def land(s: State) -> None:
    """Record that the piece has come to rest for good. Players and searches watch for this."""
    s.active = 0
    s.locks += 1
    s.landed_piece, s.landed_turn, s.landed_x, s.landed_y = s.piece, s.turn, s.x, s.y


@inner
def piece_row(s: State, r: Rules, line: int) -> int:
    """The bits of one of the current piece's four rows, counted from its top."""
    pose = at(s.piece * TURNS + s.turn)
    return (r.masks[pose] >> line * ROW_BITS & ROW_MASK) << (s.x - r.min_x[pose])


@inner
def top_row(s: State, r: Rules) -> int:
    """The index in `rows` of the current piece's top row; negative if it is outside the field."""
    pose = at(s.piece * TURNS + s.turn)
    if s.x < r.min_x[pose] or s.x > r.max_x[pose] or s.y > r.max_y[pose]:
        return -1
    return wide(s.y) - r.min_y[pose]


@inner
def stamp(s: State, r: Rules) -> None:
    """Write the current piece into `rows`."""
    top = top_row(s, r)
    if top >= 0:
        for line in range(PIECE_ROWS):
            s.rows[at(top + line)] |= piece_row(s, r, line)


@inner
def remove_row(s: State, index: int, top: int) -> None:
    """Take out `rows[index]`; those from `top` on move down, and `rows[top]` is left empty."""
    for row in range(index, top, -1):
        s.rows[at(row)] = s.rows[at(row - 1)]
    s.rows[at(top)] = 0


def cells_of(r: Rules, piece: int, turn: int = 0, x: int = 0, y: int = 0) -> tuple[Cell, ...]:
    """The field cells of a piece in a position, sorted."""
    pose = int(piece) * TURNS + int(turn)
    mask = int(r.masks[pose])
    left, top = int(x - r.min_x[pose]), int(y - r.min_y[pose] - r.hidden_rows)
    box = range(PIECE_ROWS)
    return tuple((left + i, top + j) for i in box for j in box if mask >> (j * ROW_BITS + i) & 1)


def ghost_cells(s: State, r: Rules) -> tuple[Cell, ...]:
    """The field cells on which the current piece would land."""
    return cells_of(r, s.piece, s.turn, s.x, s.y + room_below(s, r))


def grid(s: State, r: Rules) -> NDArray[np.int8]:
    """The visible locked cells as 0 and 1, top row first. `s` may be a recarray of states."""
    rows = np.asarray(s.rows)[..., r.hidden_rows : r.hidden_rows + r.field_height, None]
    return np.asarray(rows >> np.arange(r.field_width, dtype=np.int16) & 1, np.int8)
