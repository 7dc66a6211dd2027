"""Where a piece can rest, and the quickest buttons to get it there, for many positions at once.

A set of positions on one row is one 64-bit number: a lane of 16 bits for each turn, with a bit for
each x. Shifting every position in the set is then a bit shift, and testing them all is an AND.
Pieces turn on the spot here, so a placement that needs a wall kick is not found. Every route is
played on the engine afterwards, so a wrong one costs a placement and never gives a wrong result.
"""

from typing import Annotated, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.compile.records import LONG, Int, Ints, Records, dtype_of
from tetrace.engine.contract.common import POSES, TURNS, Rules, State
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS
from tetrace.tools.search.handling import INPUT_FRAMES, INPUT_STATES, ROWS, Handling

LANE = 16
LANE_MASK = (1 << LANE) - 1
LOWER_LANES = (1 << (3 * LANE)) - 1
ROW_POSITIONS = TURNS * LANE  # a placement is (rows below the piece) * this + its bit in a set
MAX_WIDTH = 12  # a lane also needs room for an x left of the wall, and an empty bit at each end
ROUTE_FRAMES = 128  # the longest route; a piece that is not down by then is simply dropped
MAX_VISITS = 4096  # for one route
QUEUES = INPUT_FRAMES + 1  # one for each frame that an input can reach, used in rotation
QUEUE_LENGTH = 512
VERTICES = ROWS * INPUT_STATES  # of the graph that is searched: row * INPUT_STATES + input state
LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << LANE)], np.int8)

_SET_BY_POSE = Int(0, LONG, (POSES,))


class Shapes(Protocol):
    """The poses, laid out for sets of positions."""

    offset: int  # from x to its bit in a lane
    inside: Annotated[Ints, _SET_BY_POSE]  # the bits of a lane that keep the pose between the walls
    alike: Annotated[Ints, _SET_BY_POSE]  # the lowest bit of each lane that has the same cells
    cell_x: Annotated[Ints, Int(shape=(POSES, 4))]  # from the pose's left edge
    cell_y: Annotated[Ints, Int(shape=(POSES, 4))]  # from its top


class Workspace(Protocol):
    """Working memory for one route. Rows count from the piece's own."""

    free: Annotated[Ints, Int(0, LONG, (ROWS + 1,))]  # where the piece fits, by row
    seen: Annotated[Ints, Int(0, LONG, (VERTICES,))]  # the positions already visited
    due: Annotated[Ints, Int(0, LONG, (QUEUES, VERTICES))]  # those to visit, by frame % QUEUES
    due_vertices: Annotated[Ints, Int(shape=(QUEUES, QUEUE_LENGTH))]  # where `due` is not empty
    due_count: Annotated[Ints, Int(shape=(QUEUES,))]
    # Every visit in order, from which the buttons are traced back.
    visit_positions: Annotated[Ints, Int(0, LONG, (MAX_VISITS,))]
    visit_vertex: Annotated[Ints, Int(shape=(MAX_VISITS,))]
    visit_frame: Annotated[Ints, Int(shape=(MAX_VISITS,))]


class Route(Protocol):
    """The buttons for one piece, a byte a frame."""

    length: int
    keys: Annotated[Ints, Int(0, 255, (ROUTE_FRAMES,), bits=16)]


def shapes_of(r: Rules) -> Records:
    """An array of one `Shapes`."""
    records = np.zeros(1, dtype_of(Shapes))
    shapes = records[0]
    shapes.offset = 1 - min(int(r.min_x[pose]) for pose in range(POSES))
    for pose in range(POSES):
        xs = range(r.min_x[pose], r.max_x[pose] + 1)
        shapes.inside[pose] = sum(1 << (x + int(shapes.offset)) for x in xs)
        cells = [divmod(bit, ROW_BITS) for bit in range(63) if (int(r.masks[pose]) >> bit) & 1]
        shapes.cell_y[pose], shapes.cell_x[pose] = zip(*(cells * 4)[:4], strict=True)
        for turn in range(TURNS):
            other = pose // TURNS * TURNS + turn
            if all(table[pose] == table[other] for table in (r.masks, r.min_x, r.min_y)):
                shapes.alike[pose] |= 1 << (turn * LANE)
    return records


@inner
def free_positions(s: State, r: Rules, shapes: Shapes, y: int) -> int:
    """Where on this row the piece fits."""
    positions = 0
    for turn in range(TURNS):
        pose = at(s.piece * TURNS + turn)
        if r.min_y[pose] <= y <= r.max_y[pose]:
            top, blocked = y - r.min_y[pose], 0
            for cell in range(PIECE_ROWS):
                row = wide(s.rows[at(top + shapes.cell_y[pose, cell])])
                blocked |= row >> shapes.cell_x[pose, cell]
            blocked <<= r.min_x[pose] + shapes.offset
            positions |= (shapes.inside[pose] & ~blocked) << (turn * LANE)
    return positions


@inner
def turned(r: Rules, positions: int) -> int:
    """The positions one turn from these."""
    up = ((positions & LOWER_LANES) << LANE) | (positions >> (3 * LANE))
    down = (positions >> LANE) | ((positions & LANE_MASK) << (3 * LANE))
    return (up if r.turn_up else 0) | (down if r.turn_down else 0)


@inner
def own_position(s: State, shapes: Shapes) -> int:
    """The set that holds only the piece's present position."""
    return wide(1) << (wide(s.turn) * LANE + (s.x + shapes.offset) % (LANE - 1))


@inner
def flood_row(r: Rules, positions: int, free: int, frames: int) -> int:
    """Where a piece could be after some frames on one row, with a shift and a turn on each."""
    for _ in range(frames):
        grown = positions | (((positions << 1) | (positions >> 1)) & free)
        grown |= turned(r, grown) & free
        if grown == positions:
            break
        positions = grown
    return positions


@inner
def enqueue(w: Workspace, frame: int, vertex: int, positions: int) -> None:
    """Note positions that the piece can have at the end of a later frame."""
    queue, index = at(frame % QUEUES), at(vertex)
    if (positions & ~w.seen[index]) and w.due_count[queue] < QUEUE_LENGTH:
        if not w.due[queue, index]:
            w.due_vertices[queue, at(w.due_count[queue])] = vertex
            w.due_count[queue] += 1
        w.due[queue, index] |= positions


@outlined
def find_route(
    s: State, r: Rules, shapes: Shapes, h: Handling, w: Workspace, placement: int, route: Route
) -> bool:
    """Write the quickest way to rest at `placement` into `route`. Returns whether there is one.

    It is a breadth-first search over frames, in which one visit moves a whole set of positions.
    """
    depth, bit = placement // ROW_POSITIONS, placement % ROW_POSITIONS
    goal = shapes.alike[at(s.piece * TURNS + bit // LANE)] << (bit % LANE)
    for row in range(depth + 1):
        w.free[row] = free_positions(s, r, shapes, s.y + row)
    for vertex in range((depth + 1) * INPUT_STATES):
        w.seen[vertex] = 0
    enqueue(w, 0, 0, own_position(s, shapes))
    visits, end, last_visit, last_input, arrivals = 0, ROUTE_FRAMES + 1, -1, 0, 0
    for frame in range(ROUTE_FRAMES + QUEUES):
        queue = at(frame % QUEUES)
        for waiting in range(w.due_count[queue]):
            vertex = w.due_vertices[queue, waiting]
            positions = w.due[queue, at(vertex)] & ~w.seen[at(vertex)]
            w.due[queue, at(vertex)] = 0
            if not positions or frame + 1 >= end or visits == MAX_VISITS:
                continue
            w.seen[at(vertex)] |= positions
            w.visit_positions[visits], w.visit_vertex[visits] = positions, vertex
            w.visit_frame[visits] = frame
            row, input_state = vertex // INPUT_STATES, at(vertex % INPUT_STATES)
            free = w.free[at(row)]
            for each in range(h.inputs[input_state]):
                shift, fall = h.shift[input_state, each], h.fall[input_state, each]
                moved = (((positions << 1) >> (1 - shift)) & free) if shift else positions
                if h.turns[input_state, each]:
                    moved |= turned(r, moved) & free
                for below in range(row + 1, min(row + fall, depth) + 1):
                    moved &= w.free[at(below)]
                then = frame + h.frames[input_state, each]
                if row + fall <= depth:
                    reached = (row + fall) * INPUT_STATES + h.leads_to[input_state, each]
                    enqueue(w, then, reached, moved)
                elif (moved & goal) and then < end:  # it cannot fall further, so it locks
                    end, last_visit, last_input, arrivals = then, visits, each, moved & goal
            visits += 1
        w.due_count[queue] = 0
        if not (w.due_count[0] | w.due_count[1] | w.due_count[2] | w.due_count[3]):
            break
    route.length = end
    return last_visit >= 0 and trace_back(
        r, h, w, wide(s.turn), last_visit, last_input, arrivals, route
    )


@inner
def trace_back(
    r: Rules,
    h: Handling,
    w: Workspace,
    first_turn: int,
    visit: int,
    each: int,
    ends: int,
    route: Route,
) -> bool:
    """Write the buttons, from the last visit back to the first.

    Fails if the same turn button would be needed on two frames in a row, with no release between.
    """
    held = 0  # the turn button of the input that follows
    while True:
        frame, vertex = w.visit_frame[at(visit)], w.visit_vertex[at(visit)]
        input_state = at(vertex % INPUT_STATES)
        _, bit, key = predecessor(r, h, w, first_turn, visit, each, ends, held)
        if bit < 0:
            return False
        for i in range(h.frames[input_state, each]):
            route.keys[at(frame + i)] = (h.keys[input_state, each] >> (8 * i)) & 255
        route.keys[at(frame)] |= key
        if visit == 0:
            return True
        held, ends, best = key, wide(1) << bit, 0
        for earlier in range(visit - 1, -1, -1):
            took = frame - w.visit_frame[earlier]
            if took > INPUT_FRAMES:
                break
            row = w.visit_vertex[earlier] // INPUT_STATES
            input_state = at(w.visit_vertex[earlier] % INPUT_STATES)
            for other in range(h.inputs[input_state]):
                below = row + h.fall[input_state, other]
                reached = below * INPUT_STATES + h.leads_to[input_state, other]
                if reached == vertex and h.frames[input_state, other] == took:
                    merit, _, _ = predecessor(r, h, w, first_turn, earlier, other, ends, held)
                    if merit > best:
                        best, visit, each = merit, earlier, other
        if not best:
            return False


@inner
def predecessor(
    r: Rules,
    h: Handling,
    w: Workspace,
    first_turn: int,
    visit: int,
    each: int,
    ends: int,
    held: int,
) -> tuple[int, int, int]:
    """The best position from which one input leads to one of `ends`: its merit, bit and turn key.

    The nearer a position is to the piece's first turn, the better: the turns that are still to be
    traced then have more frames to fit their presses into.
    """
    vertex = w.visit_vertex[at(visit)]
    input_state, free = at(vertex % INPUT_STATES), w.free[at(vertex // INPUT_STATES)]
    shift = h.shift[input_state, each]
    best, best_bit, best_key = 0, -1, 0
    for lane in range(TURNS):
        column = wide(LOWEST_BIT[(ends >> (lane * LANE)) & LANE_MASK])
        for change in range(-1, 2 if column > 0 else -1):
            key = wide(r.turn_up if change > 0 else r.turn_down if change else 0)
            key *= h.turns[input_state, each]
            turn = (lane - change) % TURNS
            shifted = turn * LANE + column
            if change and (not key or (key == held and h.frames[input_state, each] == 1)):
                continue
            if (shift and not ((free >> shifted) & 1)) or (change and not (free & ends)):
                continue
            away = (turn - first_turn) % TURNS
            merit = 8 - 2 * min(away, TURNS - away) - abs(change)
            if merit > best and ((w.visit_positions[at(visit)] >> (shifted - shift)) & 1):
                best, best_bit, best_key = merit, shifted - shift, key
    return best, best_bit, best_key
