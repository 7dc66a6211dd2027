"""Where a piece can rest, and the quickest buttons to get it there, for all positions at once.

A *spread* is a set of positions on one row: 16 bits for each turn, one bit for each x. Pieces turn
on the spot here, so a placement that needs a wall kick is not found. Whatever is planned here is
then played on the engine, which has the last word.
"""

from typing import Annotated, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.compile.records import LONG, Int, Ints, Records, dtype_of
from tetrace.engine.contract.common import POSES, TURNS, Rules, State
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS
from tetrace.tools.search.handling import GRIPS, INPUT_FRAMES, ROWS, Handling

LANE = 16
MAX_WIDTH = 12
LOWER_LANES = (1 << 3 * LANE) - 1
MOVE_FRAMES = 128  # the longest plan; a piece that is not down by then is simply dropped
STEPS = 4096  # that one plan may look at
RING = INPUT_FRAMES + 1
WAITING = 512  # steps that can be due on one frame
LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << LANE)], np.int8)

_SPREADS = Int(0, LONG, (POSES,))


class Shapes(Protocol):
    """The poses, as spreads need them."""

    offset: int  # from x to its bit in a lane
    lowest_y: int
    inside: Annotated[Ints, _SPREADS]  # the bits of one lane that keep the pose between the walls
    alike: Annotated[Ints, _SPREADS]  # the lowest bit of each lane that has the same cells
    cell_x: Annotated[Ints, Int(shape=(POSES, 4))]  # from the pose's left edge
    cell_y: Annotated[Ints, Int(shape=(POSES, 4))]  # from its top


class Chart(Protocol):
    """Working memory for one piece. Rows count from the piece's own."""

    free: Annotated[Ints, Int(0, LONG, (ROWS + 1,))]  # where the piece fits
    seen: Annotated[Ints, Int(0, LONG, (ROWS * GRIPS,))]  # by row * GRIPS + grip: a "place"
    due: Annotated[Ints, Int(0, LONG, (RING, ROWS * GRIPS))]  # by frame % RING, and place
    due_places: Annotated[Ints, Int(shape=(RING, WAITING))]
    due_count: Annotated[Ints, Int(shape=(RING,))]
    step_spread: Annotated[Ints, Int(0, LONG, (STEPS,))]
    step_place: Annotated[Ints, Int(shape=(STEPS,))]
    step_frame: Annotated[Ints, Int(shape=(STEPS,))]


class Move(Protocol):
    """The buttons for one piece."""

    length: int
    keys: Annotated[Ints, Int(0, 255, (MOVE_FRAMES,), bits=16)]


def shapes_of(r: Rules) -> Records:
    """An array of one `Shapes`."""
    records = np.zeros(1, dtype_of(Shapes))
    shapes = records[0]
    shapes.offset = 1 - min(int(r.min_x[pose]) for pose in range(POSES))
    for pose in range(POSES):
        xs = range(r.min_x[pose], r.max_x[pose] + 1)
        shapes.inside[pose] = sum(1 << (x + int(shapes.offset)) for x in xs)
        cells = [divmod(bit, ROW_BITS) for bit in range(63) if int(r.masks[pose]) >> bit & 1]
        shapes.cell_y[pose], shapes.cell_x[pose] = zip(*(cells * 4)[:4], strict=True)
        for turn in range(TURNS):
            other = pose // TURNS * TURNS + turn
            if all(table[pose] == table[other] for table in (r.masks, r.min_x, r.min_y)):
                shapes.alike[pose] |= 1 << turn * LANE
    return records


@inner
def free_spread(s: State, r: Rules, shapes: Shapes, y: int) -> int:
    """Where on this row the piece fits."""
    spread = 0
    for turn in range(TURNS):
        pose = at(s.piece * TURNS + turn)
        if r.min_y[pose] <= y <= r.max_y[pose]:
            top, blocked = y - r.min_y[pose], 0
            for cell in range(PIECE_ROWS):
                row = wide(s.rows[at(top + shapes.cell_y[pose, cell])])
                blocked |= row >> shapes.cell_x[pose, cell]
            blocked <<= r.min_x[pose] + shapes.offset
            spread |= (shapes.inside[pose] & ~blocked) << turn * LANE
    return spread


@inner
def turned(r: Rules, spread: int) -> int:
    """The positions one turn from these."""
    up = (spread & LOWER_LANES) << LANE | spread >> 3 * LANE
    down = spread >> LANE | (spread & ((1 << LANE) - 1)) << 3 * LANE
    return (up if r.turn_up else 0) | (down if r.turn_down else 0)


@inner
def own_bit(s: State, shapes: Shapes) -> int:
    """The piece's position in a spread."""
    return wide(s.turn) * LANE + (s.x + shapes.offset) % (LANE - 1)


@inner
def wander(r: Rules, spread: int, free: int, frames: int) -> int:
    """Where a piece could be after some frames on one row, with a shift and a turn on each."""
    for _ in range(frames):
        grown = spread | (spread << 1 | spread >> 1) & free
        grown |= turned(r, grown) & free
        if grown == spread:
            break
        spread = grown
    return spread


@inner
def put_off(chart: Chart, frame: int, place: int, spread: int) -> None:
    """Note positions that the piece can have at the end of a later frame."""
    slot, where = at(frame % RING), at(place)
    if spread & ~chart.seen[where] and chart.due_count[slot] < WAITING:
        if not chart.due[slot, where]:
            chart.due_places[slot, at(chart.due_count[slot])] = place
            chart.due_count[slot] += 1
        chart.due[slot, where] |= spread


@outlined
def steer(
    s: State, r: Rules, shapes: Shapes, h: Handling, chart: Chart, spot: int, move: Move
) -> bool:
    """Plan the quickest way to rest at `spot`, which is rows down * 64 + the bit in a spread."""
    depth, bit = spot >> 6, spot & 63
    goal = shapes.alike[at(s.piece * TURNS + bit // LANE)] << bit % LANE
    for row in range(depth + 1):
        chart.free[row] = free_spread(s, r, shapes, s.y + row)
    for place in range((depth + 1) * GRIPS):
        chart.seen[place] = 0
    put_off(chart, 0, 0, wide(1) << own_bit(s, shapes))
    steps, end, last_step, last_input, arrivals = 0, MOVE_FRAMES + 1, -1, 0, 0
    for frame in range(MOVE_FRAMES + RING):
        slot = at(frame % RING)
        for waiting in range(chart.due_count[slot]):
            place = chart.due_places[slot, waiting]
            spread = chart.due[slot, at(place)] & ~chart.seen[at(place)]
            chart.due[slot, at(place)] = 0
            if not spread or frame + 1 >= end or steps == STEPS:
                continue
            chart.seen[at(place)] |= spread
            chart.step_spread[steps], chart.step_place[steps] = spread, place
            chart.step_frame[steps] = frame
            row, grip = place // GRIPS, at(place % GRIPS)
            free = chart.free[at(row)]
            for each in range(h.inputs[grip]):
                shift, fall = h.shift[grip, each], h.fall[grip, each]
                moved = (spread << 1 >> (1 - shift)) & free if shift else spread
                if h.turns[grip, each]:
                    moved |= turned(r, moved) & free
                for below in range(row + 1, min(row + fall, depth) + 1):
                    moved &= chart.free[at(below)]
                then = frame + h.frames[grip, each]
                if row + fall <= depth:
                    put_off(chart, then, (row + fall) * GRIPS + h.leads_to[grip, each], moved)
                elif moved & goal and then < end:
                    end, last_step, last_input, arrivals = then, steps, each, moved & goal
            steps += 1
        chart.due_count[slot] = 0
        if not chart.due_count[0] | chart.due_count[1] | chart.due_count[2] | chart.due_count[3]:
            break
    move.length = end
    return last_step >= 0 and retrace(
        r, h, chart, wide(s.turn), last_step, last_input, arrivals, move
    )


@inner
def retrace(
    r: Rules,
    h: Handling,
    chart: Chart,
    first_turn: int,
    step: int,
    each: int,
    ends: int,
    move: Move,
) -> bool:
    """Write the buttons, from the last step back. Fails if a turn button would have no rest."""
    held = 0  # the turn button of the input that follows
    while True:
        frame, grip = chart.step_frame[at(step)], at(chart.step_place[at(step)] % GRIPS)
        _, bit, key = undo(r, h, chart, first_turn, step, each, ends, held)
        if bit < 0:
            return False
        for i in range(h.frames[grip, each]):
            move.keys[at(frame + i)] = h.keys[grip, each] >> 8 * i & 255
        move.keys[at(frame)] |= key
        if step == 0:
            return True
        held, ends = key, wide(1) << bit
        place, best = chart.step_place[at(step)], 0
        for earlier in range(step - 1, -1, -1):
            took = frame - chart.step_frame[earlier]
            if took > INPUT_FRAMES:
                break
            row, grip = chart.step_place[earlier] // GRIPS, at(chart.step_place[earlier] % GRIPS)
            for other in range(h.inputs[grip]):
                reached = (row + h.fall[grip, other]) * GRIPS + h.leads_to[grip, other]
                if reached == place and h.frames[grip, other] == took:
                    merit, _, _ = undo(r, h, chart, first_turn, earlier, other, ends, held)
                    if merit > best:
                        best, step, each = merit, earlier, other
        if not best:
            return False


@inner
def undo(
    r: Rules, h: Handling, chart: Chart, first_turn: int, step: int, each: int, ends: int, held: int
) -> tuple[int, int, int]:
    """The best position from which one input leads to one of `ends`: its merit, bit and turn key.

    Going back, it is best to be rid of the turns soon: that leaves room between the presses.
    """
    place = chart.step_place[at(step)]
    grip, free = at(place % GRIPS), chart.free[at(place // GRIPS)]
    shift = h.shift[grip, each]
    best, best_bit, best_key = 0, -1, 0
    for lane in range(TURNS):
        column = wide(LOWEST_BIT[ends >> lane * LANE & ((1 << LANE) - 1)])
        for change in range(-1, 2 if column > 0 else -1):
            key = wide(r.turn_up if change > 0 else r.turn_down if change else 0)
            key *= h.turns[grip, each]
            turn = (lane - change) & (TURNS - 1)
            shifted = turn * LANE + column
            if change and (not key or (key == held and h.frames[grip, each] == 1)):
                continue
            if (shift and not free >> shifted & 1) or (change and not free & ends):
                continue
            away = (turn - first_turn) & (TURNS - 1)
            merit = 8 - 2 * min(away, TURNS - away) - abs(change)
            if merit > best and chart.step_spread[at(step)] >> (shifted - shift) & 1:
                best, best_bit, best_key = merit, shifted - shift, key
    return best, best_bit, best_key
