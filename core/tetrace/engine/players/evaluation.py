"""How good the board would be after a placement: a weighted sum of what makes a stack awkward."""

from typing import Any

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.finder.spots import NO_SPOT, stack_top, unpack_spot
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS, ROW_MASK
from tetrace.engine.players.state import Strategy

(
    HOLES,
    ROW_CHANGES,  # between filled and empty, along each row
    COLUMN_CHANGES,
    BUMPS,  # steps in the surface, apart from the one down to the rightmost column
    WELLS,  # open cells with both neighbours filled, apart from the rightmost column
    DEEP_WELLS,  # those of them at a depth of three or more, which only an I fills
    RIGHT_WELL,
    RIGHT_COVERED,  # the height of the rightmost column, which a builder keeps open
    ROWS_WITH_HOLES,
    LANDING_HEIGHT,
    HEIGHT_SQUARED,
    LEFT_LOW,  # how far the left wall, the hardest to reach, lies below the top
    BURNED_ROWS,
    TETRIS,
) = range(14)


@inner
def count_in_lanes(a: int, b: int, c: int, d: int) -> int:
    """The set bits of four rows, counted at once: one count in each 16 bits of the result."""
    bits = a | (b << ROW_BITS) | (c << (2 * ROW_BITS)) | (d << (3 * ROW_BITS))
    bits -= (bits >> 1) & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F
    return (bits + (bits >> 8)) & 0x00FF00FF00FF00FF


@inner
def cost(s: State, r: Rules, strategy: Strategy, top: int, pose: int, x: int, y: int) -> int:
    """The cost of locking this pose here; lower is better. `top` is the `stack_top`."""
    floor, full = r.hidden_rows + r.field_height, (1 << wide(r.field_width)) - 1
    right = (full + 1) >> 1
    piece_top = y - r.min_y[at(pose)]
    piece = r.masks[at(pose)] << (x - r.min_x[at(pose)])

    shape = wells = rows_with_holes = cleared = height = left_low = 0
    cover = above = well = deeper_well = 0  # masks of columns, carried down from the rows above
    for index in range(min(top, piece_top), floor):
        line = index - piece_top
        own = (piece >> (line * ROW_BITS)) & ROW_MASK if 0 <= line < PIECE_ROWS else 0
        row = wide(s.rows[at(index)]) | own
        if row == full:
            cleared += own != 0
            continue
        holes = cover & ~row
        cover |= row
        deep, deeper_well = deeper_well, well
        well = ~cover & (cover << 1 | 1) & (cover >> 1 | right) & full
        deeper_well &= well
        edges = (row << 1 | 1) ^ (row | (full + 1))
        shape += count_in_lanes(holes, edges, row ^ above, (cover ^ (cover >> 1)) & (full >> 2))
        wells += count_in_lanes(well & ~right, deep & well & ~right, well & right, cover & right)
        rows_with_holes += holes != 0
        left_low += ~cover & 1
        height += cover != 0
        above = row
    shape += count_in_lanes(0, 0, full ^ above, 0)

    landing = floor - piece_top + r.max_y[at(pose)] - y  # of its top plus that of its bottom
    mode = at(floor - top > strategy.safe_height)
    total = 0
    for lane in range(4):
        total += strategy.weights[mode, HOLES + lane] * ((shape >> (lane * ROW_BITS)) & 0xFFFF)
        total += strategy.weights[mode, WELLS + lane] * ((wells >> (lane * ROW_BITS)) & 0xFFFF)
    return (
        total
        + strategy.weights[mode, ROWS_WITH_HOLES] * wide(rows_with_holes)
        + strategy.weights[mode, LANDING_HEIGHT] * wide(landing)
        + strategy.weights[mode, HEIGHT_SQUARED] * wide(height * height) // 8
        + strategy.weights[mode, LEFT_LOW] * wide(left_low)
        + strategy.weights[mode, BURNED_ROWS] * wide(cleared % 4)
        + strategy.weights[mode, TETRIS] * wide(cleared // 4)
    )


@kernel
def cost_each(states: Records, rules: Records, strategies: Records, spots: Any, costs: Any) -> None:
    """The `cost` of each of the finder's placements."""
    for game in range(len(states)):
        s, r = states[game], rules[0]
        top = stack_top(s, r)
        for index in range(spots.shape[1]):
            if spots[game, index] != NO_SPOT:
                pose, piece_top, left = unpack_spot(wide(spots[game, index]))
                x, y = left + r.min_x[at(pose)], piece_top + r.min_y[at(pose)]
                costs[game, index] = cost(s, r, strategies[0], top, pose, x, y)
