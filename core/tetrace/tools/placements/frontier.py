"""The breadth-first search over frames that finds where a piece can land.

It is exact until it has tried EXACT_BRANCHES. From then on it is thinned: states in which the
piece has the same place and buttons count as one. What it finds still replays, but it may miss a
placement, or a faster way to one.
"""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, clone, dtype_of
from tetrace.engine.contract.common import TURNS
from tetrace.engine.contract.scene import Cell
from tetrace.engine.contract.traits import Movement
from tetrace.engine.finder.limits import SHIFTS
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import LEFT, RIGHT, START
from tetrace.engine.run.trials import IN_PLAY, REACHED, unpack_spot
from tetrace.runtime.batch_finder import Hands
from tetrace.runtime.stepper import LONGEST_WAIT, Stepper
from tetrace.runtime.trials import Trials
from tetrace.tools.placements import explore

EXACT_BRANCHES = 12_000_000  # each is one frame from one state
MOST_BRANCHES = 40_000_000
_LAYER_BYTES, _LAYER_BRANCHES = 1 << 26, 1 << 20
_SLOTS = 1 << 22  # of the table of states, in which a branch takes two at most
_NEVER_MATTER = ("frame", "buttons", "score", "banked", "capped")
_LONGEST_TIMER_LIST = 4  # longer arrays are boards, bags and counts, which wait for the lock

Cells = tuple[Cell, ...]


class Limits(NamedTuple):
    """What the player may do. See `tetrace.placements`."""

    hands: Hands = Hands()
    opposites: bool = False
    pauses: bool = False


@dataclass
class Reachable:
    """Where the piece can land, and how sure that is.

    Attributes:
        landings: For the cells of each placement, its spot and the buttons.
        first: An array of one state with the piece in play, if it ever was.
        exact_frames: Every way of up to so many frames was tried; None if every way was.
        complete: No placement can be missing.
    """

    landings: dict[Cells, tuple[int, bytes]] = field(default_factory=dict)
    first: Records | None = None
    exact_frames: int | None = None
    complete: bool = False


def _masks(dtype: np.dtype[np.void], movement: Movement) -> NDArray[np.int64]:
    """The words of a state that tell it from another, with their bits for each fingerprint."""
    bits = np.zeros(2, dtype)
    for name in dtype.names or ():
        small = bits[name][0].size <= _LONGEST_TIMER_LIST
        if small and name not in (*_NEVER_MATTER, *movement.ignored):
            bits[name][int(name in movement.das_fields)] = -1
    main, das = bits.view(np.int64).reshape(2, -1)
    used = np.flatnonzero(main | das)
    return np.stack([used, main[used], das[used]], axis=1).astype(np.int64)


def _set_up(
    stepper: Stepper, movement: Movement, limits: Limits
) -> tuple[Records, NDArray[np.int64]]:
    """The search's record, and the buttons that it tries on each frame."""
    r = stepper.rules[0]
    turns, hard = int(r.turn_up | r.turn_down), int(r.hard_button)
    searches = np.zeros(1, dtype_of(explore.Search))
    search = searches[0]
    search.tap_beats = limits.hands.tap_beats(stepper.variant.frame_rate)
    search.drops = hard | r.soft_button
    search.single_use = SHIFTS if limits.hands.das else 0
    search.tapped = START | hard | (0 if movement.turns_held else turns)
    if movement.taps_suffice and not (search.tap_beats or limits.hands.das or limits.opposites):
        search.tapped_in_play = SHIFTS
    choices = {
        shift | turn | drop | pause
        for shift, turn, drop, pause in itertools.product(
            (0, LEFT, RIGHT, SHIFTS if limits.opposites else 0),
            (0, int(r.turn_up), int(r.turn_down), turns if movement.turns_held else 0),
            (0, int(r.soft_button), hard),
            (0, START if limits.pauses else 0),
        )
        if movement.diagonals or not (shift and drop)
    }
    return searches, np.array(sorted(choices), np.int64)


def _resting_places(stepper: Stepper, first: Records) -> set[Cells] | None:
    """Wherever the piece could rest, reachable or not. None if it overlaps the stack."""
    s, r = first[0], stepper.rules[0]
    if not board.fits(s, r, int(s.turn), int(s.x), int(s.y)):
        return None
    places = set()
    for turn in range(TURNS):
        pose = s.piece * TURNS + turn
        for x in range(r.min_x[pose], r.max_x[pose] + 1):
            supported = True
            for y in range(r.max_y[pose], r.min_y[pose] - 1, -1):
                fits = board.fits(s, r, turn, x, y)
                if fits and supported:
                    places.add(board.cells_of(r, s.piece, turn, x, y))
                supported = not fits
    return places


def _buttons(ancestry: list[tuple[NDArray[np.int32], NDArray[np.uint8]]], last: np.record) -> bytes:
    frames, index = [last.keys], last.parent
    for parents, keys in reversed(ancestry[1:]):
        frames.append(keys[index])
        index = parents[index]
    return bytes(map(int, reversed(frames)))


def find(
    stepper: Stepper, limits: Limits, trials: Trials, wanted: set[Cells] | None = None
) -> Reachable:
    """Search from the game's position until every place is reached, or nothing new is.

    With `wanted`, it stops as soon as it has those, and `complete` speaks only of them.
    """
    r = stepper.rules[0]
    movement = stepper.machine.traits.movement(r)
    if limits.pauses and (limits.hands.das or limits.hands.tap_rate):
        # A direction that is pressed during a pause finds DAS charged as it was left.
        movement = movement._replace(das_fields=())
    masks = _masks(stepper.states.dtype, movement)
    searches, choices = _set_up(stepper, movement, limits)
    search, locks = searches[0], stepper.get("locks") + 1
    seen = np.zeros((_SLOTS, 2), np.int64)
    kept = np.empty(_LAYER_BYTES // stepper.states.itemsize, np.int64)
    buffers = np.zeros((2, _LAYER_BRANCHES), dtype_of(explore.Branch))

    states, branches = stepper.states, buffers[1, :1]  # the position is a branch of no frames
    root, held = branches[0], stepper.get("buttons")
    root.keys, root.reacting, root.spent = held, limits.hands.reaction, held & search.single_use
    found, places, spots = Reachable(), wanted, set()
    ancestry: list[tuple[NDArray[np.int32], NDArray[np.uint8]]] = []
    tried = 0
    for layer in range(LONGEST_WAIT + 1):
        search.layer = layer
        parents, keys = branches["parent"], branches["keys"].astype(np.uint8)[:, None]
        step = min(layer, 1)
        outcomes, _ = trials.play(states, parents, keys, frames=step, locks=locks, masks=masks)
        order = np.argsort(branches["cost"], kind="stable")

        landed = np.flatnonzero(outcomes["status"] == REACHED)
        landed = landed[np.argsort(branches["cost"][landed], kind="stable")]
        for index in landed[np.sort(np.unique(outcomes["spot"][landed], return_index=True)[1])]:
            if (spot := int(outcomes["spot"][index])) not in spots:
                spots.add(spot)
                cells = board.cells_of(r, *unpack_spot(spot))
                found.landings.setdefault(cells, (spot, _buttons(ancestry, branches[index])))
        if places is not None and places <= found.landings.keys():
            found.complete = True
            return found

        tried += len(branches)
        if tried > EXACT_BRANCHES or search.entries > _SLOTS // 4 or search.crowded:
            search.thinned = 1
        if tried > MOST_BRANCHES or search.entries + 2 * len(branches) >= _SLOTS:
            break
        following = buffers[layer % 2]
        with np.errstate(over="ignore"):
            count, filled = explore.admit(
                states, searches, branches, outcomes, order, choices, seen, kept, following
            )
        if (search.thinned or search.crowded) and found.exact_frames is None:
            found.exact_frames = layer
        if not filled:
            found.complete = found.exact_frames is None
            return found
        chosen = kept[:count]
        ancestry.append((parents[chosen], keys[chosen, 0]))
        _, states = trials.play(
            states, parents[chosen], keys[chosen], frames=step, locks=locks, keep=True
        )
        branches = following[:filled]
        if found.first is None and (outcomes["status"][chosen] == IN_PLAY).any():
            index = int(states["active"].argmax())
            found.first = clone(states[index : index + 1])
            places = wanted or _resting_places(stepper, found.first)
    if found.exact_frames is None:
        found.exact_frames = int(search.layer)
    return found
