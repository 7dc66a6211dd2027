"""The placement finder for an array of states, on the CPU's threads."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import LONG, Records, as_int64, dtype_of
from tetrace.engine.contract.common import POSES, TURNS
from tetrace.engine.contract.motion import no_motion
from tetrace.engine.finder import exact, stepping
from tetrace.engine.finder.bounds import Chart
from tetrace.engine.finder.limits import BEAT, Limits
from tetrace.engine.finder.paths import Paths
from tetrace.engine.finder.routes import Route
from tetrace.engine.finder.spots import MAX_ROWS, NO_SPOT, UNFINISHED, Listing, pack_spot
from tetrace.engine.finder.spreads import shapes_of
from tetrace.engine.parts.board import MAX_WIDTH, cells_of
from tetrace.engine.parts.ledger import new_logs
from tetrace.engine.players.following import LONGEST_ROUTE, follow_routes
from tetrace.engine.players.state import Tally
from tetrace.errors import TetraceError, quote, require_int
from tetrace.runtime.devices.cpu import share_out
from tetrace.runtime.setup import Setup

SLOWEST_TAPS, FASTEST_TAPS = 1, 1000
LONGEST_REACTION = 1000

# What one game costs, as frames of play, and how many games a compiled call takes at most, so that
# Ctrl-C is felt soon even if they are all hard.
_COST = {"exact": 64, "route": 512, "stepping": 16384, "follow": 64}
_AT_ONCE = {"exact": 1024, "route": 256, "stepping": 64, "follow": 1024}
_NO_SPOTS = np.empty(0, np.int16)
_NO_BUTTONS = np.empty(0, np.uint8)
_GEOMETRY = ("field_width", "field_height", "hidden_rows", "masks", "min_x", "min_y")


@dataclass(frozen=True)
class Hands:
    """What the player may do. See `Batch.placements`."""

    tap_rate: float | None = None
    das: bool = False
    reaction: int = 0
    hold: bool = False
    drop: bool = True

    def __post_init__(self) -> None:
        rate = self.tap_rate
        number = isinstance(rate, int | float | np.integer | np.floating) and rate is not True
        if rate is not None and not (number and SLOWEST_TAPS <= rate <= FASTEST_TAPS):
            raise TetraceError(
                f"the tap rate must be from {SLOWEST_TAPS} to {FASTEST_TAPS:,} presses a second, "
                f"not {quote(rate)}"
            )
        require_int("the reaction time", self.reaction, 0, LONGEST_REACTION)
        for name in ("das", "hold", "drop"):
            if not isinstance(value := getattr(self, name), int | np.bool_):
                raise TetraceError(f"{name} must be True or False, not {quote(value)}")

    def tap_beats(self, frame_rate: float) -> int:
        """The wait between two presses of one thumb; 0 if it can press on every frame."""
        beats = round(BEAT * frame_rate / self.tap_rate) if self.tap_rate else 0
        return beats if beats > BEAT else 0


class _Tables(NamedTuple):
    shapes: Records | None
    cells: NDArray[np.int16]  # by spot; the last, for NO_SPOT, is all 0


_tables: dict[bytes, _Tables] = {}  # by the field's size and the pieces' shapes


def _tables_for(r: Any) -> _Tables:
    key = b"".join(r[name].tobytes() for name in _GEOMETRY)
    if key not in _tables:
        cells = np.zeros((pack_spot(POSES, 0, 0) + 1, 4, 2), np.int16)
        corners = np.stack(np.meshgrid(np.arange(MAX_WIDTH + 1), np.arange(MAX_ROWS)), axis=-1)
        for pose in range(POSES):
            shape = cells_of(r, *divmod(pose, TURNS), r.min_x[pose], r.min_y[pose])
            spots = slice(pack_spot(pose, 0, 0), pack_spot(pose + 1, 0, 0))
            cells[spots] = corners.reshape(-1, 1, 2) + shape
        _tables[key] = _Tables(shapes_of(r), cells)
    return _tables[key]


class _Memory:
    """One thread's working memory. Most of it is never touched, and so costs nothing."""

    def __init__(self, state_dtype: np.dtype[Any]) -> None:
        self.states = np.empty(stepping.MAX_NODES, state_dtype)
        self.attempts = np.zeros(stepping.MAX_NODES, dtype_of(stepping.Attempt))
        self.chart, self.paths, self.seen, self.route, self.tally = (
            np.zeros(1, dtype_of(each)) for each in (Chart, Paths, stepping.Seen, Route, Tally)
        )
        self.logs, self.no_logs = new_logs(wanted=True), new_logs(wanted=False)


_Work = Callable[[Records, slice, _Memory], None]  # is given some states, and which they are


@functools.cache
def _spare_memory(state_dtype: np.dtype[Any]) -> list[_Memory]:
    return []


@contextmanager
def _memory(state_dtype: np.dtype[Any]) -> Iterator[_Memory]:
    """Borrow working memory. Fresh memory would be slower than the work."""
    spare = _spare_memory(state_dtype)
    try:
        memory = spare.pop()
    except IndexError:
        memory = _Memory(state_dtype)
    yield memory
    spare.append(memory)


def plain_frames(setup: Setup, states: Records) -> int:
    """For how many frames none of these games can need the machine's timed step."""
    timing = setup.variant.machine.timing
    return timing.plain_frames(states, setup.rules[0]) if timing else LONG


class Finder:
    """Finds and plays placements, for states of one set-up and a player with these hands."""

    def __init__(self, setup: Setup, hands: Hands, threads: int) -> None:
        self.setup, self.hands, self.rules, self._threads = setup, hands, setup.rules, threads
        r, variant = setup.rules[0], setup.variant
        if r.hidden_rows + r.field_height > MAX_ROWS or r.field_width > MAX_WIDTH:
            raise TetraceError(
                f"placements are found in fields of up to {MAX_WIDTH} columns and {MAX_ROWS} rows"
            )
        self._shapes, self.cells = _tables_for(r)
        beats = hands.tap_beats(variant.frame_rate)
        fits = (
            self._shapes is not None and not self._shapes["repeats"][0] and beats <= exact.MAX_BEATS
        )
        self._has_motion = fits and variant.machine.motion is not no_motion
        self._limits = np.zeros(1, dtype_of(Limits))
        limits = self._limits[0]
        limits.tap_beats, limits.das, limits.reaction = beats, bool(hands.das), hands.reaction
        limits.hold, limits.drop = bool(hands.hold), bool(hands.drop)

    def _playable(self, states: Records) -> Records:
        """The states, under the type whose step is right for them until the next piece."""
        plain = plain_frames(self.setup, states)
        return states if plain else self.setup.variant.machine.timed(states)

    def _in_parts(self, kind: str, states: Records, work: _Work) -> None:
        def job(share: slice) -> Iterator[int]:
            with _memory(states.dtype) as memory:
                for first in range(share.start, share.stop, _AT_ONCE[kind]):
                    part = slice(first, min(first + _AT_ONCE[kind], share.stop))
                    work(states[part], part, memory)
                    yield 0

        share_out(job, len(states), _COST[kind], self._threads, lambda done: None)

    def _find(self, states: Records, spots: NDArray[np.int16], routes: Records) -> Records:
        listings, words = np.empty(len(states), dtype_of(Listing)), as_int64(states)

        def run(loop: Callable[..., None], some: Records, part: slice, memory: _Memory) -> None:
            given = some, words[part], self.rules, self._limits, listings[part]
            wanted = spots[part], routes[part] if len(spots) else memory.route
            work = memory.states, as_int64(memory.states), memory.no_logs
            if loop is exact.find_exactly:
                loop(*given, *wanted, *work, self._shapes, memory.chart, memory.paths)
            else:
                loop(*given, *wanted, *work, memory.attempts, memory.seen)

        if self._has_motion:
            # With a piece in play, nothing here plays on to a frame that could overrun.
            in_play = (states["active"] | states["over"]).all()
            playable = states if in_play else self._playable(states)
            kind = "route" if len(spots) else "exact"
            self._in_parts(kind, playable, functools.partial(run, exact.find_exactly))
        else:
            listings["method"] = UNFINISHED
        if (listings["method"] == UNFINISHED).any():
            self._in_parts(
                "stepping",
                self._playable(states),
                functools.partial(run, stepping.find_by_stepping),
            )
        return listings

    def listings(self, states: Records) -> Records:
        """The `Listing` of each state."""
        return self._find(states, _NO_SPOTS, states)

    def routes(self, states: Records, spots: NDArray[np.int16]) -> Records:
        """The `Route` to each state's spot. That for NO_SPOT only waits for a piece."""
        routes = np.zeros(len(states), dtype_of(Route))
        routes["locks"] = states["locks"] + (spots != NO_SPOT)
        if (spots != NO_SPOT).any():
            self._find(states, np.ascontiguousarray(spots, np.int16), routes)
            routes["count"][spots == NO_SPOT] = 0
        return routes

    def follow(
        self,
        states: Records,
        routes: Records,
        frames_left: NDArray[np.int64] | None = None,
        tallies: Records | None = None,
        *,
        to_next: bool = True,
        played: NDArray[np.uint8] = _NO_BUTTONS,
    ) -> None:
        """Play the routes, as `follow_routes` does."""
        left = np.full(len(states), 2 * LONGEST_ROUTE) if frames_left is None else frames_left

        def work(some: Records, part: slice, memory: _Memory) -> None:
            kept = memory.tally if tallies is None else tallies[part]
            logs = memory.no_logs if tallies is None else memory.logs
            follow_routes(some, self.rules, routes[part], left[part], to_next, kept, logs, played)

        self._in_parts("follow", self._playable(states), work)

    def place(self, states: Records, spots: NDArray[np.int16]) -> None:
        """Play each state's piece to its spot, and on until the next can be moved."""
        self.follow(states, self.routes(states, spots))

    def buttons(self, states: Records, spot: int, to_next: bool = False) -> NDArray[np.uint8]:
        """The buttons that land the piece of one state, which is changed, at this spot.

        With `to_next` they go on until the next piece can be moved.
        """
        left, played = np.array([LONGEST_ROUTE]), np.empty(LONGEST_ROUTE, np.uint8)
        routes = self.routes(states, np.array([spot], np.int16))
        self.follow(states, routes, left, to_next=to_next, played=played)
        return played[left[0] :][::-1].copy()


def picked(records: Records, indices: NDArray[np.integer[Any]]) -> Records:
    """A copy of some records."""
    return np.take(as_int64(records), indices, axis=0).reshape(-1).view(records.dtype)
