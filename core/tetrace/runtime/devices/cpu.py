"""Batches on the CPU: a pool of threads over loops that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.parts.ledger import new_logs
from tetrace.engine.players.autoplay import autoplay_many
from tetrace.engine.players.state import Tally
from tetrace.engine.run import many
from tetrace.errors import require_int
from tetrace.runtime.devices import Report
from tetrace.runtime.setup import Setup

MAX_THREADS = 1024
_CALL_FRAMES = 1 << 21  # in one compiled call, so that Ctrl-C is felt within a fraction of a second
_WORTH_A_THREAD = 1 << 16  # frames
_SHARES = 16  # for each thread, so that games of uneven length even out
_REPORT_SECONDS = 0.1

# Plays the games in a slice, a little at each step, giving the nominal frames that it has covered.
Job = Callable[[slice], Iterator[int]]


def usable_cores() -> int:
    """The cores that this process may run on."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """The threads that a caller asks for; all cores by default."""
    return usable_cores() if threads is None else require_int("threads", threads, 1, MAX_THREADS)


def new_states(setup: Setup, seeds: NDArray[np.int64]) -> Records:
    """A new game for each seed."""
    states = np.empty(len(seeds), setup.blank.dtype)
    as_int64(states)[:] = as_int64(setup.blank)
    many.start_many(states, setup.rules, seeds, new_logs(wanted=False))
    return states


def share_out(job: Job, games: int, frames: int, threads: int, report: Report) -> None:
    """Run `job` over games of so many frames. An exception, as from Ctrl-C, stops every thread."""
    total = games * frames
    threads = min(threads, games, total // _WORTH_A_THREAD)
    if threads <= 1:
        done = 0
        for covered in job(slice(0, games)):
            done += covered
            report(done / total)
        return

    size = -(-games // (threads * _SHARES))
    shares = iter([slice(first, min(first + size, games)) for first in range(0, games, size)])
    progress, stopped = [0] * threads, threading.Event()

    def work(worker: int) -> None:
        for share in shares:
            for covered in job(share):
                progress[worker] += covered
                if stopped.is_set():
                    return

    with ThreadPoolExecutor(threads) as pool:
        try:
            workers = [pool.submit(work, worker) for worker in range(threads)]
            while wait(workers, _REPORT_SECONDS).not_done:
                report(sum(progress) / total)
        finally:
            stopped.set()
    for worker in workers:
        worker.result()
    report(1.0)


class Cpu:
    """See `Device`."""

    def __init__(self, setup: Setup, threads: int | None) -> None:
        self._setup = setup
        self._threads = thread_count(threads)
        self._states = setup.blank[:0]
        self.timed = False

    def _playable(self) -> Records:
        return self._setup.variant.machine.timed(self._states) if self.timed else self._states

    def begin(self, seeds: NDArray[np.int64]) -> None:
        self._states = new_states(self._setup, seeds)

    def states(self) -> Records:
        return self._states

    def edited(self) -> None:
        pass

    def put(self, first: int, states: Records) -> None:
        if not len(self._states):
            self._states = states
        as_int64(self._states)[first : first + len(states)] = as_int64(states)

    def run(self, buttons: Buttons, first: int, stop: int, report: Report) -> None:
        states, rules, logs = self._playable(), self._setup.rules, new_logs(wanted=False)
        together = max(_CALL_FRAMES // (stop - first), 1)

        def job(games: slice) -> Iterator[int]:
            for game in range(games.start, games.stop, together):
                some = slice(game, min(game + together, games.stop))
                rows = buttons[some] if len(buttons) > 1 else buttons
                for begin in range(first, stop, _CALL_FRAMES):
                    end = min(begin + _CALL_FRAMES, stop)
                    many.play_many(states[some], rules, rows, begin, end, logs)
                    yield (some.stop - some.start) * (end - begin)

        share_out(job, len(states), stop - first, self._threads, report)

    def play(
        self, strategies: Records, players: Records, tallies: Records | None, report: Report
    ) -> None:
        frames, setup = int(players["frames_left"].max()), self._setup
        budget = _CALL_FRAMES // 8 if strategies[0].is_bot else _CALL_FRAMES
        playable = self._playable()
        unused, blank = np.zeros(1, dtype_of(Tally)), as_int64(setup.blank)[0]

        def job(games: slice) -> Iterator[int]:
            logs, some = new_logs(wanted=tallies is not None), games
            while some.start < some.stop:
                states, before = playable[some], int(players["frames_left"][some.start])
                counts = unused if tallies is None else tallies[some]
                done, _ = autoplay_many(
                    states,
                    setup.rules,
                    strategies,
                    players[some],
                    counts,
                    logs,
                    as_int64(states),
                    blank,
                    budget,
                )
                some = slice(some.start + done, some.stop)
                left = int(players["frames_left"][some.start]) if some.start < some.stop else frames
                yield before + done * frames - left

        share_out(job, len(self._states), frames, self._threads, report)
