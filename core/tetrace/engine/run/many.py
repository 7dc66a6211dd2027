"""The compiled loops over many games. Each game runs on its own, so threads can share them out."""

from typing import Any

from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.machine import start
from tetrace.engine.run.loops import run_until_event


@kernel
def start_many(states: Records, rules: Records, seeds: Any, logs: Records) -> None:
    """Begin a game on each blank state."""
    for game in range(len(states)):
        start(states[game], rules[0], seeds[game], logs[0])


@kernel
def play_many(
    states: Records, rules: Records, buttons: Any, first: int, stop: int, logs: Records
) -> None:
    """Play frames `first` to `stop` of `buttons`: one row for all games, or a row for each."""
    for game in range(len(states)):
        row = buttons[game if len(buttons) > 1 else 0]
        run_until_event(states[game], rules[0], row, logs[0], first, stop)
