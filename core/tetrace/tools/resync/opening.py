"""Mending the way through the menus, which chooses a game's first pieces and its garbage."""

from collections.abc import Iterator

import numpy as np

from tetrace.engine.parts.buttons import START
from tetrace.formats.movie import Movie
from tetrace.tools.resync.course import Course, Unmendable, dealt_fields, joined
from tetrace.tools.resync.variations import realigned

_LONGEST_WAIT = 1000  # frames; about one wait in 49 deals the first two pieces
_MOMENTS = 1000
_PRESSES = 3  # a press during the load does nothing, so the last may not be the one that counts

Tries = Iterator[
    tuple[int, Iterator[bytes]]
]  # the frames that are kept, and buttons to follow them


def _on_time(own: Course, model: Course, number: int, since: int, keep: int) -> Tries:
    """The original's buttons after the edit, with the frames that it added or cut made up for."""
    late, end = len(own.movie) - len(model.movie), model.spawns[number].frames
    if keep >= since and 0 <= keep - late < end:
        yield keep, realigned(model.buttons[keep - late : end].tobytes(), late, _MOMENTS)


def _waiting(own: Course, number: int, since: int) -> Tries:
    """The movie's own buttons, with a longer wait before the Start that begins the game."""
    buttons = own.buttons[: own.spawns[number].frames if number < len(own.spawns) else 0]
    presses = np.flatnonzero(np.diff((buttons & START).astype(int), prepend=0) > 0)
    for press in presses[presses >= max(since, 1)][::-1][:_PRESSES].tolist():
        held, rest = buttons[press - 1 : press].tobytes(), buttons[press:].tobytes()
        yield press, _padded(held, rest)


def _padded(held: bytes, rest: bytes) -> Iterator[bytes]:
    return (held * wait + rest for wait in range(1, _LONGEST_WAIT))


def mend_opening(own: Course, model: Course, number: int, keep: int) -> Movie:
    """Make the game that begins with this piece begin as the model's does.

    The level may differ only if the edit has chosen another, and nothing after it undoes that.
    """
    spawn, begun = model.spawns[number], number < len(own.spawns)
    since = own.landings[number - 1].frames if number else 0
    for level, tries in (
        (spawn.level, _on_time(own, model, number, since, keep)),
        (own.spawns[number].level if begun else 0, _waiting(own, number, since)),
    ):
        for kept, rows in tries:
            stepper = own.game_at(kept)
            for new in filter(None, rows):
                s = stepper.preview(stepper.states, np.frombuffer(new, np.uint8))[-1]
                dealt = tuple(int(s[name]) for name in dealt_fields(stepper))
                if s.active and (dealt, s.rows.tobytes(), s.level) == (*spawn[1:3], level):
                    return joined(own, kept, new, model, spawn.frames)
    why = "no wait makes the game begin with the same pieces and stack"
    raise Unmendable(number, why if begun else "its game never begins")
