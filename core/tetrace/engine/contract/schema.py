"""What a variant file may say: each rule's kind of value, its meaning, and the grade it counts in.

A machine annotates the fields of its rules record with these, so the loader needs no list of keys.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from tetrace.engine.compile.records import FLAG, Int
from tetrace.errors import TetraceError, quote, require_int

TIMING, RANDOMIZER, SCORING = AXES = ("timing", "randomizer", "scoring")
DISPLAY = "display"  # colours and warnings: graded, but with no effect on play
OPTION = "option"  # the player's choice, such as B-type: no claim about the game, so not graded


class Kind(Protocol):
    """A kind of value in a variant file."""

    @property
    def storage(self) -> Int:
        """The field that holds it."""

    def parse(self, name: str, value: Any) -> Any:
        """What to store for `value`. Raises TetraceError if it is not of this kind."""


@dataclass(frozen=True)
class Number:
    """A whole number."""

    low: int
    high: int

    @property
    def storage(self) -> Int:
        return Int(self.low, self.high)

    def parse(self, name: str, value: Any) -> int:
        return require_int(name, value, self.low, self.high)


class Flag:
    """True or false."""

    storage = FLAG

    def parse(self, name: str, value: Any) -> int:
        if not isinstance(value, int) or value not in (0, 1):
            raise TetraceError(f"{name} must be true or false, not {quote(value)}")
        return int(value)


class Choice:
    """One of a few words, stored as its position."""

    def __init__(self, *words: str) -> None:
        self.words = words
        self.storage = Int(0, len(words) - 1)

    def parse(self, name: str, value: Any) -> int:
        for number, word in enumerate(self.words):
            if isinstance(value, str) and value.lower() == word.lower():
                return number
        raise TetraceError(f"{name} must be one of {', '.join(self.words)}, not {quote(value)}")


@dataclass(frozen=True)
class Table:
    """A list of values. If it is `open_ended` it may be short, and its last value goes on."""

    item: Kind
    length: int
    open_ended: bool = False

    @property
    def storage(self) -> Int:
        item = self.item.storage
        return Int(item.low, item.high, (self.length, *item.shape), item.bits)

    def parse(self, name: str, value: Any) -> list[Any]:
        fewest = 1 if self.open_ended else self.length
        if not isinstance(value, list | tuple) or not fewest <= len(value) <= self.length:
            size = f"1 to {self.length}" if self.open_ended else self.length
            raise TetraceError(f"{name} must be a list of {size} values, not {quote(value)}")
        items = [self.item.parse(f"{name}[{i}]", each) for i, each in enumerate(value)]
        return items + items[-1:] * (self.length - len(items))


@dataclass(frozen=True)
class Rule:
    """One key of a variant file.

    Attributes:
        axis: TIMING, RANDOMIZER, SCORING, DISPLAY or OPTION.
        kind: Its values; None for a fact built into the machine, which has only evidence.
        about: What it means, for users.
        default: Makes it optional. Left out, it means that the game has no such feature.
        when: Earlier keys, each with the values under which this rule has any effect.
        fingerprint: Whether it counts in a variant's digest. False for a rule that the built-in
            variants state, but did not when files were first written under their digests.
        recorded: False for an option that no recording shows at any value but its default.
    """

    axis: str
    kind: Kind | None
    about: str
    default: Any = None
    when: Mapping[str, tuple[Any, ...]] | None = None
    fingerprint: bool = True
    recorded: bool = True

    @property
    def storage(self) -> Int:
        assert self.kind is not None
        return self.kind.storage
