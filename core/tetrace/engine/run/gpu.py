"""The GPU's kernels: one thread a game, on the same inner functions as the CPU's loops.

A thread works on a copy of its state in local memory, which the hardware interleaves between
neighbouring threads. Importing this module needs numba-cuda.
"""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numba import config, cuda

from tetrace.engine.compile import jit
from tetrace.engine.compile.cache import CacheFiles
from tetrace.engine.compile.stamp import can_cache, stamped
from tetrace.engine.contract.machine import hands_over, start
from tetrace.engine.parts.ledger import ROOM
from tetrace.engine.players.autoplay import autoplay
from tetrace.engine.run.loops import run_until_event

if not hasattr(np, "row_stack"):  # numba-cuda 0.30 uses this name, which numpy 2.5 dropped
    np.row_stack = np.vstack  # type: ignore[attr-defined,unused-ignore]


ALIGNMENT = None if config.ENABLE_CUDASIM else 8  # the simulator refuses one

if not config.ENABLE_CUDASIM:
    from numba.cuda.extending import overload

    # A GPU has no use for the hint.
    overload(jit.rarely, target="cuda")(lambda condition: lambda condition: bool(condition))


@jit.inner
def copy(source: Any, target: Any) -> None:
    for word in range(len(target)):
        target[word] = source[word]


def start_games(states: Any, words: Any, rules: Any, seeds: Any, blank: Any, logs: Any) -> None:
    """Begin each game."""
    game = cuda.grid(1)
    if game < len(states):
        copy(blank, words[game])
        start(states[game], rules[0], seeds[game], logs[0])


def play_games(states: Any, words: Any, rules: Any, buttons: Any, frames: int, logs: Any) -> None:
    """Play the first `frames` of `buttons`: one row for all games, or a row for each."""
    game = cuda.grid(1)
    if game < len(states):
        local = cuda.local.array(1, states.dtype, alignment=ALIGNMENT)
        state_words = local.view(np.int64)
        copy(words[game], state_words)
        row = buttons[game if len(buttons) > 1 else 0]
        run_until_event(local[0], rules[0], row, logs[0], 0, frames)
        copy(state_words, words[game])


@functools.cache
def autoplay_kernel(is_bot: bool, tallied: bool) -> Callable[..., None]:
    """The kernel for players. What it does not need is compiled away, to spare registers."""

    def autoplay_games(
        states: Any,
        words: Any,
        rules: Any,
        strategies: Any,
        players: Any,
        tallies: Any,
        logs: Any,
        blank: Any,
        most: int,
        unfinished: Any,
    ) -> None:
        game = cuda.grid(1)
        if game < len(states) and players[game].frames_left:
            local = cuda.local.array(1, states.dtype, alignment=ALIGNMENT)
            state_words = local.view(np.int64)
            copy(words[game], state_words)
            player = cuda.local.array(1, players.dtype, alignment=ALIGNMENT)
            player[0] = players[game]
            log = cuda.local.array(1, logs.dtype, alignment=ALIGNMENT)[0]
            log.count, log.room = 0, ROOM if tallied else 0
            tally = tallies[game if tallied else 0]
            autoplay(
                local[0],
                rules[0],
                strategies[0],
                player[0],
                tally,
                log,
                state_words,
                blank,
                is_bot,
                most,
            )
            copy(state_words, words[game])
            players[game] = player[0]
            if player[0].frames_left and not (hands_over(local[0]) and not local[0].over):
                unfinished[0] = 1

    autoplay_games.__name__ += f"_{is_bot:d}{tallied:d}"
    return autoplay_games


def register() -> None:
    """Tell numba-cuda of the inner functions."""
    jit.register("cuda", overload)


@functools.cache
def compiled(kernel: Callable[..., None], machine: str) -> tuple[Any, CacheFiles | None]:
    """A kernel for one machine, ready to launch; and its files, to be sealed once it has been."""
    if config.ENABLE_CUDASIM:
        return cuda.jit(kernel), None
    register()
    own = stamped(kernel, machine)
    if can_cache(kernel, machine):
        with suppress(RuntimeError):  # no folder can be written to: compile in every process
            cached = cuda.jit(cache=True)(own)
            files = CacheFiles(cached.stats.cache_path, own.__qualname__)
            if files.usable():
                return cached, files
    return cuda.jit(own), None
