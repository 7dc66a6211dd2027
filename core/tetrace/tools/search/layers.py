"""One layer of the beam: one more piece for every node.

A game chooses a piece as the one before it enters, so the delay that picks a piece comes two
placements before the piece's own. A node therefore leaves its last delay open. It holds a *base*,
the game just before a piece enters, and the route for that piece. Each of its children is a delay,
and a placement of the piece which that delay deals. So the beam holds different boards, and spends
no room on the same board with different pieces to come.
"""

from typing import Any

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES
from tetrace.engine.run.loops import copy_words
from tetrace.tools.search.children import (
    CHILDREN,
    MAX_DELAYS,
    NO_PLACEMENT,
    NOW,
    TIMING_BITS,
    WORST,
    offer_placements,
)
from tetrace.tools.search.course import (
    ENTER,
    LAND,
    MAX_WAIT,
    arrived,
    gain,
    handling_of,
    play,
    stage_of,
)
from tetrace.tools.search.evaluator import FRAME, correction, feature_cells, rows_worth, shape_cost
from tetrace.tools.search.pathfinding import find_route

ALL_PIECES = (1 << len(PIECES)) - 1


@kernel
def grow(
    bases: Records,
    base_words: Any,
    routes: Records,
    nodes: Records,
    old_bases: Records,
    old_words: Any,
    old_routes: Records,
    old_nodes: Records,
    work: Records,
    work_words: Any,
    workspaces: Records,
    trial_routes: Records,
    logs: Records,
    rules: Records,
    courses: Records,
    delays: Records,
    shapes: Records,
    handlings: Records,
    evaluators: Records,
    weights: Any,
    give_up: int,
) -> None:
    """Work out each node's base and route from its `parent`, `delay` and `placement`, and find
    its best children.

    A node is left without children if it has no route, or the route ends after frame `give_up`.
    """
    r, c, log, no_buttons, s = rules[0], courses[0], logs[0], delays[0], work[NOW]
    workspace = workspaces[0]
    for index in range(len(nodes)):
        node, route, base = nodes[index], routes[index], bases[index]
        parent, placed = old_nodes[node.parent], node.placement != NO_PLACEMENT
        node.count = node.finish = route.length = 0
        node.estimate = node.outlook = WORST

        # From the parent's base to this one, which is `lead` frames before the next piece enters.
        copy_words(old_words, node.parent, work_words, NOW)
        play(s, r, c, log, delays[node.delay], ENTER, MAX_WAIT)
        if parent.placement != NO_PLACEMENT:
            play(s, r, c, log, old_routes[node.parent], LAND, MAX_WAIT)
        copy_words(work_words, NOW, base_words, index)
        idle = play(s, r, c, log, no_buttons, ENTER, MAX_WAIT) - c.lead
        play(base, r, c, log, no_buttons, ENTER, max(idle, 0))
        node.earned = parent.earned + gain(c, old_bases[node.parent], base)
        h = handlings[handling_of(s, c)]
        if placed and not find_route(s, r, shapes[0], h, workspace, wide(node.placement), route):
            continue
        if s.frame + route.length >= give_up:
            continue

        undelayed_frame = 0
        dealt = 0  # a bit for each piece that a shorter delay has brought
        for delay in range(1 if base.active else c.delays):
            if delay and delay >= evaluators[node.evaluator].delays:
                break
            copy_words(base_words, index, work_words, NOW)
            play(s, r, c, log, delays[delay], ENTER, MAX_WAIT)
            if (dealt >> s.next) & 1:
                continue
            dealt |= 1 << s.next
            if placed:
                play(s, r, c, log, route, LAND, MAX_WAIT)
                play(s, r, c, log, no_buttons, ENTER, MAX_WAIT)
            if arrived(s, c) and not s.ran_out:
                node.finish = s.frame
            if node.finish or s.over or s.ran_out or not s.active:
                break
            worth = node.earned + gain(c, base, s) - s.frame * FRAME
            if delay == 0:
                undelayed_frame = s.frame
                node.evaluator = c.evaluator[stage_of(s, c)]
                e = evaluators[node.evaluator]
                node.cells = feature_cells(e, s.rows)
                board = rows_worth(e, s.rows, 0, wide(e.floor)) - shape_cost(e, s.rows)
                node.estimate = worth + board + correction(e, weights, node.cells)
            node.delay_cost = (s.frame - undelayed_frame) * FRAME
            h = handlings[handling_of(s, c)]
            offer_placements(
                work,
                work_words,
                r,
                c,
                evaluators,
                weights,
                shapes[0],
                h,
                log,
                workspace,
                trial_routes[0],
                no_buttons,
                node,
                worth,
                delay,
            )
            if dealt == ALL_PIECES:
                break


@inner
def insert_key(keys: Any, key: int) -> bool:
    """Put a key in a hash table. Returns whether it is new."""
    key |= 1 << 62  # 0 is an empty slot
    slot = key % len(keys)
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) % len(keys)
    new = keys[slot] == 0
    keys[slot] = key
    return bool(new)


@kernel
def choose(
    bases: Records, nodes: Records, order: Any, keys: Any, chosen: Records, elite: int
) -> int:
    """Fill `chosen` with the best children. Returns how many there are.

    A board is taken once, but among the first `elite` it may come again with another frame or
    other pieces. `order` has node * CHILDREN + child, best first. `keys` is an empty hash table.
    """
    count = 0
    for child in order:
        node = nodes[child // CHILDREN]
        key = node.key[child % CHILDREN]
        if insert_key(keys, key >> TIMING_BITS) | (count < elite and insert_key(keys, key)):
            choice = node.choice[child % CHILDREN]
            chosen[count].parent = child // CHILDREN
            chosen[count].placement, chosen[count].delay = choice // MAX_DELAYS, choice % MAX_DELAYS
            count += 1
            if count == len(chosen):
                break
    return count
