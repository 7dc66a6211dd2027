"""The Super Rotation System: shapes, kicks, and the three-corner test for T-spins.

A piece's (x, y) is the top left corner of its box, with y growing downward as everywhere else.
The O sits in the top right of a 3x3 box, so that all seven spawn at the same (x, y).
Turns 0 to 3 are the states 0, R, 2 and L.
"""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import PIECES, TURNS, I, Rules, State
from tetrace.engine.contract.moves import FULL_SPIN, MINI_SPIN, NO_SPIN
from tetrace.engine.contract.scene import Cell
from tetrace.engine.parts.board import drawn

SPAWN_X, SPAWN_Y = 3, -2  # in a field of ten: the lowest cells are just above the visible rows
CLOCKWISE, COUNTER_CLOCKWISE = range(2)
TESTS = 5  # numbered from 0, the plain turn
LAST_TEST = TESTS - 1

_PICTURES = {
    "T": (".#./###", ".#./.##/.#.", "/###/.#.", ".#./##./.#."),
    "J": ("#../###", ".##/.#./.#.", "/###/..#", ".#./.#./##."),
    "Z": ("##./.##", "..#/.##/.#.", "/##./.##", ".#./##./#.."),
    "O": (".##/.##",),
    "S": (".##/##.", ".#./.##/..#", "/.##/##.", "#../##./.#."),
    "L": ("..#/###", ".#./.#./.##", "/###/#..", "##./.#./.#."),
    "I": ("/####", "..#/..#/..#/..#", "//####", ".#/.#/.#/.#"),
}
SHAPES = {letter: [drawn(picture) for picture in turns] for letter, turns in _PICTURES.items()}

# The clockwise turns 0→R, R→2, 2→L and L→0. A turn back tries the opposite shifts.
_KICKS = (
    ((0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)),
    ((0, 0), (1, 0), (1, 1), (0, -2), (1, -2)),
    ((0, 0), (1, 0), (1, -1), (0, 2), (1, 2)),
    ((0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)),
)
_I_KICKS = (
    ((0, 0), (-2, 0), (1, 0), (-2, 1), (1, -2)),
    ((0, 0), (-1, 0), (2, 0), (-1, -2), (2, 1)),
    ((0, 0), (2, 0), (-1, 0), (2, -1), (-1, 2)),
    ((0, 0), (1, 0), (-2, 0), (1, 2), (-2, -1)),
)


def _shifts(piece: int, turn: int) -> list[list[Cell]]:
    table = _I_KICKS if piece == I else _KICKS
    return [list(table[turn]), [(-x, -y) for x, y in table[turn - 1]]]


# By piece, turn before, direction and test: (dx, dy). The O never needs more than its first.
KICKS = np.array(
    [[_shifts(piece, turn) for turn in range(TURNS)] for piece in range(len(PIECES))], np.int8
)


@inner
def turned(turn: int, direction: int) -> int:
    """The turn after one press."""
    return (wide(turn) + 1 + 2 * direction) & 3


@inner
def kick(piece: int, turn: int, direction: int, test: int) -> tuple[int, int]:
    """The shift that one test tries, for a piece leaving `turn`."""
    return (
        wide(KICKS[at(piece), at(turn), at(direction), at(test), 0]),
        wide(KICKS[at(piece), at(turn), at(direction), at(test), 1]),
    )


@inner
def t_spin(s: State, r: Rules, walls_count: int, last_kick: int) -> int:
    """The spin class of the current piece, given that it is a T and last moved by a turn.

    `walls_count` says whether walls and floor fill a corner. `last_kick` makes a mini full: pass
    it when the game has that exception and the turn used LAST_TEST.
    """
    corners = front = 0
    for corner in range(4):  # clockwise from the top left, so the nub lies after corner `turn`
        column = s.x + ((corner + 1) & 2)
        row = s.y + r.hidden_rows + (corner & 2)
        if column < 0 or column >= r.field_width or row >= r.hidden_rows + r.field_height:
            filled = 1 if walls_count else 0
        else:
            filled = wide(s.rows[at(row)]) >> column & 1 if row >= 0 else 0
        corners += filled
        if ((corner - s.turn) & 3) < 2:
            front += filled
    if corners < 3:
        return NO_SPIN
    return FULL_SPIN if front == 2 or last_kick else MINI_SPIN
