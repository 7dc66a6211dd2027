"""A beam whose moves are those of the placement finder.

They keep to a player's limits, and never pause or hold opposite directions. They include kicks and
hold, so this beam also plays the games whose pieces a `Handling` cannot describe. A node's base is
its game as a piece enters, and its `placement` is a spot.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tetrace.engine.compile.jit import at, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.finder.features import FEATURES, ROWS_CLEARED, lock_and_clear
from tetrace.engine.finder.handling import ROWS
from tetrace.engine.finder.spots import stack_top, unpack_spot
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.run.loops import copy_words
from tetrace.runtime.batch_finder import Finder, picked
from tetrace.tools.search.beam import Beam, Layer
from tetrace.tools.search.children import MAX_DELAYS, WINNING, WORST, assess, offer
from tetrace.tools.search.course import LEVELS, POINT_BITS, TETRIS, arrived, gain, stage_of
from tetrace.tools.search.evaluator import FRAME, rows_worth

USUAL_FRAMES = 40  # for a piece, in the games on which the evaluators were tuned
SOFT_DROP_FRAMES = 2  # a row: a guess, since a chosen placement is then played


@kernel
def offer_listed(
    bases: Records,
    base_words: Any,
    nodes: Records,
    old_bases: Records,
    old_nodes: Records,
    listings: Records,
    work: Records,
    work_words: Any,
    features: Any,
    rules: Records,
    courses: Records,
    clear_worth: Any,
    frame_worth: int,
    evaluators: Records,
    weights: Any,
    give_up: int,
) -> None:
    """Find each node's best children among its listed placements, none of which is played."""
    r, c, trial = rules[0], courses[0], work[0]
    for index in range(len(nodes)):
        node, s, listing = nodes[index], bases[index], listings[index]
        node.count = node.finish = node.delay_cost = node.again = 0
        node.extra_steps = -s.frame
        node.estimate = node.outlook = WORST
        node.earned = old_nodes[node.parent].earned + gain(c, old_bases[node.parent], s)
        if arrived(s, c) and not s.ran_out:
            node.finish = old_bases[node.parent].frame + 1 if c.by_input else s.frame
        if arrived(s, c) or s.over or s.ran_out or s.frame >= give_up:
            continue
        worth, top = node.earned - s.frame * frame_worth, stack_top(s, r)
        assess(node, c, evaluators, weights, s, worth)
        copy_words(base_words, index, work_words, 0)
        for number in range(listing.count):
            spot = wide(listing.spots[number])
            for row in range(len(trial.rows)):
                trial.rows[row] = 0
            lock_and_clear(s, r, spot, top, trial.rows, features)
            cleared = min(int(features[ROWS_CLEARED]), TETRIS)
            if 0 < cleared < evaluators[node.evaluator].fewest_rows:
                continue
            trial.rows_cleared = s.rows_cleared + cleared
            y = max(min(unpack_spot(spot)[1] - r.hidden_rows, ROWS - 1), 0)
            frames = c.entry_frames[at(y)] + (0 if r.hard_button else SOFT_DROP_FRAMES * y)
            e = evaluators[stage_of(trial, c)]
            total = worth + gain(c, s, trial) + clear_worth[cleared] - frames * frame_worth
            total += WINNING if arrived(trial, c) else rows_worth(e, trial.rows, 0, wide(e.floor))
            offer(node, c, e, weights, trial, total, spot * MAX_DELAYS)


class LimitedBeam(Beam):
    """`clears` has the points of a clear of 1 to 4 rows, and the frames until the next piece."""

    def __init__(self, finder: Finder, clears: Sequence[tuple[int, int]], *plan: Any) -> None:
        super().__init__(*plan)
        self._finder, c, first = finder, self.courses[0], self.starts[0].states
        # Where pieces are slow, time must count for less, or a short fall would outweigh any hole.
        listing = finder.listings(first)[0]
        placed = picked(first, np.zeros(listing.count, np.int64))
        finder.place(placed, listing.spots[: listing.count])
        slowest = int(placed["frame"].max(initial=0) - first["frame"][0])
        self._frame_worth = max(FRAME * USUAL_FRAMES // max(slowest, USUAL_FRAMES), 1)
        point_worth = int(c.point_worth[min(first["level"][0], LEVELS - 1)])
        self._clear_worth = np.zeros(TETRIS + 1, np.int64)
        for rows, (points, frames) in enumerate(clears, 1):
            longer = (frames - int(c.entry_frames[-1])) * self._frame_worth
            self._clear_worth[rows] = (points * point_worth >> POINT_BITS) - longer

    def _grow(self, new: Layer, old: Layer, give_up: int) -> None:
        words = as_int64(new.bases)
        words[:] = as_int64(old.bases)[new.nodes["parent"]]
        states = words.reshape(-1).view(self.stepper.states.dtype)
        self._finder.place(states, new.nodes["placement"].astype(np.int16))
        work = np.zeros(1, states.dtype)
        arguments: tuple[Any, ...] = (
            *(states, words, new.nodes, as_int64(old.bases).reshape(-1).view(states.dtype)),
            *(old.nodes, self._finder.listings(states), work, as_int64(work)),
            *(np.zeros(len(FEATURES)), self.rules, self.courses, self._clear_worth),
            *(self._frame_worth, self.evaluators, self.weights, give_up),
        )
        offer_listed(*arguments)

    def _buttons(self, lineage: Sequence[Any], to_goal: bool = True) -> Buttons:
        start = self.starts[lineage[0][0]]
        states = clone(start.states)
        pieces = [self._finder.buttons(states, spot, to_next=True) for _, _, spot in lineage[1:]]
        buttons = np.concatenate([start.buttons[:0], *pieces])
        cut = self.goal.cut(self.stepper, start.states, buttons) if to_goal else None
        return np.concatenate([start.buttons, buttons if cut is None else cut])
