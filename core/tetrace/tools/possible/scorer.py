"""What events pay in one game, learnt by asking the engine's own scorer."""

import itertools
import math
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tetrace.engine.contract.moves import NO_SPIN, PERFECT_CLEAR, Move, UnknownModifier
from tetrace.errors import TetraceError
from tetrace.tools.calculator.events import EVENTS
from tetrace.tools.calculator.scoreboard import Position, Scoreboard
from tetrace.variants import Variant

NONE = Move("none", 0, NO_SPIN, {})
DROP_MODIFIERS = ("hard", "soft", "fall", "height", "hidden")  # how a piece came down
MAX_SCORE = 10**15
CARRIES = 100  # a fault in adding drop points can depend on the score's last two digits

Modifiers = Mapping[str, int]


class Range(NamedTuple):
    """The least and the most that something pays."""

    low: int
    high: int


class Clear(NamedTuple):
    """One clear that a game can make next, after a piece that clears nothing.

    Attributes:
        lines: What it adds to the line count.
        paid: What the two pieces pay together, with no drop.
        each: What a piece pays there with no clear and no drop.
        after: The game afterwards, with its score taken away.
        key: The same for every game that goes on as that one does.
    """

    move: Move
    lines: int
    paid: int
    each: int
    after: Scoreboard
    key: int


def earned(game: Scoreboard) -> int:
    """All the points so far: shown, cut off by the cap, or in the bank."""
    return shown(game) + int(game.s.banked)


def shown(game: Scoreboard) -> int:
    """The score as it would be with no cap."""
    return int(game.s.score + game.s.capped)


def after(game: Scoreboard, move: Move) -> Scoreboard | None:
    """The game after an event, or None if it cannot produce that there."""
    game = game.copy()
    try:
        game.apply(move)
    except TetraceError:
        return None
    return game


def pay(game: Scoreboard, modifiers: Modifiers) -> int:
    """What a piece with these modifiers and no rows earns."""
    end = after(game, Move(NONE.name, 0, NO_SPIN, modifiers))
    return 0 if end is None else earned(end) - earned(game)


class Scorer:
    """The scorer of one variant. What it learns on one starting level serves the others."""

    def __init__(self, variant: Variant, level: int | None) -> None:
        self.variant, self._level = variant, level
        self.start = self.begin(level)
        self.rules = self.start.r
        self.hints = variant.machine.traits.scoring(variant.rules[0])
        self.counts_down = self.start.s.lines > 0
        self._score_fields = ("score", "capped", "rows_cleared", *self.hints.score_fields)
        self._keys: dict[Hashable, int] = {}
        self._clears: dict[int, list[Clear]] = {}
        self._extras: dict[int, dict[int, Modifiers]] = {}
        self._pays: dict[int, dict[int, Modifiers]] = {}
        self._ranges: dict[int, Range] = {}

    def begin(self, level: int | None, score: int | None = None) -> Scoreboard:
        """A new game."""
        return Scoreboard.at(self.variant, Position(level, None, score))

    def _unscored(self, game: Scoreboard) -> Scoreboard:
        """The same game with a score of 0, which is far from any cap."""
        fields = vars(game.s)
        for name in () if self.hints.score_is_lines else self._score_fields:
            fields[name] = [0] * len(fields[name]) if isinstance(fields[name], list) else 0
        return game

    def key(self, game: Scoreboard) -> int:
        """A number for the state of a game whose score is 0."""
        return self._keys.setdefault(game.frozen(), len(self._keys))

    def _lines_gained(self, before: Scoreboard, end: Scoreboard, move: Move) -> int:
        """By the game's own count; by rows where that starts again or has stopped."""
        change = int(end.s.lines - before.s.lines)
        gain = -change if self.counts_down else change
        stopped = end.s.lines == self.rules.highest_lines
        return move.rows if gain < 0 or (gain == 0 and stopped) else gain

    def clears_from(self, game: Scoreboard, key: int) -> list[Clear]:
        """Each clear that counts for some lines."""
        if key not in self._clears:
            clears = self._clears[key] = []
            waiting = after(game, NONE)
            each = pay(waiting, {}) if waiting else 0
            for move in self.kinds_of_clear:
                end = waiting and after(waiting, move)
                if waiting and end and (lines := self._lines_gained(waiting, end, move)):
                    paid, end = shown(end) - shown(game), self._unscored(end)
                    clears.append(Clear(move, lines, paid, each, end, self.key(end)))
        return self._clears[key]

    @cached_property
    def _modifiers(self) -> Modifiers:
        """The modifiers that the game knows, each with its highest value."""
        try:
            self.start.copy().apply(Move(NONE.name, 0, NO_SPIN, {"": 0}))
        except UnknownModifier as error:
            return error.known
        return {}

    @cached_property
    def kinds_of_clear(self) -> list[Move]:
        """The game's kinds of clear; also as perfect clears, and by row, where that pays."""

        def worth(move: Move) -> int | None:
            end = after(self.start, move)
            return None if end is None else earned(end)

        names = [name for name, (rows, _) in EVENTS.items() if rows and name != "quad"]
        moves = [m for name in names if worth(m := Move(name, *EVENTS[name], {})) is not None]
        perfect = [move.modified({PERFECT_CLEAR: 1}) for move in moves]
        if list(map(worth, perfect)) != list(map(worth, moves)):
            moves += perfect
        rows = range(1, self._modifiers.get("row", 0) + 1)
        by_worth = {worth(m): m for m in (moves[0].modified({"row": row}) for row in rows)}
        return moves + list(by_worth.values())

    @cached_property
    def drops(self) -> dict[str, list[int]]:
        """For each modifier that changes what a piece pays, its pay at each value, at the start."""
        known, plain = self._modifiers, pay(self.start, {})
        pays = {
            name: [pay(self.start, {name: value}) for value in range(known[name] + 1)]
            for name in DROP_MODIFIERS
            if name in known
        }
        return {name: table for name, table in pays.items() if set(table) != {plain}}

    @cached_property
    def faulty(self) -> bool:
        """Whether a longer drop can pay less: a fault of addition, which the score affects."""
        return any(sorted(pays) not in (pays, pays[::-1]) for pays in self.drops.values())

    @cached_property
    def by_carry(self) -> list[Scoreboard]:
        """A game with each ending of the score."""
        return [self.begin(self._level, score) for score in range(CARRIES)]

    def _situation(self, game: Scoreboard) -> int:
        """What the pay for a drop depends on."""
        return int(game.s.score % CARRIES if self.faulty else game.s.level)

    def extras(self, game: Scoreboard) -> dict[int, Modifiers]:
        """What one modifier can add to a plain piece here, or take from it, and one that does."""
        if (key := self._situation(game)) not in self._extras:
            game = self.by_carry[key] if self.faulty else game
            plain, table = pay(game, {}), self._extras.setdefault(key, {0: {}})
            for name, pays in self.drops.items():
                for value in range(len(pays)):
                    table.setdefault(pay(game, {name: value}) - plain, {name: value})
        return self._extras[key]

    def pays(self, game: Scoreboard) -> dict[int, Modifiers]:
        """All that a piece can earn here apart from its clear, with modifiers for each."""
        if (key := self._situation(game)) not in self._pays:
            table = self._pays[key] = {}
            choices = ([None, *range(len(pays))] for pays in self.drops.values())
            for values in itertools.product(*choices):
                pairs = zip(self.drops, values, strict=True)
                modifiers = {name: value for name, value in pairs if value is not None}
                table.setdefault(pay(game, modifiers), modifiers)
        return self._pays[key]

    def grain(self, game: Scoreboard) -> int:
        """Modifiers change a score by multiples of this; 0 if they change nothing."""
        return math.gcd(*self.extras(game))

    def piece_range(self, game: Scoreboard) -> Range:
        """What one piece can pay on this game's level, apart from its clear."""
        if (level := 0 if self.faulty else int(game.s.level)) not in self._ranges:
            if self.faulty:
                pays = [each for carry in self.by_carry for each in self.pays(carry)]
            else:
                extremes = (
                    {name: table.index(pick(table)) for name, table in self.drops.items()}
                    for pick in (min, max)
                )
                pays = [pay(game, modifiers) for modifiers in ({}, *extremes)]
            if game.s.over:  # nothing is learnt of the level from a game that has ended
                return Range(min(pays), max(pays))
            self._ranges[level] = Range(min(pays), max(pays))
        return self._ranges[level]

    @cached_property
    def _past_the_highest(self) -> Scoreboard | None:
        """The game after a clear on the highest score that it can start with."""
        with suppress(TetraceError):
            if self.rules.highest_score < MAX_SCORE:  # which stands for no limit
                start = self.begin(self._level, self.rules.highest_score)
                return after(start, self.kinds_of_clear[0])
        return None

    @cached_property
    def cap(self) -> int | None:
        """Where the score stops, if it does."""
        end, highest = self._past_the_highest, int(self.rules.highest_score)
        return highest if end and end.s.score == highest and end.s.capped else None

    @cached_property
    def wraps_after(self) -> int | None:
        """The score after which it starts again from 0, if there is one."""
        end, highest = self._past_the_highest, int(self.rules.highest_score)
        return highest if end and end.s.score < highest // 2 else None
