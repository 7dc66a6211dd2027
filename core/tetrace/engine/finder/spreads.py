"""Sets of a piece's positions on one row, as bits.

A *spread* has a lane of 16 bits for each turn, and in each lane one bit for each x. A shift or a
turn of every position at once is then a shift of one word. Pieces turn on the spot here.
"""

from typing import Annotated, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import LONG, Int, Ints, Records, dtype_of
from tetrace.engine.contract.common import PIECES, POSES, TURNS, Rules, State
from tetrace.engine.finder.spots import COLUMN_BITS, pack_spot, spot_of
from tetrace.engine.parts.board import cells_of

LANE = 16
LANE_MASK = (1 << LANE) - 1
EACH_LANE = sum(1 << (turn * LANE) for turn in range(TURNS))
SPREAD_BITS = TURNS * LANE
MAX_WIDTH = 12
HALF = MAX_WIDTH // 2  # a row is looked up in two halves
SPAN = 5  # rows that a piece's turns may cover between them

_PRIME = 67  # the powers of two that a spread can hold all leave different remainders
_BIT_BY_REMAINDER = np.zeros(_PRIME, np.int8)
_BIT_BY_REMAINDER[[(1 << bit) % _PRIME for bit in range(SPREAD_BITS)]] = range(SPREAD_BITS)


class Shapes(Protocol):
    """The pieces, as spreads need them. A piece whose turns repeat has fewer lanes."""

    offset: int  # from x to its bit in a lane
    lanes: Annotated[Ints, Int(shape=(len(PIECES),))]  # 1, 2 or 4
    reach: Annotated[Ints, Int(shape=(len(PIECES),))]  # from y to the first of its SPAN `rows`
    # By piece and y + `reach` + SPAN: where it fits in an empty field.
    inside: Annotated[Ints, Int(0, LONG, (len(PIECES), 64))]
    # By piece and (half of a row, its cells, which of the SPAN rows): the positions they block.
    blocked: Annotated[Ints, Int(0, LONG, (len(PIECES), 2 * (1 << HALF) * SPAN))]
    spots: Annotated[Ints, Int(shape=(len(PIECES), SPREAD_BITS))]  # by piece and bit, for y = 0
    repeats: int  # whether two lanes of some piece cover the same cells at different x or y


def shapes_of(r: Rules) -> Records | None:
    """An array of one `Shapes`, or None if spreads cannot hold this field or these pieces."""
    records = np.zeros(1, dtype_of(Shapes))
    shapes, hidden = records[0], int(r.hidden_rows)
    shapes.offset = offset = 1 - min(int(r.min_x[pose]) for pose in range(POSES))
    widest = max(int(r.max_x[pose]) for pose in range(POSES)) + offset
    tallest = hidden + int(r.field_height) + 2 * SPAN
    if r.field_width > MAX_WIDTH or widest >= LANE - 1 or tallest >= shapes.inside.shape[1]:
        return None
    for piece in range(len(PIECES)):
        turns = [cells_of(r, piece, turn) for turn in range(TURNS)]
        lanes = next(count for count in (1, 2, TURNS) if turns == turns[count:] + turns[:count])
        top = min(y for cells in turns for _, y in cells)
        if max(y for cells in turns for _, y in cells) >= top + SPAN:
            return None
        shapes.lanes[piece], shapes.reach[piece] = lanes, top + hidden
        shapes.repeats |= len({int(r.masks[piece * TURNS + turn]) for turn in range(lanes)}) < lanes
        by_cell = np.zeros((MAX_WIDTH, SPAN), np.int64)
        for turn in range(lanes):
            pose = piece * TURNS + turn
            first, last = (int(y[pose]) + top + hidden + SPAN for y in (r.min_y, r.max_y))
            for x in range(r.min_x[pose], r.max_x[pose] + 1):
                bit = turn * LANE + x + offset
                shapes.inside[piece, first : last + 1] |= 1 << bit
                highest = spot_of(r, piece, turn, x, int(r.min_y[pose]))
                shapes.spots[piece, bit] = highest - pack_spot(0, int(r.min_y[pose]), 0)
                for right, down in turns[turn]:
                    by_cell[x + right, down - top] |= 1 << bit
        filled = (np.arange(1 << HALF)[:, None, None] >> np.arange(HALF)[:, None]) & 1
        halves = by_cell.reshape(2, 1, HALF, SPAN) * filled
        shapes.blocked[piece] = np.bitwise_or.reduce(halves, axis=2).ravel()
    return records


@inner
def lowest_bit(spread: int) -> int:
    """The number of the lowest bit that is set."""
    return wide(_BIT_BY_REMAINDER[np.uint64(spread & -spread) % np.uint64(_PRIME)])


@inner
def own_bit(s: State, shapes: Shapes) -> int:
    """The bit of the piece in play."""
    turn = wide(s.turn) & (shapes.lanes[at(s.piece)] - 1)
    return turn * LANE + ((s.x + shapes.offset) & (LANE - 1))


@inner
def spot_at(shapes: Shapes, piece: int, bit: int, y: int) -> int:
    return shapes.spots[at(piece), at(bit)] + (y << COLUMN_BITS)


@inner
def blocked_by(shapes: Shapes, piece: int, row: int, line: int) -> int:
    """The positions that the cells of a row block, when it is that one of the piece's SPAN rows."""
    low, high = row & ((1 << HALF) - 1), ((row >> HALF) & ((1 << HALF) - 1)) | (1 << HALF)
    table = at(piece)
    return (
        shapes.blocked[table, at(low * SPAN + line)] | shapes.blocked[table, at(high * SPAN + line)]
    )


@inner
def open_spread(s: State, shapes: Shapes, y: int) -> int:
    """Where on this row the piece would fit if the field were empty."""
    return shapes.inside[at(s.piece), at((y + shapes.reach[at(s.piece)] + SPAN) & 63)]


@inner
def free_spread(s: State, r: Rules, shapes: Shapes, y: int) -> int:
    """Where on this row the piece fits."""
    piece, spread = wide(s.piece), open_spread(s, shapes, y)
    for line in range(SPAN):
        index = y + shapes.reach[at(piece)] + line
        if 0 <= index < r.hidden_rows + r.field_height:
            spread &= ~blocked_by(shapes, piece, wide(s.rows[at(index)]), line)
    return spread


@inner
def shifted(spread: int) -> int:
    """The positions one column from these. Mask the result with where the piece fits."""
    return (spread << 1) | (spread >> 1)


@inner
def turned_by(spread: int, lanes: int, way: int) -> int:
    """These positions with `turn` raised, or lowered if `way` is negative. Mask the result too."""
    round_trip = (lanes - 1) * LANE
    if way > 0:
        return (spread << LANE) | (spread >> round_trip)
    return (spread >> LANE) | (spread << round_trip)


@inner
def turned(spread: int, lanes: int) -> int:
    """The positions one turn from these, either way. Mask the result too."""
    return turned_by(spread, lanes, 1) | turned_by(spread, lanes, -1)


@inner
def flood_row(spread: int, free: int, lanes: int, frames: int, turns_first: int) -> int:
    """Where a piece could be after some frames on one row, with a shift and a turn on each."""
    for _ in range(frames):
        grown = spread | (turned(spread, lanes) & free if turns_first else 0)
        grown |= shifted(grown) & free
        grown |= 0 if turns_first else turned(grown, lanes) & free
        if grown == spread:
            break
        spread = grown
    return spread
