"""The board that each placement leaves, and the usual measures of it."""

from typing import Any

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.finder.spots import STEPPED, stack_top, unpack_spot
from tetrace.engine.finder.spreads import lowest_bit
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS, ROW_MASK

# The first four are of the placement, and the others of the board that it leaves.
FEATURES = (
    *("landing_height", "eroded_cells", "rows_cleared", "tucked"),
    *("row_transitions", "column_transitions", "holes", "rows_with_holes", "hole_depth", "wells"),
    *("max_height", "total_height", "bumpiness"),
)
LANDING_HEIGHT, ERODED_CELLS, ROWS_CLEARED, TUCKED = range(4)
ROW_TRANSITIONS, COLUMN_TRANSITIONS, HOLES, ROWS_WITH_HOLES, HOLE_DEPTH, WELLS = range(4, 10)
MAX_HEIGHT, TOTAL_HEIGHT, BUMPINESS = range(10, 13)

TOP_ROWS = 3  # of the visible field: with cells there, the NES and the Game Boy clear rows oddly
_BITS_SET = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(
    axis=1, dtype=np.int8
)


@inner
def count_bits(row: int) -> int:
    return wide(_BITS_SET[at(row & 255)]) + wide(_BITS_SET[at((row >> 8) & 255)])


@inner
def lock_and_clear(s: State, r: Rules, spot: int, top: int, rows: Any, features: Any) -> bool:
    """Fill the empty `rows` with the board after a plain lock and clear. `top` is the stack's.

    Returns whether the piece overlaps the stack, or is high up while a row is full.
    """
    pose, piece_top, left = unpack_spot(spot)
    floor, full = wide(r.hidden_rows + r.field_height), (1 << wide(r.field_width)) - 1
    piece, highest = r.masks[at(pose)] << left, min(top, piece_top)
    target, cleared, eroded, overlap, below, tucked, height = floor, 0, 0, 0, 0, 0, 0
    for index in range(floor - 1, highest - 1, -1):
        line, row = index - piece_top, wide(s.rows[at(index)])
        own = (piece >> (line * ROW_BITS)) & ROW_MASK if 0 <= line < PIECE_ROWS else 0
        overlap, tucked, below = overlap | (row & own), tucked | (row & below), below | own
        height += own != 0
        if (row | own) == full:
            cleared, eroded = cleared + 1, eroded + count_bits(own)
        else:
            target -= 1
            rows[at(target)] = row | own
    features[LANDING_HEIGHT] = floor - piece_top - height / 2
    features[ERODED_CELLS], features[ROWS_CLEARED] = cleared * eroded, cleared
    features[TUCKED] = tucked != 0
    stale = cleared != 0 and not eroded  # a row that was full before the piece came
    for index in range(top, floor if cleared else 0):
        stale |= s.rows[at(index)] == full
    return overlap != 0 or stale or (cleared != 0 and highest < r.hidden_rows + TOP_ROWS)


@kernel
def lock_each(
    states: Records, rules: Records, listings: Records, rows: Any, features: Any, odd: Any
) -> None:
    """`lock_and_clear` each placement. `odd` marks those whose outcome only the engine knows."""
    for game in range(len(states)):
        s, r, listing = states[game], rules[0], listings[game]
        top = stack_top(s, r)
        for index in range(listing.count):
            spot, own = wide(listing.spots[index]), features[game, index]
            unusual = lock_and_clear(s, r, spot, top, rows[game, index], own)
            if listing.method == STEPPED:
                unusual |= own[ROWS_CLEARED] != 0 or unpack_spot(spot)[1] <= r.hidden_rows
            odd[game, index] = unusual


@inner
def measure(r: Rules, rows: Any, features: Any, heights: Any, counts: Any) -> None:
    """The features of the visible board. `heights` is 0 at first; `counts` is scratch."""
    width, floor = wide(r.field_width), wide(r.hidden_rows + r.field_height)
    full, top = (1 << width) - 1, wide(r.hidden_rows)
    while top < floor and not rows[at(top)]:
        top += 1
    row_transitions = 2 * (top - r.hidden_rows)
    column_transitions = holes = rows_with_holes = hole_depth = wells = 0
    cover = above = wells_above = 0
    for index in range(top, floor):
        row = wide(rows[at(index)])
        row_transitions += count_bits(((row << 1) | 1) ^ (row | (full + 1)))
        column_transitions += count_bits(row ^ above)
        columns = row & ~cover
        while columns:
            column, columns = at(lowest_bit(columns)), columns & (columns - 1)
            heights[column], counts[0, column] = floor - index, 0
        columns = cover & ~row
        rows_with_holes += columns != 0
        while columns:  # counts[0] has the holes so far in each column
            column, columns = at(lowest_bit(columns)), columns & (columns - 1)
            holes, hole_depth = holes + 1, hole_depth + heights[column] - floor + index
            hole_depth -= counts[0, column]
            counts[0, column] += 1
        cover, above = cover | row, row
        columns = well = full & ~cover & ((row << 1) | 1) & ((row >> 1) | ((full + 1) >> 1))
        while columns:  # and counts[1] the depth so far of its well
            column, columns = at(lowest_bit(columns)), columns & (columns - 1)
            counts[1, column] = counts[1, column] + 1 if (wells_above >> wide(column)) & 1 else 1
            wells += counts[1, column]
        wells_above = well
    total, bumpiness = wide(heights[0]), 0
    for column in range(1, width):
        total += heights[column]
        bumpiness += abs(heights[column] - heights[column - 1])
    features[ROW_TRANSITIONS] = row_transitions
    features[COLUMN_TRANSITIONS] = column_transitions + count_bits(full ^ above)
    features[HOLES], features[ROWS_WITH_HOLES] = holes, rows_with_holes
    features[HOLE_DEPTH], features[WELLS] = hole_depth, wells
    features[MAX_HEIGHT], features[TOTAL_HEIGHT], features[BUMPINESS] = (
        floor - top,
        total,
        bumpiness,
    )


@kernel
def measure_each(
    states: Records,
    rules: Records,
    listings: Records,
    rows: Any,
    features: Any,
    heights: Any,
    counts: Any,
) -> None:
    """`measure` the board after each placement. `states` only names the machine."""
    for game in range(len(listings)):
        for index in range(listings[game].count):
            own = features[game, index]
            measure(rules[0], rows[game, index], own, heights[game, index], counts)
