"""Where a batch's states live and run: the CPU's threads, or a GPU."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, quote
from tetrace.runtime.setup import Setup

Report = Callable[[float], None]  # told the share of the work that is done


class Device(Protocol):
    """The states of many games of one set-up."""

    timed: bool  # whether they are played by the machine's timed step

    def begin(self, seeds: NDArray[np.int64]) -> None:
        """Make one new game for each seed."""

    def states(self) -> Records:
        """The states as they are now. Whoever changes them must call `edited`."""

    def edited(self) -> None:
        """Take up the changes that were made to `states`."""

    def put(self, first: int, states: Records) -> None:
        """Overwrite the states from index `first` on."""

    def run(self, buttons: Buttons, first: int, stop: int, report: Report) -> None:
        """Play frames `first` to `stop` of buttons of the shape (1 or games, frames)."""

    def play(
        self, strategies: Records, players: Records, tallies: Records | None, report: Report
    ) -> None:
        """Let the players use up their frames, or play until a game needs the timed step.

        `players` and `tallies` are changed in place.
        """


def open_device(name: str, setup: Setup, threads: int | None) -> Device:
    """The device of this name, or an error that says why it cannot be had."""
    if name == "cpu":
        from tetrace.runtime.devices.cpu import Cpu

        return Cpu(setup, threads)
    if name == "cuda":
        from tetrace.runtime.devices.gpu import Gpu

        return Gpu(setup)
    raise TetraceError(f"unknown device {quote(name)}; choose from cpu, cuda (an NVIDIA GPU)")
