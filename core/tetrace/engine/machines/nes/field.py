"""The board as the console keeps it: a line of 256 cells, of which the first 200 are shown."""

from tetrace.engine.board import PIECE_ROWS, piece_row, remove_row, top_row
from tetrace.engine.jit import at, inner, wide
from tetrace.engine.ledger import Log, note, reason
from tetrace.engine.machines.nes.records import (
    ABOVE,
    CELLS,
    CURTAIN_TILE,
    FULL_ROW,
    HEIGHT,
    WIDTH,
    Rules,
    State,
)

TILES = (1, 3, 2, 1, 3, 2, 1)  # by piece

TOP_ROW_BUG = reason(
    "the top row is full: the whole board moves down, and the row counts twice",
    kind="quirk",
    quirk="top-row-clear",
)


@inner
def mirror_row(s: State, row: int) -> None:
    bits = 0
    for column in range(WIDTH):
        bits |= wide(s.tiles[at(row * WIDTH + column & CELLS - 1)] != 0) << column
    s.rows[at(row + ABOVE)] = bits


@inner
def mirror_tiles(s: State) -> None:
    """Make `rows` agree with `tiles`."""
    for row in range(-ABOVE, HEIGHT + 1):
        mirror_row(s, row)


@inner
def write_piece(s: State, r: Rules) -> None:
    """Make the piece, which fits, a part of the board."""
    top = top_row(s, r)
    tile = TILES[at(s.piece)]
    left = max(s.x - 2, 0)
    for line in range(PIECE_ROWS):
        bits = piece_row(s, r, line)
        s.rows[at(top + line)] |= bits
        cell = (top + line - ABOVE) * WIDTH + left
        bits >>= left
        while bits:
            if bits & 1:
                s.tiles[at(cell & CELLS - 1)] = tile
            bits >>= 1
            cell += 1


@inner
def cover_row(s: State, row: int) -> None:
    """Fill a row with the curtain."""
    for column in range(WIDTH):
        s.tiles[at(row * WIDTH + column)] = CURTAIN_TILE
    s.rows[at(row + ABOVE)] = FULL_ROW


@inner
def clear_row(s: State, r: Rules, row: int, log: Log) -> None:
    """Remove a full row."""
    s.gone_rows[at(s.scanned)] = row + 1
    for column in range(WIDTH):
        s.gone_tiles[at(s.scanned), column] = s.tiles[at(row * WIDTH + column)]
    # The top-row bug: the copy counts down from the cell before the row, and that wraps to 255.
    wrapped = row == 0 and r.top_row_bug != 0
    cell = CELLS - WIDTH if wrapped else max(row * WIDTH, 0)
    while cell > 0:  # in this form LLVM makes it one block move
        cell -= 1
        s.tiles[cell + WIDTH] = s.tiles[cell]
    for column in range(WIDTH):
        s.tiles[column] = 0
    remove_row(s, (HEIGHT if wrapped else row) + ABOVE, ABOVE)
    if wrapped:
        for hidden in range(-ABOVE, 0):
            mirror_row(s, hidden)
        note(log, TOP_ROW_BUG)
