"""The inside of a `Batch`: many states of one set-up, on a device."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import LONG, Records
from tetrace.errors import require_int
from tetrace.progress import Progress, reporting
from tetrace.runtime.devices import open_device
from tetrace.runtime.setup import Setup

MAX_GAMES = 1 << 26

Numbers = NDArray[np.int64]


class BatchStepper:
    """Many games, as the tools see them. `batch_stepper_of` gets it from a `Batch`."""

    def __init__(self, setup: Setup, device: str, threads: int | None) -> None:
        self.setup, self.device = setup, open_device(device, setup, threads)

    def play(
        self,
        strategies: Records,
        players: Records,
        frames: int,
        tallies: Records | None,
        progress: Progress,
    ) -> None:
        players["frames_left"] = require_int("frames", frames, 0, LONG // MAX_GAMES)
        if frames:
            with reporting(progress, "Playing") as report:
                self.device.play(strategies, players, tallies, report)
            self.check_supply()

    def check_supply(self) -> None:
        if self.setup.supplied and (flags := self.field("ran_out")).any():
            game = int((flags != 0).argmax())
            when = f"in game {game} by frame {self.field('frame')[game]:,}, so its results are void"
            raise self.setup.ran_out(flags[game], when)

    def field(self, name: str) -> Numbers:
        return self.device.states()[name].astype(np.int64)


class _Wrapper(Protocol):
    _stepper: BatchStepper


def batch_stepper_of(batch: _Wrapper) -> BatchStepper:
    """The inside of a `Batch`."""
    return batch._stepper
