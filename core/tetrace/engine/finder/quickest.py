"""The buttons that lock a piece in a given place in the fewest frames, as a TAS would play it.

The other routes of the finder keep to a player's limits and prefer simple buttons. These use soft
drops, pauses and whatever else the `Handling` has. Pieces turn on the spot, so a placement that
needs a wall kick is not reached, and a caller must play the route to be sure of it.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.compile.records import LONG, Int, Ints
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.finder.handling import INPUT_FRAMES, INPUT_STATES, ROWS, Handling
from tetrace.engine.finder.spreads import (
    LANE,
    SPREAD_BITS,
    Shapes,
    free_spread,
    own_bit,
    turned_by,
)

ROUTE_FRAMES = 128  # the longest route; a piece that is not down by then is simply dropped
MAX_VISITS = 4096  # for one route
QUEUES = INPUT_FRAMES + 1  # one for each frame that an input can reach, used in rotation
QUEUE_LENGTH = 512
VERTICES = ROWS * INPUT_STATES  # of the graph that is searched: row * INPUT_STATES + input state


class Workspace(Protocol):
    """Working memory for one route. Rows count from the piece's own."""

    lanes: int  # of the piece's spreads
    first_lane: int  # that it starts in
    free: Annotated[Ints, Int(0, LONG, (ROWS + 1,))]  # where the piece fits, by row
    seen: Annotated[Ints, Int(0, LONG, (VERTICES,))]  # the positions already visited
    due: Annotated[Ints, Int(0, LONG, (QUEUES, VERTICES))]  # those to visit, by frame % QUEUES
    due_vertices: Annotated[Ints, Int(shape=(QUEUES, QUEUE_LENGTH))]  # where `due` is not empty
    due_count: Annotated[Ints, Int(shape=(QUEUES,))]
    # Every visit in order, from which the buttons are traced back.
    visit_positions: Annotated[Ints, Int(0, LONG, (MAX_VISITS,))]
    visit_vertex: Annotated[Ints, Int(shape=(MAX_VISITS,))]
    visit_frame: Annotated[Ints, Int(shape=(MAX_VISITS,))]


class Keystrokes(Protocol):
    """The buttons for one piece, a byte a frame."""

    length: int
    keys: Annotated[Ints, Int(0, 255, (ROUTE_FRAMES,), bits=16)]


@inner
def turned_as_allowed(r: Rules, spread: int, lanes: int) -> int:
    """The positions one turn from these, in the directions that the game has."""
    up, down = turned_by(spread, lanes, 1), turned_by(spread, lanes, -1)
    return (up if r.turn_up else 0) | (down if r.turn_down else 0)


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
def find_quickest(
    s: State, r: Rules, shapes: Shapes, h: Handling, w: Workspace, placement: int, route: Keystrokes
) -> bool:
    """Write the quickest way to rest at `placement` into `route`. Returns whether there is one.

    `placement` is the rows below the piece * SPREAD_BITS + its bit in a spread. This is a
    breadth-first search over frames, in which one visit moves a whole spread of positions.
    """
    depth, goal = placement // SPREAD_BITS, wide(1) << (placement % SPREAD_BITS)
    own, lanes = own_bit(s, shapes), wide(shapes.lanes[at(s.piece)])
    w.lanes, w.first_lane = lanes, own // LANE
    for row in range(depth + 1):
        w.free[row] = free_spread(s, r, shapes, s.y + row)
    for vertex in range((depth + 1) * INPUT_STATES):
        w.seen[vertex] = 0
    enqueue(w, 0, 0, wide(1) << own)
    visits, end, last_visit, last_input = 0, ROUTE_FRAMES + 1, -1, 0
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
                    moved |= turned_as_allowed(r, moved, lanes) & free
                for below in range(row + 1, min(row + fall, depth) + 1):
                    moved &= w.free[at(below)]
                then = frame + h.frames[input_state, each]
                if row + fall <= depth:
                    reached = (row + fall) * INPUT_STATES + h.leads_to[input_state, each]
                    enqueue(w, then, reached, moved)
                elif (moved & goal) and then < end:  # it cannot fall further, so it locks
                    end, last_visit, last_input = then, visits, each
            visits += 1
        w.due_count[queue] = 0
        if not (w.due_count[0] | w.due_count[1] | w.due_count[2] | w.due_count[3]):
            break
    route.length = end
    return last_visit >= 0 and trace_back(
        r, h, w, last_visit, last_input, placement % SPREAD_BITS, route
    )


@inner
def trace_back(
    r: Rules,
    h: Handling,
    w: Workspace,
    visit: int,
    each: int,
    end_bit: int,
    route: Keystrokes,
) -> bool:
    """Write the buttons, from the last visit back to the first.

    Fails if the same turn button would be needed on two frames in a row, with no release between.
    """
    held = 0  # the turn button of the input that follows
    while True:
        frame, vertex = w.visit_frame[at(visit)], w.visit_vertex[at(visit)]
        input_state = at(vertex % INPUT_STATES)
        _, bit, key = predecessor(r, h, w, visit, each, end_bit, held)
        if bit < 0:
            return False
        for i in range(h.frames[input_state, each]):
            route.keys[at(frame + i)] = (h.keys[input_state, each] >> (8 * i)) & 255
        route.keys[at(frame)] |= key
        if visit == 0:
            return True
        held, end_bit, best = key, bit, 0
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
                    merit, _, _ = predecessor(r, h, w, earlier, other, end_bit, held)
                    if merit > best:
                        best, visit, each = merit, earlier, other
        if not best:
            return False


@inner
def predecessor(
    r: Rules,
    h: Handling,
    w: Workspace,
    visit: int,
    each: int,
    end_bit: int,
    held: int,
) -> tuple[int, int, int]:
    """The best position from which one input leads to `end_bit`: its merit, bit and turn key.

    The nearer a position is to the piece's first turn, the better: the turns that are still to be
    traced then have more frames to fit their presses into.
    """
    vertex = w.visit_vertex[at(visit)]
    input_state, free = at(vertex % INPUT_STATES), w.free[at(vertex // INPUT_STATES)]
    shift = h.shift[input_state, each]
    lanes, column = wide(w.lanes), end_bit % LANE
    best, best_bit, best_key = 0, -1, 0
    for change in range(-1, 2):
        key = wide(r.turn_up if change > 0 else r.turn_down if change else 0)
        key *= h.turns[input_state, each]
        lane = (end_bit // LANE - change) % lanes
        shifted = lane * LANE + column
        if change and (not key or (key == held and h.frames[input_state, each] == 1)):
            continue
        if (shift and not ((free >> shifted) & 1)) or (change and not ((free >> end_bit) & 1)):
            continue
        away = (lane - w.first_lane) % lanes
        merit = 8 - 2 * min(away, lanes - away) - abs(change)
        if merit > best and ((w.visit_positions[at(visit)] >> (shifted - shift)) & 1):
            best, best_bit, best_key = merit, shifted - shift, key
    return best, best_bit, best_key
