"""A placement as one number, and the list of a position's placements."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.contract.common import TURNS, Rules, State

MAX_PLACEMENTS = 255  # of one position, so that a choice fits in a byte
COLUMN_BITS, ROW_BITS = 4, 6
MAX_ROWS = 1 << ROW_BITS  # of a field, with the hidden ones
NO_SPOT = -1

EXACT, STEPPED, CUT_SHORT, UNFINISHED = range(4)


class Listing(Protocol):
    """The placements of one position."""

    # How they were found: by the machine's `Motion`, by stepping the engine, by the `Motion` until
    # a limit on size was reached, or not yet.
    method: Annotated[int, Int(EXACT, UNFINISHED, bits=16)]
    count: Annotated[int, Int(0, MAX_PLACEMENTS, bits=16)]
    spots: Annotated[Ints, Int(shape=(MAX_PLACEMENTS,), bits=16)]


@inner
def pack_spot(pose: int, top: int, left: int) -> int:
    """A pose, the index in `rows` of its top row, and its leftmost column."""
    return (((pose << ROW_BITS) | top) << COLUMN_BITS) | left


@inner
def unpack_spot(spot: int) -> tuple[int, int, int]:
    """The reverse of `pack_spot`. It takes arrays too."""
    top = (spot >> COLUMN_BITS) & (MAX_ROWS - 1)
    return spot >> (ROW_BITS + COLUMN_BITS), top, spot & ((1 << COLUMN_BITS) - 1)


@inner
def spot_of(r: Rules, piece: int, turn: int, x: int, y: int) -> int:
    """The spot of a piece in the field. Turns that cover the same cells give the same spot."""
    pose, first = at(piece * TURNS + turn), piece * TURNS
    while r.masks[at(first)] != r.masks[pose]:
        first += 1
    return pack_spot(first, max(y - wide(r.min_y[pose]), 0), max(x - wide(r.min_x[pose]), 0))


@inner
def landed_spot(s: State, r: Rules) -> int:
    """Where the last piece came to rest."""
    return spot_of(r, wide(s.landed_piece), wide(s.landed_turn), wide(s.landed_x), wide(s.landed_y))


@inner
def add_spot(listing: Listing, spot: int) -> None:
    if listing.count < MAX_PLACEMENTS:
        listing.spots[at(listing.count)] = spot
        listing.count += 1
    elif listing.method == EXACT:
        listing.method = CUT_SHORT


@inner
def stack_top(s: State, r: Rules) -> int:
    """The index in `rows` of the highest row that is not empty, or of the floor."""
    top = 0
    while top < r.hidden_rows + r.field_height and not s.rows[at(top)]:
        top += 1
    return top
