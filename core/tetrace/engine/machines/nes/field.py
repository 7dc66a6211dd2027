"""The board as the console keeps it: a line of 256 cells, of which the first 200 are shown."""

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.compile.records import Ints
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import (
    ABOVE,
    CELLS,
    CURTAIN_TILE,
    FULL_ROW,
    HEIGHT,
    TILE_BITS,
    WIDTH,
    State,
)
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS, remove_row
from tetrace.engine.parts.ledger import Log, note, reason

TILES = np.array([1, 3, 2, 1, 3, 2, 1])  # by piece
TILE_MASK = (1 << TILE_BITS) - 1
# For each pattern of four cells, the same with a 1 in each cell's place in `tiles`.
SPREAD = np.array([sum(((n >> i) & 1) << (i * TILE_BITS) for i in range(4)) for n in range(16)])
CURTAIN_LINE = sum(CURTAIN_TILE << (column * TILE_BITS) for column in range(WIDTH))
LAST_LINE = CELLS // WIDTH

TOP_ROW_BUG = reason(
    "the top row is full: the whole board moves down, and the row counts twice",
    kind="quirk",
    quirk="top-row-clear",
)


@inner
def tile_at(s: State, cell: int) -> int:
    return (s.tiles[at(cell // WIDTH)] >> (cell % WIDTH * TILE_BITS)) & TILE_MASK


@inner
def set_tile(s: State, cell: int, tile: int) -> None:
    s.tiles[at(cell // WIDTH)] ^= (tile ^ tile_at(s, cell)) << (cell % WIDTH * TILE_BITS)


@inner
def mirror_tiles(s: State, first: int, last: int) -> None:
    """Make these rows of `rows` agree with `tiles`."""
    for row in range(first, last + 1):
        bits = 0
        for column in range(WIDTH):
            bits |= wide(tile_at(s, (row * WIDTH + column) & (CELLS - 1)) != 0) << column
        s.rows[at(row + ABOVE)] = bits


@inner
def write_piece(s: State, r: Rules) -> None:
    """Make the piece, which fits, a part of the board."""
    pose, tile = at(s.piece * TURNS + s.turn), TILES[at(s.piece)]
    left, top = s.x - r.min_x[pose], s.y - r.min_y[pose] - ABOVE
    if top < -ABOVE or top >= HEIGHT or left < 0:  # only an edited save can put it there
        return
    for line in range(PIECE_ROWS):
        row, bits = top + line, (r.masks[pose] >> (line * ROW_BITS)) & 15
        s.rows[at(row + ABOVE)] |= bits << left
        if rarely(row < 0):  # its cells wrap round to the end of the page
            for column in range(4):
                if (bits >> column) & 1:
                    set_tile(s, (row * WIDTH + left + column) & (CELLS - 1), tile)
        else:
            s.tiles[at(row)] |= (SPREAD[bits] * tile) << (left * TILE_BITS)


@inner
def cover_row(s: State, row: int) -> None:
    """Fill a row with the curtain."""
    s.tiles[at(row)], s.rows[at(row + ABOVE)] = CURTAIN_LINE, FULL_ROW


@inner
def clear_row(s: State, r: Rules, row: int, log: Log) -> None:
    """Remove a full row."""
    s.gone_rows[at(s.scanned)], s.gone_tiles[at(s.scanned)] = row + 1, s.tiles[at(row)]
    # quirk: top-row-clear
    # The copy counts down from the cell before the row, which for row 0 wraps to cell 255.
    wrapped = row == 0 and r.top_row_bug != 0
    for line in range(LAST_LINE if wrapped else row, 0, -1):
        s.tiles[at(line)] = s.tiles[at(line - 1)]
    s.tiles[0] = 0
    remove_row(s, (HEIGHT if wrapped else row) + ABOVE, ABOVE)
    if wrapped:
        s.tiles[LAST_LINE] &= (1 << (CELLS % WIDTH * TILE_BITS)) - 1
        mirror_tiles(s, -ABOVE, -1)
        note(log, TOP_ROW_BUG)


def unpack(lines: Ints) -> NDArray[np.int8]:
    """Lines of tiles as an array with ten columns."""
    shifts = np.arange(WIDTH) * TILE_BITS
    return np.asarray((np.asarray(lines)[:, None] >> shifts) & TILE_MASK, np.int8)
