"""The quickest way to where each of many pieces landed.

`placements` tries every way to every place, which would take minutes for a run. Here the place is
known, and the run has shown a way there. So only moves towards it are tried, and of the states
that look alike only the lowest are kept. All the pieces are searched together, a frame at a time.
What is found has been played, so a loss is never overstated.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, clone
from tetrace.engine.contract.common import TURNS
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.run.trials import REACHED
from tetrace.runtime.batch_finder import picked
from tetrace.runtime.stepper import Stepper
from tetrace.runtime.trials import Trials

Numbers = NDArray[np.int64]

_ALIKE = 3  # states that are kept for one orientation, column and set of buttons


class Falls(NamedTuple):
    """Some pieces as a run played them: an array each."""

    starts: Records  # the state before the first frame of the fall
    ends: Records  # and after the last
    frames: Numbers
    leftmost: Numbers  # of the piece's `x` on the way
    rightmost: Numbers


def _place(r: Any, states: Records, prefix: str = "") -> Numbers:
    """Each piece's shape, column and row. Orientations that cover the same cells are equal."""
    pose = states[f"{prefix}piece"] * TURNS + states[f"{prefix}turn"]
    shapes = np.unique(r.masks, return_inverse=True)[1]
    x, y = states[f"{prefix}x"] - r.min_x[pose], states[f"{prefix}y"] - r.min_y[pose]
    return np.stack([shapes[pose], x, y]).astype(np.int64)


def _choices(r: Any) -> NDArray[np.uint8]:
    moves = (0, LEFT, RIGHT), (0, r.turn_up, r.turn_down), (0, r.soft_button, r.hard_button)
    return np.unique([a | b | c for a, b, c in itertools.product(*moves)]).astype(np.uint8)


def _useful(r: Any, states: Records, falls: Falls, owners: Numbers, goals: Numbers) -> Numbers:
    """The buttons to try in each state: towards the goal, or as far past it as the run went."""
    x, first, last = states["x"], falls.starts["x"][owners], falls.ends["landed_x"][owners]
    left, right = falls.leftmost[owners], falls.rightmost[owners]
    roundabout = (left < np.minimum(first, last)) | (right > np.maximum(first, last))
    turned = _place(r, states)[0] != goals[0, owners]
    keys = LEFT * (x > np.where(roundabout, left, last))
    keys |= RIGHT * (x < np.where(roundabout, right, last))
    keys |= turned * int(r.turn_up | r.turn_down) | int(r.soft_button | r.hard_button)
    return np.where(states["active"], keys, 0xFF)


def _lowest(kinds: Numbers, *ranks: Numbers) -> Numbers:
    """The indices of the `_ALIKE` states of each kind that rank first, and differ in rank."""
    table = np.stack([*reversed(ranks), kinds])
    order = np.lexsort(table)
    order = order[np.diff(table[:, order], prepend=-1).any(axis=0)]
    return order[np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order]) < _ALIKE]


def quickest(game: Stepper, falls: Falls) -> Numbers:
    """The fewest frames found for each fall; never more than it took."""
    r, states, best = game.rules[0], clone(falls.starts), falls.frames.copy()
    states["locks"] = 0
    trials, choices = Trials(game.at(states[:1]), threads=1), _choices(r)
    goals = _place(r, falls.ends, "landed_")
    owners = np.arange(len(states))
    # Timers differ from game to game, but mostly follow from these two frames.
    reached_row = changed_keys = np.zeros(len(states), np.int64)
    for frame in itertools.count(1):
        useful = _useful(r, states, falls, owners, goals)
        parents, picks = np.nonzero((choices & ~useful[:, None]) == 0)
        keys, rows, owners = choices[picks], states["y"][parents], owners[parents]
        changed_keys = np.where(keys == states["buttons"][parents], changed_keys[parents], frame)
        outcomes, states = trials.play(states, parents, keys[:, None], frames=1, locks=1, keep=True)
        there = (_place(r, states, "landed_") == goals[:, owners]).all(axis=0)
        best[owners[there & (outcomes["status"] == REACHED)]] = frame

        going = np.flatnonzero((outcomes["status"] < REACHED) & (frame + 1 < best[owners]))
        if not len(going):
            break
        reached_row = np.where(states["y"] == rows, reached_row[parents], frame)
        kinds = (((owners * TURNS + states["turn"]) << 8) + states["x"]) * len(choices) + picks
        ranks = -states["y"], reached_row, changed_keys
        kept = going[_lowest(kinds[going], *(each[going] for each in ranks))]
        states, owners = picked(states, kept), owners[kept]
        reached_row, changed_keys = reached_row[kept], changed_keys[kept]
    return best
