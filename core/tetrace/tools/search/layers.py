"""One layer of the beam: one more piece for every node.

A game chooses a piece as an earlier one enters: the one before it on the NES, and the one before
that on the Game Boy. So the delay that picks a piece comes well before the piece's own placement.
A node therefore leaves its last delay open. It holds a *base*, the game just before a piece enters,
and *pending* routes for that piece and any others that are already chosen. Each of its children is
a delay, and a placement of the piece which that delay deals. So the beam holds different boards,
and spends no room on the same board with different pieces to come.
"""

from typing import Any

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES, Rules
from tetrace.engine.finder.quickest import Keystrokes, find_quickest
from tetrace.engine.run.loops import copy_words
from tetrace.tools.search.children import NO_PLACEMENT, NOW, TRIAL, WORST, assess, offer_placements
from tetrace.tools.search.course import (
    END,
    ENTER,
    LAND,
    LFSR_VALUES,
    MAX_WAIT,
    arrived,
    gain,
    handling_of,
    play,
)
from tetrace.tools.search.evaluator import FRAME

SHORT_DELAYS = 5  # are tried even if they deal the same piece as a shorter one
IDLE_ROWS = 8  # so near to a goal of lines, pieces that fall by themselves may clear the rest
ALL_PIECES = (1 << len(PIECES)) - 1
PIECE_MASK = 7  # the bits of a piece's number


@inner
def copy_route(source: Keystrokes, target: Keystrokes) -> None:
    target.length = source.length
    for frame in range(source.length):
        target.keys[frame] = source.keys[frame]


@inner
def steering_frames(r: Rules, route: Keystrokes) -> int:
    """How many frames of a route do more than drop the piece."""
    frames = 0
    for frame in range(route.length):
        frames += (route.keys[frame] & ~r.soft_button) != 0
    return frames


@kernel
def grow(
    bases: Records,
    base_words: Any,
    routes: Any,
    nodes: Records,
    old_bases: Records,
    old_words: Any,
    old_routes: Any,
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
    """Work out each node's base and routes from its `parent`, `delay` and `placement`, and find
    its best children.

    `routes` are by node and pending piece. A node is left without children if its placement has no
    route, or the clock cannot stop before frame `give_up`.
    """
    r, c, log, no_buttons, s = rules[0], courses[0], logs[0], delays[0], work[NOW]
    workspace = workspaces[0]
    for index in range(len(nodes)):
        node, base = nodes[index], bases[index]
        parent = old_nodes[node.parent]
        node.count = node.finish = node.pending = 0
        node.estimate = node.outlook = WORST

        # The base moves on by a piece, unless the search has only just begun. It stands `lead`
        # frames before the next piece enters.
        copy_words(old_words, node.parent, work_words, NOW)
        play(s, r, c, log, delays[node.delay], ENTER, MAX_WAIT)
        settled = 1 if parent.pending == c.pieces_ahead else 0
        if settled:
            play(s, r, c, log, old_routes[node.parent, 0], LAND, MAX_WAIT)
        copy_words(work_words, NOW, base_words, index)
        idle = play(s, r, c, log, no_buttons, ENTER, MAX_WAIT) - c.lead
        play(base, r, c, log, no_buttons, ENTER, max(idle, 0))
        node.earned = parent.earned + gain(c, old_bases[node.parent], base)

        for number in range(settled, parent.pending):
            route = routes[index, node.pending]
            copy_route(old_routes[node.parent, number], route)
            node.pending += 1
            play(s, r, c, log, route, LAND, MAX_WAIT)
            play(s, r, c, log, no_buttons, ENTER, MAX_WAIT)
        if node.placement != NO_PLACEMENT:
            route, h = routes[index, node.pending], handlings[handling_of(s, c)]
            node.pending += 1
            if not s.active or not find_quickest(
                s, r, shapes[0], h, workspace, wide(node.placement), route
            ):
                continue
            if s.frame + (0 if c.by_input else route.length) >= give_up:
                continue

        undelayed_frame = 0
        # A bit for each piece that a shorter delay has brought; and for the same with an odd or an
        # even count of extra steps, since a piece that is drawn on a second try takes one more.
        dealt = ways = 0
        for delay in range(1 if base.active else c.delays):
            if delay and delay >= evaluators[node.evaluator].delays:
                break
            copy_words(base_words, index, work_words, NOW)
            play(s, r, c, log, delays[delay], ENTER, MAX_WAIT)
            chosen = (work_words[NOW, c.chosen_word] >> c.chosen_shift) & PIECE_MASK
            lfsr = (work_words[NOW, c.lfsr_word] >> c.lfsr_shift) & (LFSR_VALUES - 1)
            node.extra_steps, node.again = c.lfsr_steps[at(lfsr)] - s.frame, (dealt >> chosen) & 1
            way = 2 * chosen + (node.extra_steps & 1)
            if (ways >> way) & 1 or (node.again and delay >= SHORT_DELAYS):
                continue
            dealt, ways = dealt | 1 << chosen, ways | 1 << way
            steered = landed = s.frame
            for number in range(node.pending):
                route = routes[index, number]
                steered = s.frame + steering_frames(r, route)
                play(s, r, c, log, route, LAND, MAX_WAIT)
                landed = s.frame
                play(s, r, c, log, no_buttons, ENTER, MAX_WAIT)
            if delay == 0 and arrived(s, c) and not s.ran_out:
                node.finish = steered if c.by_input else s.frame
            if arrived(s, c) or s.over or s.ran_out or not s.active:
                break
            worth = node.earned + gain(c, base, s) - s.frame * FRAME
            if delay == 0:
                undelayed_frame = s.frame
                assess(node, c, evaluators, weights, s, worth)
                if c.by_input and c.rows_cleared - s.rows_cleared <= IDLE_ROWS:
                    copy_words(work_words, NOW, work_words, TRIAL)
                    play(work[TRIAL], r, c, log, no_buttons, END, MAX_WAIT)
                    if arrived(work[TRIAL], c) and not work[TRIAL].ran_out:
                        node.finish = max(landed, 1)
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
