"""Which piece each locked cell came from, for pictures only: three bits a cell, a number a row."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine import common
from tetrace.engine.board import PIECE_ROWS, grid, piece_row, remove_row, top_row
from tetrace.engine.common import PIECES, Rules
from tetrace.engine.jit import at, inner, wide
from tetrace.engine.records import Int, Ints

BITS = 3
WIDEST = 10
GIVEN = len(PIECES) + 1  # the tile of a cell that no piece made; a piece's is its number + 1


def colours_field(rows: int) -> Int:
    """The annotation for a state's `colours`, with hidden rows counted in `rows`."""
    return Int(0, (1 << BITS * WIDEST) - 1, (rows,))


class State(common.State, Protocol):
    """What a machine's state needs for this."""

    colours: Ints  # beside `rows`; each machine sizes it with `colours_field`


@inner
def paint(s: State, r: Rules) -> None:
    """Write the current piece into `rows` and `colours`; this stands for `board.stamp`."""
    top = top_row(s, r)
    if top >= 0:
        for line in range(PIECE_ROWS):
            bits = piece_row(s, r, line)
            if bits:
                spread = 0
                for column in range(WIDEST):
                    spread |= (bits >> column & 1) << column * BITS
                row = at(top + line)
                s.rows[row] |= bits
                s.colours[row] = s.colours[row] & ~(spread * 7) | spread * (wide(s.piece) + 1)


@inner
def remove_painted_row(s: State, index: int, top: int) -> None:
    """`board.remove_row`, with the colours."""
    remove_row(s, index, top)
    for row in range(index, top, -1):
        s.colours[at(row)] = s.colours[at(row - 1)]
    s.colours[at(top)] = 0


def tiles(s: State, r: Rules) -> NDArray[np.int8]:
    """The visible field as tile numbers, top row first."""
    rows = np.asarray(s.colours)[r.hidden_rows : r.hidden_rows + r.field_height]
    painted = rows[:, None] >> np.arange(r.field_width) * BITS & 7
    return (np.where(painted, painted, GIVEN) * grid(s, r)).astype(np.int8)
