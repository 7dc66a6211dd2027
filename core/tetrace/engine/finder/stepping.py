"""Placements found by trying moves on the engine: for kicks, lock delay, hold and all the rest.

A node is a copy of the game. Each position of the piece keeps only the first way that reached it,
so a placement that needs another way, such as one that spares the lock delay, may be missed. What
is listed has been played.
"""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Int, Ints, Records
from tetrace.engine.contract.common import POSES, TURNS, Rules, State
from tetrace.engine.finder.limits import SHIFTS, Limits, waited
from tetrace.engine.finder.routes import (
    LONGEST_WAIT,
    MAX_CHANGES,
    Route,
    await_control,
    change_keys,
    try_frame,
)
from tetrace.engine.finder.spots import (
    MAX_ROWS,
    NO_SPOT,
    STEPPED,
    UNFINISHED,
    Listing,
    add_spot,
    landed_spot,
    spot_of,
    stack_top,
    unpack_spot,
)
from tetrace.engine.parts.board import PIECE_ROWS, fits, room_below, top_row
from tetrace.engine.parts.buttons import DIRECTIONS, LEFT, RIGHT
from tetrace.engine.parts.ledger import Log
from tetrace.engine.run.loops import copy_words

MAX_NODES = 4096
KICK_ROWS = 2  # that a kick may take a piece down
# Some games are deaf for a few frames after a move. So a tap that does nothing is tried again,
# after a longer rest and for longer.
TAP_FRAMES, LONG_REST, LONG_TAP_FRAMES = 3, 4, 16

# The moves, in the order in which they are tried: of two ways, the one that moves early is kept.
SIDES = (LEFT, RIGHT, LEFT, RIGHT, 0, 0, LEFT, RIGHT)
WAYS = (1, 1, -1, -1, 1, -1, 0, 0)
HARD_DROP, SOFT_DROP, FALL, HOLD = range(len(SIDES), len(SIDES) + 4)

NOTHING, MOVED, LANDED = range(3)
LISTED = (
    8  # the layer of `seen` for landings; the others are for the states of a DAS player's thumb
)


class Attempt(Protocol):
    """A node: the move that made it, and the hands afterwards."""

    parent: int
    kept: int  # the buttons that stayed down until the frame `pressed`
    pressed: int
    keys: int  # and those from then until the frame `frame`
    frame: int
    moves: int  # with a change of buttons, from the first node
    pad_wait: int
    face_wait: int
    spent: int  # directions that may not be pressed again


class Seen(Protocol):
    """The positions that have been reached."""

    open_row: int  # down to this one the stack is out of reach, so all rows count as one
    columns: Annotated[Ints, Int(shape=((LISTED + 1) * POSES * MAX_ROWS,), bits=16)]  # as bits
    trail: Annotated[Ints, Int(shape=(MAX_NODES,))]


@inner
def mark(seen: Seen, layer: int, pose: int, top: int, left: int, entering: bool) -> bool:
    """Whether this position is new. If `entering`, it is new no longer."""
    row = top if layer == LISTED else max(top, wide(seen.open_row))
    index, bit = at((layer * POSES + pose) * MAX_ROWS + row), 1 << left
    new = not seen.columns[index] & bit
    seen.columns[index] |= bit if entering else 0
    return new


@inner
def is_new(
    s: State, r: Rules, seen: Seen, layer: int, turn: int, x: int, y: int, entering: bool
) -> bool:
    """`mark` for the piece in play. Only landings treat turns with the same cells as one."""
    pose, top, left = unpack_spot(spot_of(r, wide(s.piece), turn, x, y))
    return mark(
        seen, layer, pose if layer == LISTED else s.piece * TURNS + turn, top, left, entering
    )


@inner
def layer_of(limits: Limits, spent: int, keys: int) -> int:
    return (spent | (keys & SHIFTS)) // LEFT * 2 + ((keys & SHIFTS) != 0) if limits.das else 0


@inner
def keys_to_try(s: State, r: Rules, limits: Limits, seen: Seen, node: Attempt, move: int) -> int:
    """The buttons of a move, or -1 if the game lacks it or it would show nothing new."""
    turn, x, y = wide(s.turn), wide(s.x), wide(s.y)
    if move == HOLD:
        return wide(r.hold_button) if limits.hold and r.hold_button and node.parent < 0 else -1
    if move >= HARD_DROP:
        keys = wide(r.hard_button if move == HARD_DROP else r.soft_button if move < FALL else 0)
        if move != FALL and not (keys and limits.drop):
            return -1
        room = room_below(s, r)
        if move == HARD_DROP or not room:
            return keys if is_new(s, r, seen, LISTED, turn, x, y + room, False) else -1
        lower = y + max(seen.open_row + 1 - top_row(s, r), 1)
        layer = layer_of(limits, wide(node.spent), 0)
        return keys if is_new(s, r, seen, layer, turn, x, min(lower, y + room), False) else -1
    side, way = SIDES[move], WAYS[move]
    key = wide(r.turn_up if way > 0 else r.turn_down if way else 0)
    holding = limits.das != 0 and (side & s.buttons) != 0
    if (way and not key) or (side & node.spent and not holding):
        return -1
    turn, x = (turn + way) & (TURNS - 1), x + (1 if side == RIGHT else -1 if side else 0)
    if not fits(
        s, r, turn, x, y
    ):  # a turn may kick, and a held direction may find a gap lower down
        return side | key if not side or (holding and not way) else -1
    layer = layer_of(limits, wide(node.spent), side)
    return side | key if is_new(s, r, seen, layer, turn, x, y, False) else -1


@inner
def make_move(
    s: State, r: Rules, limits: Limits, seen: Seen, node: Attempt, move: int, slowly: bool, log: Log
) -> int:
    """Press the node's `keys` as soon as the hands can, and hold them until they have acted."""
    keys, beats = wide(node.keys), wide(limits.tap_beats)
    piece, turn, x, locks = wide(s.piece), wide(s.turn), wide(s.x), wide(s.locks)
    lower = s.y + max(seen.open_row + 1 - top_row(s, r), 1)
    node.kept = kept = keys & s.buttons & (r.soft_button | (SHIFTS if limits.das else 0))
    node.spent |= keys & SHIFTS if limits.das else 0
    node.moves += keys != s.buttons or keys != kept
    fresh, rest, pressing = keys & ~kept, LONG_REST if slowly else 0, False
    left = LONGEST_WAIT if move >= HARD_DROP or kept else LONG_TAP_FRAMES if slowly else TAP_FRAMES
    while left and not s.over:
        if not pressing:
            waiting = rest > 0 or (fresh & s.buttons) != 0
            waiting |= (fresh & DIRECTIONS) != 0 and node.pad_wait > 0
            waiting |= (fresh & ~DIRECTIONS) != 0 and node.face_wait > 0
            rest, pressing = rest - 1, not waiting
            node.pressed = node.frame + waiting
        now = keys if pressing else kept
        pressed = now & ~wide(s.buttons)
        node.pad_wait = waited(wide(node.pad_wait), pressed & DIRECTIONS, beats)
        node.face_wait = waited(wide(node.face_wait), pressed & ~DIRECTIONS, beats)
        try_frame(s, r, now, log)
        node.frame, left = node.frame + 1, left - pressing
        if s.locks != locks:
            return LANDED
        if move == HOLD:
            acted = pressing and s.active != 0 and s.piece != piece
            left = min(left, 4 * LONG_TAP_FRAMES)
        elif move >= HARD_DROP:
            acted = move != HARD_DROP and s.y >= lower
        else:
            acted = s.x != x or s.turn != turn
        if acted:
            return MOVED if s.active and not s.over and top_row(s, r) >= 0 else NOTHING
    return NOTHING


@inner
def write_route(nodes: Records, seen: Seen, last: int, route: Route) -> None:
    count = 0
    while last > 0:
        seen.trail[at(count)], count, last = last, count + 1, wide(nodes[last].parent)
    for step in range(count - 1, -1, -1):
        node = nodes[seen.trail[at(step)]]
        change_keys(route, wide(nodes[node.parent].frame), wide(node.kept))
        if node.pressed < node.frame:
            change_keys(route, wide(node.pressed), wide(node.keys))


@inner
def explore(
    work: Records,
    work_words: Any,
    nodes: Records,
    seen: Seen,
    r: Rules,
    limits: Limits,
    listing: Listing,
    spot: int,
    route: Route,
    log: Log,
) -> None:
    """List the placements of `work[0]`. If one is `spot`, stop there and write its route."""
    s, first = work[0], nodes[0]
    listing.method, listing.count, route.count, locks = STEPPED, 0, 0, wide(s.locks)
    first.parent, first.moves, first.pad_wait, first.face_wait = -1, 0, 0, 0
    first.spent = s.buttons & SHIFTS if limits.das else 0
    first.frame = await_control(s, r, limits, route, log)
    if s.locks != locks:
        add_spot(listing, landed_spot(s, r))
    if s.locks != locks or s.over or not s.active or top_row(s, r) < 0:
        return
    for index in range(len(seen.columns)):
        seen.columns[index] = 0
    seen.open_row = max(stack_top(s, r) - PIECE_ROWS - KICK_ROWS, 0)
    layer = layer_of(limits, wide(first.spent), wide(s.buttons))
    is_new(s, r, seen, layer, wide(s.turn), wide(s.x), wide(s.y), True)
    most_moves, count, parent = (MAX_CHANGES - route.count) // 2, 1, 0
    while parent < count:
        before = nodes[parent]
        for move in range(HOLD + 1 if before.moves < most_moves else 0):
            keys = keys_to_try(work[parent], r, limits, seen, before, move)
            if keys < 0 or count == MAX_NODES:
                continue
            s, node, outcome = work[count], nodes[count], NOTHING
            for attempt in range(2 if move < HARD_DROP else 1):
                if outcome == NOTHING:
                    copy_words(work_words, parent, work_words, count)
                    nodes[count] = nodes[parent]
                    node.parent, node.keys = parent, keys
                    outcome = make_move(s, r, limits, seen, node, move, attempt > 0, log)
            if outcome == MOVED:
                layer = layer_of(limits, wide(node.spent), wide(s.buttons))
                count += is_new(s, r, seen, layer, wide(s.turn), wide(s.x), wide(s.y), True)
            elif outcome == LANDED:
                landing = landed_spot(s, r)
                pose, top, left = unpack_spot(landing)
                if mark(seen, LISTED, pose, top, left, True):
                    add_spot(listing, landing)
                if landing == spot:
                    write_route(nodes, seen, count, route)
                    return
        parent += 1


@kernel
def find_by_stepping(
    states: Records,
    words: Any,
    rules: Records,
    limits: Records,
    listings: Records,
    spots: Any,
    routes: Records,
    work: Records,
    work_words: Any,
    logs: Records,
    nodes: Records,
    seen: Records,
) -> None:
    """Like `exact.find_exactly`, for the games that are UNFINISHED."""
    for game in range(len(states)):
        listing, route = listings[game], routes[game if len(spots) else 0]
        spot = wide(spots[game]) if len(spots) else NO_SPOT
        if listing.method == UNFINISHED:
            listing.method, listing.count, route.count = STEPPED, 0, 0
            if not (states[game].over or states[game].in_menus or (len(spots) and spot == NO_SPOT)):
                copy_words(words, game, work_words, 0)
                explore(
                    work,
                    work_words,
                    nodes,
                    seen[0],
                    rules[0],
                    limits[0],
                    listing,
                    spot,
                    route,
                    logs[0],
                )
