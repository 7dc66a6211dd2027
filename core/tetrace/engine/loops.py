"""The compiled loops that play given buttons. A call from Python costs as much as 50 frames."""

from typing import Any

from tetrace.engine.jit import entry, inner, rarely, wide
from tetrace.engine.ledger import ROOM, file_entries
from tetrace.engine.machine import advance
from tetrace.engine.records import Records


@inner
def copy_words(source: Any, origin: int, target: Any, destination: int) -> None:
    """Copy one state between two `records.words` views."""
    for word in range(source.shape[1]):
        target[destination, word] = source[origin, word]


@entry
def play(
    states: Records, rules: Records, buttons: Any, logs: Records, book: Any, own: Any, tape: Any
) -> tuple[int, int]:
    """Play one game until the buttons end or the book is full. Returns frames and entries.

    `own` is the state as words. Unless `tape` is empty, it gets a copy after every frame.
    """
    s, r, log = states[0], rules[0], logs[0]
    filed = 0
    for frame in range(len(buttons)):
        advance(s, r, wide(buttons[frame]), log)
        if rarely(len(tape)):
            copy_words(own, 0, tape, frame)
        if rarely(log.count):
            filed = file_entries(s, log, book, filed)
            if filed + ROOM > len(book):
                return frame + 1, filed
    return len(buttons), filed
