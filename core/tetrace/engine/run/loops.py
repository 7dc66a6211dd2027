"""The compiled loops that play given buttons. A call from Python costs as much as 50 frames."""

from typing import Any

import numpy as np

from tetrace.engine.compile.jit import inner, rarely, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.machine import advance, burst, hands_over
from tetrace.engine.parts.ledger import ROOM, Log, file_entries


@inner
def copy_words(source: Any, origin: int, target: Any, destination: int) -> None:
    """Copy one state between two `records.as_int64` views."""
    for word in range(source.shape[1]):
        target[destination, word] = source[origin, word]


@inner
def run_until_event(s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int) -> int:
    """The hot loop: play until the log has an entry. Returns the index of the next frame."""
    frame = first
    while True:
        frame = burst(s, r, buttons, log, frame, stop)
        if rarely(log.count) or rarely(frame == stop):
            return frame
        advance(s, r, wide(buttons[np.uint64(frame)]), log)
        frame += 1
        if rarely(log.count) or rarely(frame == stop):
            return frame


@kernel
def play(
    states: Records,
    rules: Records,
    buttons: Any,
    logs: Records,
    ledger_buffer: Any,
    state_words: Any,
    history: Any,
    counts: Any,
) -> None:
    """Play one game until the buttons end or the buffer is full.

    `counts` gets the frames and the entries: unlike a result, Ctrl-C cannot lose it.
    `state_words` is the state as words. `history`, unless empty, gets a copy after every frame.
    It also stops where the timed step must take over, which is always after an entry in the log.
    """
    s, r, log = states[0], rules[0], logs[0]
    played = filed = 0
    while played < len(buttons) and filed + ROOM <= len(ledger_buffer) and not hands_over(s):
        played = run_until_event(
            s, r, buttons, log, played, played + 1 if len(history) else len(buttons)
        )
        if len(history):
            copy_words(state_words, 0, history, played - 1)
        filed = file_entries(s, log, ledger_buffer, filed)
    counts[0], counts[1] = played, filed
