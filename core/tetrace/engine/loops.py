"""The compiled loops that play given buttons. A call from Python costs as much as 50 frames."""

from typing import Any

import numpy as np

from tetrace.engine.common import Rules, State
from tetrace.engine.jit import entry, inner, rarely, wide
from tetrace.engine.ledger import ROOM, Log, file_entries
from tetrace.engine.machine import advance
from tetrace.engine.records import Records


@inner
def copy_words(source: Any, origin: int, target: Any, destination: int) -> None:
    """Copy one state between two `records.words` views."""
    for word in range(source.shape[1]):
        target[destination, word] = source[origin, word]


@inner
def play_until_news(s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int) -> int:
    """The hot loop: play until the log has an entry. Returns the index of the next frame."""
    frame = first
    while True:
        advance(s, r, wide(buttons[np.uint64(frame)]), log)
        frame += 1
        if rarely(log.count) or rarely(frame == stop):
            return frame


@entry
def play(
    states: Records, rules: Records, buttons: Any, logs: Records, book: Any, own: Any, tape: Any
) -> tuple[int, int]:
    """Play one game until the buttons end or the book is full. Returns frames and entries.

    `own` is the state as words. Unless `tape` is empty, it gets a copy after every frame.
    """
    s, r, log = states[0], rules[0], logs[0]
    played = filed = 0
    while played < len(buttons) and filed + ROOM <= len(book):
        played = play_until_news(
            s, r, buttons, log, played, played + 1 if len(tape) else len(buttons)
        )
        if len(tape):
            copy_words(own, 0, tape, played - 1)
        filed = file_entries(s, log, book, filed)
    return played, filed
