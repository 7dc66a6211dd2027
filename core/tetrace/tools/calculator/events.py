"""The calculator's events as text, such as `tetris+soft=3*43`."""

import itertools
import re
from collections.abc import Iterable, Iterator

from tetrace.engine.contract.moves import (
    FULL_SPIN,
    LIFE_LOST,
    MINI_SPIN,
    NO_SPIN,
    PERFECT_CLEAR,
    STAGE_CLEAR,
    Move,
)
from tetrace.errors import TetraceError, error_context, quote, unknown

MAX_EVENTS = 20_000  # with repeats; the longest real games have about 10,000 pieces

_CLEARS = ("single", "double", "triple")
EVENTS = {
    "none": (0, NO_SPIN),
    **{name: (rows, NO_SPIN) for rows, name in enumerate(_CLEARS, 1)},
    "tetris": (4, NO_SPIN),
    "quad": (4, NO_SPIN),
    "tspin": (0, FULL_SPIN),
    **{f"tspin-{name}": (rows, FULL_SPIN) for rows, name in enumerate(_CLEARS, 1)},
    "mini": (0, MINI_SPIN),
    **{f"mini-{name}": (rows, MINI_SPIN) for rows, name in enumerate(_CLEARS[:2], 1)},
    STAGE_CLEAR: (0, NO_SPIN),
    LIFE_LOST: (0, NO_SPIN),
}
_REPEAT = re.compile(r"[*x](\d{1,12})(?=\+|$)", re.ASCII)
_MODIFIER = re.compile(r"([a-z][a-z0-9_-]*)(?:=(\d{1,12}))?", re.ASCII)


def parse_event(text: str) -> tuple[Move, int]:
    """An event such as `tetris+soft=3*43`, as a move and its repeat count."""
    spelt = text.strip().lower()
    repeat = _REPEAT.search(spelt)
    name, *parts = _REPEAT.sub("", spelt, count=1).split("+")
    name = name.replace("t-spin", "tspin").replace("_", "-")
    if name not in EVENTS:
        raise unknown("event", name, EVENTS)
    modifiers: dict[str, int] = {}
    for part in parts:
        if not (modifier := _MODIFIER.fullmatch(part)):
            raise TetraceError(f"{quote('+' + part)} should look like +pc or +soft=8")
        if modifier[1] in modifiers:
            raise TetraceError(f"+{modifier[1]} is given twice")
        modifiers[modifier[1]] = int(modifier[2] or 1)
    rows, spin = EVENTS[name]
    if modifiers.get(PERFECT_CLEAR) and not rows:
        raise TetraceError("a perfect clear needs a piece that clears rows")
    if repeat and not int(repeat[1]):
        raise TetraceError("a repeat count must be at least 1")
    return Move(name, rows, spin, modifiers), int(repeat[1]) if repeat else 1


def spell_event(move: Move) -> str:
    """The reverse of `parse_event`, for one piece."""
    modifiers = (f"+{k}" if k == PERFECT_CLEAR else f"+{k}={v}" for k, v in move.modifiers.items())
    return move.name + "".join(modifiers)


def spell_run(moves: Iterable[Move]) -> tuple[str, ...]:
    """The reverse of `parse_events`."""
    runs = ((event, len(list(run))) for event, run in itertools.groupby(map(spell_event, moves)))
    return tuple(event if count == 1 else f"{event}x{count}" for event, count in runs)


def parse_events(events: str | Iterable[str]) -> list[Move]:
    """The moves of some events, with repeats written out."""
    moves: list[Move] = []
    for text in _split(events):
        with error_context(f"event {quote(text)}"):
            move, count = parse_event(text)
            if len(moves) + count > MAX_EVENTS:
                raise TetraceError(f"more than the limit of {MAX_EVENTS:,} events")
        moves += [move] * count
    return moves


def _split(events: str | Iterable[str]) -> Iterator[str]:
    for text in [events] if isinstance(events, str) or not isinstance(events, Iterable) else events:
        if not isinstance(text, str):
            raise TetraceError(f"an event is text such as 'tetris', not {quote(text)}")
        yield from text.replace(",", " ").split()
