"""What events pay in one game, learnt by asking the engine's own scorer."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.contract.moves import NO_SPIN, PERFECT_CLEAR, Move, UnknownMark
from tetrace.engine.parts.ledger import new_logs
from tetrace.errors import TetraceError
from tetrace.game import Game, new
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import EVENTS

NONE = Move("none", 0, NO_SPIN, {})
PIECE_MARKS = ("hard", "soft", "fall", "height", "hidden")  # how a piece came down
MAX_SCORE = 10**15
CARRIES = 100  # a fault in adding drop points can depend on the score's last two digits

Marks = Mapping[str, int]


class Range(NamedTuple):
    """The least and the most that something pays."""

    low: int
    high: int


def earned(states: Records) -> int:
    """All the points so far: shown, cut off by the cap, or in the bank."""
    return shown(states) + int(states[0].banked)


def shown(states: Records) -> int:
    """The score as it would be with no cap."""
    return int(states[0].score + states[0].capped)


class Scorer:
    """The scorer of one variant from one starting level. A state is an array of one record."""

    def __init__(self, game: Game) -> None:
        self.variant, self.start = game.variant, clone(stepper_of(game).states)
        self.rules: Any = stepper_of(game).rules[0]
        self.hints = game.variant.machine.traits.scoring(self.rules)
        self.counts_down = game.lines > 0
        self._level, self._log = game.level, new_logs(wanted=False)[0]
        self._extras: dict[int, dict[int, Marks]] = {}
        beside = np.zeros(1, self.start.dtype)
        for name in ("score", "capped", *self.hints.score_fields):
            beside[name] = -1
        self._other_bits = ~as_int64(beside)
        beside["rows_cleared"] = -1
        self._key_bits = ~as_int64(beside)

    def after(self, states: Records, move: Move) -> Records | None:
        """The state after an event, or None if the game cannot produce it there."""
        if states[0].over:
            return None
        states = clone(states)
        try:
            self.variant.machine.score_move(states[0], self.rules, move, self._log)
        except TetraceError:
            return None
        return states

    def key(self, states: Records) -> bytes:
        """The same for states that differ only in their score."""
        return bytes((as_int64(states) & self._key_bits).data)

    def unscored(self, states: Records) -> Records:
        """The same state with a score of 0, which is far from any cap."""
        if not self.hints.score_is_lines:
            as_int64(states)[:] &= self._other_bits
        return states

    def lines_gained(self, before: Records, after: Records, move: Move) -> int:
        """By the game's own count; by rows where that starts again or has stopped."""
        change = int(after[0].lines) - int(before[0].lines)
        gain = -change if self.counts_down else change
        stopped = after[0].lines == self.rules.highest_lines
        return move.rows if gain < 0 or (gain == 0 and stopped) else gain

    def pay(self, states: Records, marks: Marks) -> int:
        """What a piece with these marks and no rows earns."""
        after = self.after(states, NONE._replace(marks=marks))
        return 0 if after is None else earned(after) - earned(states)

    def _with_score(self, score: int) -> Records:
        return stepper_of(new(self.variant, level=self._level, score=score)).states

    @cached_property
    def _marks(self) -> Marks:
        """The marks that the game knows, each with its highest value."""
        try:
            unheard_of = NONE._replace(marks={"": 0})
            self.variant.machine.score_move(clone(self.start)[0], self.rules, unheard_of, self._log)
        except UnknownMark as error:
            return error.known
        return {}

    @cached_property
    def clears(self) -> list[Move]:
        """The game's kinds of clear; also as perfect clears, and by row, where that pays."""

        def pay(move: Move) -> int | None:
            end = self.after(self.start, move)
            return None if end is None else earned(end)

        names = [name for name, (rows, _) in EVENTS.items() if rows and name != "quad"]
        moves = [m for name in names if pay(m := Move(name, *EVENTS[name], {})) is not None]
        perfect = [move._replace(marks={PERFECT_CLEAR: 1}) for move in moves]
        if list(map(pay, perfect)) != list(map(pay, moves)):
            moves += perfect
        rows = range(1, self._marks.get("row", 0) + 1)
        by_pay = {pay(m): m for m in (moves[0]._replace(marks={"row": row}) for row in rows)}
        return moves + list(by_pay.values())

    @cached_property
    def drops(self) -> dict[str, list[int]]:
        """For each mark that changes what a piece pays, its pay at each value, at the start."""
        known = self._marks
        plain = self.pay(self.start, {})
        pays = {
            name: [self.pay(self.start, {name: value}) for value in range(known[name] + 1)]
            for name in PIECE_MARKS
            if name in known
        }
        return {name: table for name, table in pays.items() if set(table) != {plain}}

    @cached_property
    def faulty(self) -> bool:
        """Whether a longer drop can pay less: a fault of addition, which the score affects."""
        return any(sorted(pays) not in (pays, pays[::-1]) for pays in self.drops.values())

    def extras(self, states: Records) -> dict[int, Marks]:
        """What a mark can add to a plain piece here, or take from it, and a mark that does so."""
        key = int(states[0].score) % CARRIES if self.faulty else int(states[0].level)
        if key not in self._extras:
            plain, table = self.pay(states, {}), self._extras.setdefault(key, {0: {}})
            for name, pays in self.drops.items():
                for value in range(len(pays)):
                    table.setdefault(self.pay(states, {name: value}) - plain, {name: value})
        return self._extras[key]

    @cached_property
    def grain(self) -> int:
        """Marks change a score by multiples of this; 0 if they change nothing."""
        return math.gcd(*self.extras(self.start))

    def piece_range(self, levels: list[Records]) -> Range:
        """What one piece can pay, apart from its clear, given a state on each level."""
        extremes = [
            {name: pays.index(pick(pays)) for name, pays in self.drops.items()}
            for pick in (min, max)
        ]
        pays = [self.pay(states, marks) for states in levels for marks in ({}, *extremes)]
        for score in range(CARRIES if self.faulty else 0):
            states = self._with_score(score)
            pays += [self.pay(states, {}) + extra for extra in self.extras(states)]
        return Range(min(pays), max(pays))

    @cached_property
    def cap(self) -> int | None:
        """Where the score stops, if it does."""
        highest = int(self.rules.highest_score)
        if highest >= MAX_SCORE:  # it stands for no cap
            return None
        with suppress(TetraceError):
            after = self.after(self._with_score(highest), self.clears[0])
            if after is not None and after[0].score == highest and after[0].capped:
                return highest
        return None
