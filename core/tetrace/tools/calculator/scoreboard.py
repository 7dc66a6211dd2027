"""A game's scorer, run by Python on plain copies of its records.

The machines' functions only read and write fields, and reading a field of a numpy record takes
fifty times as long as reading an attribute. So this needs no compile, and is still quick.
"""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.contract.moves import Move
from tetrace.engine.parts.ledger import (
    FILED,
    LEVEL,
    NOTED,
    ROOM,
    Entry,
    new_logs,
    read_entries,
)
from tetrace.errors import TetraceError
from tetrace.runtime.setup import Setup, prepare
from tetrace.variants import Variant


class Position(NamedTuple):
    """Where a run of events begins. What is None is as in a new game."""

    level: int | None = None
    lines: int | None = None
    score: int | None = None


def _plain(value: Any) -> Any:
    """A field as an int or a list; a table of tables stays an array, in which nothing overflows."""
    return value.astype(np.int64) if value.ndim > 1 else value.tolist()


class _Rules:
    """A rules record. A field is copied when it is first read, since some are very large."""

    def __init__(self, record: Any) -> None:
        self._record = record

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := _plain(self._record[name]))
        return value


@functools.lru_cache(maxsize=1024)
def _rules_of(variant: Variant) -> _Rules:
    return _Rules(variant.rules[0])


@functools.cache
def _arrays(dtype: np.dtype[Any]) -> tuple[str, ...]:
    return tuple(name for name in dtype.names or () if dtype[name].shape)


def _state(record: Any) -> SimpleNamespace:
    fields = dict(zip(record.dtype.names, record.item(), strict=True))
    fields |= {name: _plain(fields[name]) for name in _arrays(record.dtype)}
    return SimpleNamespace(**fields, dtype=record.dtype)


def _log(room: int) -> Any:
    return SimpleNamespace(count=0, room=room, entries=np.empty((room, NOTED), np.int64))


_NO_LOG = _log(0)


@functools.lru_cache(maxsize=4096)
def _entry(*numbers: int) -> Entry:
    """An entry of the log, and then the level, in words. A long run repeats a few of them."""
    line = np.zeros(FILED, np.int64)
    line[:NOTED], line[LEVEL] = numbers[:NOTED], numbers[-1]
    return next(read_entries(line.tobytes(), 0))


class Scoreboard:
    """A game that is only scored: events change its totals, and nothing moves on its board.

    Attributes:
        s: Its state.
        r: Its rules.
    """

    def __init__(self, variant: Variant, s: Any) -> None:
        self.variant, self.s = variant, s
        self.r: Any = _rules_of(variant)

    @classmethod
    def of(cls, setup: Setup) -> "Scoreboard":
        """The game that `tetrace.new` would begin."""
        if setup.start is not None:
            return cls(setup.variant, _state(setup.begin(new_logs(wanted=False)[0])[0]))
        return cls(setup.variant, _state(setup.blank[0]))._started(setup.seed)

    @classmethod
    def at(cls, variant: Variant, position: Position) -> "Scoreboard":
        """A game that begins in this position."""
        return cls.of(prepare(variant, position._asdict()))

    @classmethod
    def by_level(cls, variant: Variant, position: Position) -> Callable[[int], "Scoreboard"]:
        """`at` for many levels, which must be the variant's own. The rest is checked just once."""
        setup = prepare(variant, position._asdict())
        blank = cls(setup.variant, _state(setup.blank[0]))

        def begin(level: int) -> Scoreboard:
            game = blank.copy()
            game.s.level = level
            return game._started(setup.seed)

        return begin

    def _started(self, seed: int) -> "Scoreboard":
        self.variant.machine.start(self.s, self.r, seed, _NO_LOG)
        return self

    @property
    def totals(self) -> tuple[int, int, int, int]:
        """The score, the bank, the lines and the level."""
        return int(self.s.score), int(self.s.banked), int(self.s.lines), int(self.s.level)

    def copy(self, variant: Variant | None = None) -> "Scoreboard":
        """An independent game in the same state, under the same rules or those of `variant`."""
        twin = SimpleNamespace()
        fields = twin.__dict__
        fields.update(self.s.__dict__)
        for name in _arrays(self.s.dtype):
            fields[name] = fields[name].copy()
        return Scoreboard(variant or self.variant, twin)

    def frozen(self) -> tuple[Any, ...]:
        """The state as a value that can be hashed."""
        fields = dict(self.s.__dict__)
        for name in _arrays(fields.pop("dtype")):
            table = fields[name]
            fields[name] = tuple(table) if isinstance(table, list) else table.tobytes()
        return tuple(fields.values())

    def apply(self, move: Move, log: Any = _NO_LOG) -> None:
        """Score one event."""
        if self.s.over:
            raise TetraceError("the game is over by then")
        self.variant.machine.score_move(self.s, self.r, move, log)

    def itemise(self, move: Move) -> tuple[Entry, ...]:
        """Score one event, and give its working."""
        self.apply(move, log := _log(ROOM))
        noted = log.entries[: log.count].tolist()
        worded = (_entry(*numbers, int(self.s.level)) for numbers in noted)
        lines = int(self.s.lines)
        return tuple(entry._replace(lines=lines) for entry in worded if entry.kind != "clear")
