"""Batches on an NVIDIA GPU. The states stay on the device until someone reads them."""

import importlib.util
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.engine.players.state import Tally
from tetrace.errors import TetraceError, missing_extra
from tetrace.runtime.devices import Report
from tetrace.runtime.setup import Setup

_BLOCK = 128  # threads
_LAUNCH_FRAMES = 1 << 31  # over all games: a fraction of a second, so that Ctrl-C is felt
_LONGEST_LAUNCH = 1 << 16  # frames of one game, for the same reason
_UPLOAD_BYTES = 1 << 28


class Gpu:
    """See `Device`."""

    def __init__(self, setup: Setup) -> None:
        if importlib.util.find_spec("numba_cuda") is None:
            raise missing_extra('device="cuda"', "cuda")
        from numba import cuda

        if not cuda.is_available():
            raise TetraceError('device="cuda": no NVIDIA GPU with a working driver was found')
        from tetrace.engine.run import gpu

        self._cuda, self._kernels, self._setup = cuda, gpu, setup
        self._rules = cuda.to_device(setup.rules)
        self._blank = cuda.to_device(as_int64(setup.blank)[0])
        self._logs = cuda.to_device(new_logs(wanted=False))
        self._states: Any = None
        self._words: Any = None
        self.timed = False
        self._copy: Records | None = None  # on the host, while it is up to date

    def _allocate(self, games: int) -> None:
        dtype = self._setup.blank.dtype
        try:
            self._states = self._cuda.device_array(games, dtype)
        except Exception as error:  # the driver's classes of error vary with its bindings
            raise TetraceError(f"the GPU has no room for {games:,} games: {error}") from None
        self._words = self._states.view(np.int64).reshape(games, dtype.itemsize // 8)

    def _launch(self, kernel: Callable[..., None], *arguments: Any) -> None:
        self._copy = None
        machine, states = self._setup.variant.machine, self._states
        if self.timed:
            machine = machine.timed_machine
            states = states.view(machine.state_dtype)
        compiled, files = self._kernels.compiled(kernel, machine.name)
        unsealed = files if files and not compiled.overloads else None
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*Grid size")  # a small batch is no mistake
            launch = compiled[-(-len(self._states) // _BLOCK), _BLOCK]
            launch(states, self._words, self._rules, *arguments)
        self._cuda.synchronize()
        if unsealed:
            unsealed.seal()

    def _span(self, total: int) -> int:
        return max(min(total // len(self._states), _LONGEST_LAUNCH), 1)

    def begin(self, seeds: NDArray[np.int64]) -> None:
        self._allocate(len(seeds))
        self._launch(
            self._kernels.start_games, self._cuda.to_device(seeds), self._blank, self._logs
        )

    def states(self) -> Records:
        if self._copy is None:
            self._copy = self._words.copy_to_host().reshape(-1).view(self._setup.blank.dtype)
        return self._copy

    def edited(self) -> None:
        self._words.copy_to_device(as_int64(self.states()))

    def put(self, first: int, states: Records) -> None:
        if self._states is None:
            self._allocate(len(states))
        self._words[first : first + len(states)].copy_to_device(as_int64(states))
        if self._copy is not None:
            as_int64(self._copy)[first : first + len(states)] = as_int64(states)

    def run(self, buttons: Buttons, first: int, stop: int, report: Report) -> None:
        span = self._span(_UPLOAD_BYTES if len(buttons) > 1 else _LAUNCH_FRAMES)
        for begin in range(first, stop, span):
            end = min(begin + span, stop)
            on_device = self._cuda.to_device(np.ascontiguousarray(buttons[:, begin:end]))
            self._launch(self._kernels.play_games, on_device, end - begin, self._logs)
            report((end - first) / (stop - first))

    def play(
        self, strategies: Records, players: Records, tallies: Records | None, report: Report
    ) -> None:
        cuda, is_bot = self._cuda, bool(strategies[0].is_bot)
        frames = int(players["frames_left"].max())
        kernel = self._kernels.autoplay_kernel(is_bot, tallies is not None)
        counts = np.zeros(1, dtype_of(Tally)) if tallies is None else tallies
        held = [cuda.to_device(each) for each in (strategies, players, counts)]
        span = self._span(_LAUNCH_FRAMES) // (16 if is_bot else 1) + 1
        try:
            for first in range(0, frames, span):
                unfinished = cuda.to_device(np.zeros(1, np.int64))
                self._launch(kernel, *held, self._logs, self._blank, span, unfinished)
                if not unfinished.copy_to_host()[0]:
                    break
                report((first + span) / frames)
        finally:
            held[1].copy_to_host(players)
            held[2].copy_to_host(counts)
        report(1.0)
