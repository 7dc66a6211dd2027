"""The one error that bad input raises, and helpers that word it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

_LONGEST_QUOTE = 60
_MOST_CHOICES_LISTED = 12


class TetraceError(ValueError):
    """Bad input. The message names the place and the cause, and is fit to show to a user."""


class TetraceWarning(UserWarning):
    """Input that was accepted, with a doubt that the user should know of."""


def quote(value: object) -> str:
    """A user's value, short and with no control characters, for use in a message."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def unknown(kind: str, name: object, known: Iterable[str]) -> TetraceError:
    """The error for a name that is not among `known`, with a suggestion after a near miss."""
    choices = list(known)
    near = difflib.get_close_matches(str(name)[:_LONGEST_QUOTE].lower(), choices, n=1)
    hint = ""
    if near:
        hint = f"; did you mean '{near[0]}'?"
    elif 0 < len(choices) <= _MOST_CHOICES_LISTED:
        hint = f"; choose from {', '.join(choices)}"
    return TetraceError(f"unknown {kind} {quote(name)}{hint}")


def expect(name: str, value: object, kind: Any, words: str) -> None:
    """Refuse a caller's `value` that is not of this `kind`, which `words` describe."""
    if not isinstance(value, kind):
        raise TetraceError(f"{name} must be {words}, not {quote(value)}")


def missing_extra(feature: str, extra: str) -> TetraceError:
    """The error for a feature whose optional dependency is not installed."""
    return TetraceError(f'{feature} needs an extra: run pip install ".[{extra}]" in the checkout')


@contextmanager
def error_context(where: object) -> Iterator[None]:
    """Put `where` (a file, a line, a key) in front of any TetraceError raised inside."""
    try:
        yield
    except TetraceError as error:
        raise TetraceError(f"{where}: {error}") from None


def require_int(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TetraceError(f"{name} must be a whole number, not {quote(value)}")
    if not low <= int(value) <= high:
        allowed = f"{low:,}" if low == high else f"from {low:,} to {high:,}"
        raise TetraceError(f"{name} must be {allowed}, not {quote(int(value))}")
    return int(value)
