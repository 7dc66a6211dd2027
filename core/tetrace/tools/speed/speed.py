"""Measuring frames a second: live frames only, compiling apart, and the final states checked."""

import time
from typing import NamedTuple

import numpy as np

from tetrace import variants
from tetrace.batch import Batch
from tetrace.engine.compile.records import as_int64, clone
from tetrace.game import new
from tetrace.players import new_players, strategy_of
from tetrace.runtime.batch import batch_stepper_of
from tetrace.runtime.devices.cpu import thread_count
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.simulation.trial import record_player

_FRAMES = 1 << 14  # of each game in one pass
_GAMES_A_THREAD = 1024
_GPU_GAMES = 1 << 19


class Speed(NamedTuple):
    """One measurement."""

    variant: str
    level: int
    device: str
    threads: int | None
    frames: int  # in each pass
    frames_per_second: float  # of the fastest pass, by the wall clock
    start_seconds: float  # for compiling, or loading what was compiled
    checked: bool  # whether the final states were right


def _agrees(batch: Batch, level: int | None, frames: int) -> bool:
    """Whether the batch's first game is as a single `Game` leaves it, given the same buttons."""
    variant = batch.variant
    alone, players = Batch(variant, games=1, level=level), new_players(np.zeros(1, np.int64))
    players["seed"] = variant.machine.seeds.start
    buttons = record_player(alone, strategy_of("random", variant, restart=True), players, frames)
    game = new(variant, seed=int(players["seed"][0]), level=level)
    game.run(buttons[len(buttons) - int(alone.frame[0]) :])
    return stepper_of(game).states.tobytes() == stepper_of(batch[0]).states.tobytes()


def measure(
    variant: variants.Name,
    *,
    level: int | None = None,
    device: str = "cpu",
    threads: int | None = None,
    seconds: float = 1.0,
) -> Speed:
    """Time random input, with each finished game replaced at once so that every frame is live."""
    threads = None if device == "cuda" else thread_count(threads)
    began = time.perf_counter()
    small = Batch(variant, games=1, level=level, device=device, threads=threads)
    first_level = int(small.level[0])
    small.play("random", 1, restart=True)
    start_seconds = time.perf_counter() - began

    games, frames = _GAMES_A_THREAD * threads if threads else _GPU_GAMES, _FRAMES
    times: list[float] = []
    first, alike = None, True
    while len(times) < 2 or sum(times) < seconds:
        batch = Batch(variant, games=games, level=level, device=device, threads=threads)
        began = time.perf_counter()
        batch.play("random", frames, restart=True)
        times.append(time.perf_counter() - began)
        if len(times) <= 2:
            states = batch_stepper_of(batch).device.states()
            first = clone(states) if first is None else first
            alike &= np.array_equal(as_int64(first), as_int64(states))
    checked = alike and _agrees(batch, level, frames)
    rate = games * frames / min(times)
    facts = batch.variant.id, first_level, device, threads, games * frames
    return Speed(*facts, round(rate), round(start_seconds, 2), checked)
