"""Players that think a piece at a time: a user's policy, and the bot with its further abilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.finder.features import FEATURES, ROW_TRANSITIONS
from tetrace.engine.finder.routes import Route
from tetrace.engine.players.evaluation import cost_each
from tetrace.runtime.batch_finder import Finder, picked
from tetrace.runtime.batch_placements import BatchPlacements, chosen_spots, spots_of, states_of
from tetrace.runtime.devices import Report

Policy = Callable[[BatchPlacements], ArrayLike]
Values = NDArray[np.float64]

CANDIDATES = 6  # the best placements, for which the bot tries the next piece too
_GAMES_AT_ONCE = 2048  # shown to a policy, so that their boards take little memory
_LOST = -1e30  # the worth of a placement after which the game is over


@dataclass(frozen=True)
class BotPolicy:
    """The bot as a policy. With no `weights` it judges by the `strategies`' own."""

    finder: Finder
    strategies: Records
    weights: Mapping[str, float] | None
    tucks: bool
    lookahead: int

    def _worth(self, found: BatchPlacements, names: tuple[str, ...] = FEATURES) -> Values:
        worth = np.zeros(found.mask.shape)
        if self.weights is None:
            states = states_of(found, in_play=True)
            cost_each(states, self.finder.rules, self.strategies, spots_of(found), worth)
            return -worth
        for name in names:
            if weight := self.weights.get(name):
                worth += weight * found.features[name]
        return worth

    def _allowed(self, found: BatchPlacements) -> NDArray[np.bool_]:
        if self.tucks:
            return found.mask
        drops = found.mask & (found.features["tucked"] == 0)
        return np.where(drops.any(axis=1, keepdims=True), drops, found.mask)

    def __call__(self, found: BatchPlacements) -> NDArray[np.int64]:
        allowed = self._allowed(found)
        worth = np.where(allowed, self._worth(found), -np.inf)
        if not self.lookahead:
            return np.asarray(worth.argmax(axis=1))
        best = np.argsort(-worth, axis=1, kind="stable")[:, :CANDIDATES]
        games, ranks = np.nonzero(np.take_along_axis(allowed, best, axis=1))
        tried = games, best[games, ranks]
        states = picked(states_of(found), games)
        routes = self.finder.routes(states, spots_of(found)[tried])
        self.finder.follow(states, routes, to_next=stops_at_next(self.finder))
        then = BatchPlacements(self.finder, states)
        later = np.where(self._allowed(then), self._worth(then), _LOST).max(axis=1)
        both = np.full(best.shape, -np.inf)
        both[games, ranks] = self._worth(found, FEATURES[:ROW_TRANSITIONS])[tried] + later
        return np.asarray(best[np.arange(len(best)), both.argmax(axis=1)])


def stops_at_next(finder: Finder) -> bool:
    """Whether to choose once the piece has come. A DAS player chooses at the lock before, so as to
    hold a direction during the entry delay."""
    return not finder.hands.das


class PolicyPlayer:
    """Plays games by a policy.

    Attributes:
        choices: If it is a list, it gets the games and their choices, each time that any are made.
        played: Unless it is empty, it gets the buttons of a lone game, from its end backward.
    """

    def __init__(self, finder: Finder, policy: Policy) -> None:
        self.choices: list[tuple[NDArray[np.int64], NDArray[np.uint8]]] | None = None
        self.played = np.empty(0, np.uint8)
        self._finder, self._policy = finder, policy

    @staticmethod
    def new_routes(games: int) -> Records:
        """The routes of games that are not in the middle of one."""
        routes = np.zeros(games, dtype_of(Route))
        routes["done"] = 1
        return routes

    def _choose(self, states: Records, routes: Records, games: NDArray[np.int64]) -> None:
        """Give these games new routes. The policy sees only those that have a placement."""
        found = BatchPlacements(self._finder, picked(states, games))
        spots, playing = spots_of(found)[:, 0].copy(), np.flatnonzero(found.count)
        if len(playing):
            shown = found
            if len(playing) < len(games):
                shown = BatchPlacements(self._finder, picked(states, games[playing]))
            choices = self._policy(shown)
            spots[playing] = chosen_spots(shown, choices)
            if self.choices is not None:
                self.choices.append((games[playing], np.asarray(choices).astype(np.uint8)))
        as_int64(routes)[games] = as_int64(self._finder.routes(states_of(found), spots))

    def play(
        self,
        states: Records,
        routes: Records,
        frames: int,
        report: Report,
        *,
        tallies: Records | None = None,
        restart: Callable[[NDArray[np.int64]], None] | None = None,
    ) -> None:
        """Play up to `frames` of each game, beginning with what is left of its route.

        `restart` is given the games that have finished.
        """
        left, to_next = np.full(len(states), frames), stops_at_next(self._finder)

        def follow() -> None:
            self._finder.follow(states, routes, left, tallies, to_next=to_next, played=self.played)

        follow()
        while left.any():
            finished = np.flatnonzero((states["over"] != 0) & (states["banked"] == 0) & (left > 0))
            if restart:
                restart(finished)
            else:
                left[finished] = 0
            games, before = np.flatnonzero(left), left.copy()
            for first in range(0, len(games), _GAMES_AT_ONCE):
                self._choose(states, routes, games[first : first + _GAMES_AT_ONCE])
            follow()
            left[left == before] = 0  # paused, or in its menus
            report(1 - int(left.sum()) / (frames * len(left)))
