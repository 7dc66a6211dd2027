"""The inside of a `Batch`: many states of one set-up, on a device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace.engine.compile.records import LONG, Records, as_int64, clone
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.engine.players.autoplay import restart_many
from tetrace.errors import TetraceError, error_context, require_int
from tetrace.progress import Progress, reporting
from tetrace.runtime.batch_finder import Finder, Hands, picked, plain_frames
from tetrace.runtime.batch_placements import BatchPlacements, chosen_spots
from tetrace.runtime.batch_policy import PolicyPlayer
from tetrace.runtime.devices import open_device
from tetrace.runtime.devices.cpu import new_states, thread_count
from tetrace.runtime.setup import Setup

MAX_GAMES = 1 << 26

Numbers = NDArray[np.int64]


class BatchStepper:
    """Many games, as the tools see them. `batch_stepper_of` gets it from a `Batch`."""

    def __init__(self, setup: Setup, device: str, threads: int | None) -> None:
        self.setup, self.device = setup, open_device(device, setup, threads)
        self.threads = thread_count(threads)
        self._hardware = device, threads
        self._plain_frames = 0  # for which no game needs the timed step, if that is known
        self._finder: Finder | None = None  # the last one used
        # These hold only until the games change in some other way.
        self._hands: Hands | None = None  # of the last `placements`
        self._found: BatchPlacements | None = None
        self._routes: Records | None = None  # that a policy is in the middle of

    def __getstate__(self) -> tuple[Any, ...]:
        return self.setup, self._hardware, as_int64(self.states), self._hands, self._routes

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        setup, hardware, words, hands, routes = state
        BatchStepper.__init__(self, setup, *hardware)
        self.put(0, words.copy().reshape(-1).view(setup.blank.dtype))
        self._hands, self._routes = hands, None if routes is None else clone(routes)

    @property
    def states(self) -> Records:
        """The states as they are now, for reading only."""
        return self.device.states()

    def field(self, name: str) -> Numbers:
        """One field of every state."""
        return self.states[name].astype(np.int64)

    def _forget(self) -> None:
        self._hands = self._found = self._routes = None
        self._plain_frames = 0

    @contextmanager
    def _editing(self) -> Iterator[Records]:
        """The states, to be changed on the CPU."""
        self._forget()
        states = self.states
        try:
            yield states
        finally:
            self.device.edited()
        self.check_supply()

    def put(self, first: int, states: Records) -> None:
        """Overwrite the states from index `first` on."""
        self._forget()
        self.device.put(first, states)

    def begin(self, seeds: Numbers) -> None:
        """Make one new game for each of these checked seeds."""
        self.device.begin(seeds)
        if self.setup.timing is not None and (timing := self.setup.variant.machine.timing):
            with self._editing() as states, error_context("timing"):
                for s in states:
                    timing.give(s, self.setup.rules[0], self.setup.timing)
        self.check_supply()

    def crashes(self) -> Numbers:
        """The frame on which each game crashed, as a trace numbers it; -1 where none has."""
        crash = self.field("crash")
        return np.where(crash, crash + self.setup.variant.machine.row_after(0), -1)

    def restart(self, games: Numbers, seeds: Numbers) -> None:
        """Begin these games again, with these checked seeds."""
        with self._editing() as states:
            as_int64(states)[games] = as_int64(new_states(self.setup, seeds))

    def run(self, buttons: Buttons, progress: Progress = False) -> None:
        """Play checked buttons of the shape (1 or games, frames)."""
        plain, done, frames = self._plain_frames, 0, buttons.shape[1]
        self._forget()
        with reporting(progress, "Playing") as report:
            while done < frames:
                if plain < frames - done:
                    plain = plain_frames(self.setup, self.states)
                span, self.device.timed = min(plain or frames, frames - done), not plain

                def within(share: float, done: int = done, span: int = span) -> None:
                    report((done + share * span) / frames)

                self.device.run(buttons, done, done + span, within)
                done, plain = done + span, max(plain - span, 0)
        self._plain_frames = plain
        self.check_supply()

    def play(
        self,
        strategies: Records,
        players: Records,
        frames: int,
        tallies: Records | None,
        progress: Progress,
        policy: PolicyPlayer | None = None,
    ) -> None:
        """Let the compiled players, or else the `policy`, play up to `frames` of each game."""
        players["frames_left"] = frames = require_int("frames", frames, 0, LONG // MAX_GAMES)
        if not frames:
            return

        def restart(games: Numbers) -> None:
            fresh, own = picked(self.setup.blank, np.zeros_like(games)), picked(players, games)
            restart_many(fresh, self.setup.rules, strategies, own, new_logs(wanted=False))
            as_int64(states)[games], as_int64(players)[games] = as_int64(fresh), as_int64(own)

        with reporting(progress, "Playing") as report:
            if policy is None:
                self._forget()
                self.device.timed = not plain_frames(self.setup, self.states)
                self.device.play(strategies, players, tallies, report)
                if players["frames_left"].any():
                    self.device.timed = True
                    self.device.play(strategies, players, tallies, lambda share: None)
                self.check_supply()
                return
            routes = policy.new_routes(len(players)) if self._routes is None else self._routes
            with self._editing() as states:
                self._routes, restarts = routes, restart if strategies[0].restarts else None
                policy.play(states, routes, frames, report, tallies=tallies, restart=restarts)

    def _finder_for(self, hands: Hands) -> Finder:
        if self._finder is None or self._finder.hands != hands:
            self._finder = Finder(self.setup, hands, self.threads)
        return self._finder

    def placements(self, hands: Hands) -> BatchPlacements:
        """Every game's placements, which `place` then chooses among."""
        self._found = BatchPlacements(self._finder_for(hands), clone(self.states))
        self._hands = hands
        return self._found

    def place(self, choices: ArrayLike) -> None:
        """Play one of the last `placements` in each game that has any."""
        if self._hands is None:
            raise TetraceError(
                "choices are among placements: call placements() before place(), and again "
                "whenever the games have changed"
            )
        spots = chosen_spots(self._found or self.placements(self._hands), choices)
        finder = self._finder_for(self._hands)
        with self._editing() as states:
            finder.place(states, spots)

    def check_supply(self) -> None:
        """Refuse to go on if a game has used up a supplied list."""
        if self.setup.supplied and (flags := self.field("ran_out")).any():
            game = int((flags != 0).argmax())
            when = f"in game {game} by frame {self.field('frame')[game]:,}, so its results are void"
            raise self.setup.ran_out(flags[game], when)


class _Wrapper(Protocol):
    _stepper: BatchStepper


def batch_stepper_of(batch: _Wrapper) -> BatchStepper:
    """The inside of a `Batch`."""
    return batch._stepper
