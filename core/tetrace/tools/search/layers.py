"""One layer of the beam: one more piece for every node.

A piece is chosen as the one before it enters, so the delay that picks it comes two placements
before its own. A node therefore leaves its last delay open. It is a *base*, the game just before a
piece enters, and the move for that piece. Each of its children is a delay, and a place for the
piece which that delay deals. So the beam holds boards, and spends no room on pieces still to come.
"""

from typing import Any

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES
from tetrace.engine.run.loops import copy_words
from tetrace.tools.search.children import CHILDREN, DELAYS, LUCK_BITS, NOW, WORST, offer_placements
from tetrace.tools.search.course import (
    ENTER,
    LAND,
    PATIENCE,
    arrived,
    gain,
    handling_of,
    play,
    stage_of,
)
from tetrace.tools.search.judging import FRAME, correction, picture, rows_worth, shape_cost
from tetrace.tools.search.steering import steer


@kernel
def grow(
    bases: Records,
    base_words: Any,
    moves: Records,
    nodes: Records,
    old_bases: Records,
    old_words: Any,
    old_moves: Records,
    old_nodes: Records,
    work: Records,
    work_words: Any,
    charts: Records,
    spares: Records,
    logs: Records,
    rules: Records,
    courses: Records,
    delays: Records,
    shapes: Records,
    handlings: Records,
    judges: Records,
    lessons: Any,
    give_up: int,
) -> None:
    """Make nodes real, from their `parent`, `delay` and `spot`, and find their best children.

    A node is left without children if its move fails, or ends after frame `give_up`.
    """
    r, c, log, no_move, s = rules[0], courses[0], logs[0], delays[0], work[NOW]
    for index in range(len(nodes)):
        node, move, base = nodes[index], moves[index], bases[index]
        parent = old_nodes[node.parent]
        node.count = node.finish = move.length = 0
        node.guessed = node.outlook = WORST

        # From the parent's base to this one, which is `lead` frames before the next piece enters.
        copy_words(old_words, node.parent, work_words, NOW)
        play(s, r, c, log, delays[node.delay], ENTER, PATIENCE)
        if parent.spot >= 0:
            play(s, r, c, log, old_moves[node.parent], LAND, PATIENCE)
        copy_words(work_words, NOW, base_words, index)
        idle = play(s, r, c, log, no_move, ENTER, PATIENCE) - c.lead
        play(base, r, c, log, no_move, ENTER, max(idle, 0))
        node.earned = parent.earned + gain(c, old_bases[node.parent], base)
        h = handlings[handling_of(s, c)]
        if node.spot >= 0 and not steer(s, r, shapes[0], h, charts[0], wide(node.spot), move):
            continue
        if s.frame + move.length >= give_up:
            continue

        prompt = 0
        dealt = 0  # a bit for each piece that a shorter delay has brought
        for delay in range(1 if base.active else c.delays):
            if delay and delay >= judges[node.judge].delays:
                break
            copy_words(base_words, index, work_words, NOW)
            play(s, r, c, log, delays[delay], ENTER, PATIENCE)
            if dealt >> s.next & 1:
                continue
            dealt |= 1 << s.next
            if node.spot >= 0:
                play(s, r, c, log, move, LAND, PATIENCE)
                play(s, r, c, log, no_move, ENTER, PATIENCE)
            if arrived(s, c) and not s.ran_out:
                node.finish = s.frame
            if node.finish or s.over or s.ran_out or not s.active:
                break
            worth = node.earned + gain(c, base, s) - s.frame * FRAME
            if delay == 0:
                prompt = s.frame
                node.judge = c.judge[stage_of(s, c)]
                j = judges[node.judge]
                node.cells = picture(j, s.rows)
                node.guessed = (
                    worth + rows_worth(j, s.rows, 0, wide(j.floor)) - shape_cost(j, s.rows)
                )
                node.guessed += correction(j, lessons, node.cells)
            node.lateness = (s.frame - prompt) * FRAME
            h = handlings[handling_of(s, c)]
            offer_placements(
                work,
                work_words,
                r,
                c,
                judges,
                lessons,
                shapes[0],
                h,
                log,
                charts[0],
                spares[0],
                no_move,
                node,
                worth,
                delay,
            )
            if dealt == (1 << len(PIECES)) - 1:
                break


@inner
def is_new(keys: Any, key: int) -> bool:
    """Whether a hash table lacked this key, which it now has."""
    key |= 1 << 62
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

    A board is taken once, but among the first `elite` it may come again with other luck.
    `order` has node * CHILDREN + child, best first. `keys` is an empty hash table.
    """
    count = 0
    for child in order:
        node = nodes[child // CHILDREN]
        key = node.key[child % CHILDREN]
        if is_new(keys, key >> LUCK_BITS) | (count < elite and is_new(keys, key)):
            choice = node.choice[child % CHILDREN]
            chosen[count].parent = child // CHILDREN
            chosen[count].spot, chosen[count].delay = choice // DELAYS, choice % DELAYS
            count += 1
            if count == len(chosen):
                break
    return count
