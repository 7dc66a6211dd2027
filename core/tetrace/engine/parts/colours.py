"""Which piece left each cell, for pictures alone: three bits a cell, one number for each of `rows`.

A colour of 0 under a locked cell is garbage, or a board that the user gave. Saved games name the
field `marks`, so it keeps that name.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import at, inner
from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import PIECES, Rules
from tetrace.engine.parts import board

BITS = 3
COLOUR_MASK = (1 << BITS) - 1
WIDTH = 10
GARBAGE_TILE = len(PIECES) + 1  # a piece's tile is its number + 1


class State(common.State, Protocol):
    """A state whose cells have colours."""

    marks: Ints


def colours_field(rows: int) -> Int:
    """The annotation for a state's `marks`."""
    return Int(0, (1 << BITS * WIDTH) - 1, (rows + board.PIECE_ROWS - 1,))


@inner
def stamp_coloured(s: State, r: Rules) -> None:
    """Write the current piece into `rows` and `marks`."""
    top = board.top_row(s, r)
    if top >= 0:
        left = s.x - r.min_x[at(s.piece * common.TURNS + s.turn)]
        for line in range(board.PIECE_ROWS):
            row, bits = at(top + line), board.piece_row(s, r, line)
            s.rows[row] |= bits
            for column in range(left, left + board.PIECE_ROWS):
                if bits >> column & 1:
                    others = s.marks[row] & ~(COLOUR_MASK << BITS * column)
                    s.marks[row] = others | (s.piece + 1) << BITS * column


@inner
def copy_row(s: State, source: int, target: int) -> None:
    s.rows[at(target)] = s.rows[at(source)]
    s.marks[at(target)] = s.marks[at(source)]


@inner
def set_row(s: State, row: int, bits: int) -> None:
    """Empty a row, or fill it with garbage."""
    s.rows[at(row)] = bits
    s.marks[at(row)] = 0


@inner
def remove_coloured_row(s: State, index: int, top: int) -> None:
    """`board.remove_row`, with the colours."""
    for row in range(index, top, -1):
        copy_row(s, row - 1, row)
    set_row(s, top, 0)


def tile_grid(s: State, r: Rules) -> NDArray[np.int8]:
    """The visible cells as a scene's tile numbers."""
    rows = np.asarray(s.marks)[r.hidden_rows : r.hidden_rows + r.field_height]
    colours = rows[:, None] >> BITS * np.arange(WIDTH) & COLOUR_MASK
    tiles: NDArray[np.int8] = np.where(colours, colours, GARBAGE_TILE).astype(np.int8)
    return tiles * board.grid(s, r)
