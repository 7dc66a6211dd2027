"""The Gymnasium environments' speed on one core: python bench/gym_rates.py

Each figure is CPU time, the best of interleaved passes, on the NES at level 18 with random actions.
It includes the wrappers that `gymnasium.make` adds, and starting finished games anew.
"""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

import tetrace

PASSES = 7
GAMES = 1024

Pass = Callable[[], int]  # gives the steps that it took, of all games together


def bare_game(steps: int) -> Pass:
    """`Game.step` alone, to compare with."""
    keys = np.random.default_rng(0).choice([0, 1, 64, 128], steps).tolist()

    def play() -> int:
        game = tetrace.new("nes", level=18)
        for each in keys:
            game.step(each)
        return steps

    return play


def _actions(space: Any, *shape: int) -> Any:
    return np.random.default_rng(0).integers(space.n, size=shape)


def single(name: str, steps: int) -> Pass:
    """One environment."""
    env = gymnasium.make(f"tetrace.gym:{name}", level=18)
    actions = _actions(env.action_space, steps)

    def play() -> int:
        env.reset(seed=0)
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return steps

    return play


def vector(name: str, steps: int) -> Pass:
    """The vector environment."""
    envs = gymnasium.make_vec(f"tetrace.gym:{name}", GAMES, level=18, threads=1)
    actions = _actions(envs.single_action_space, steps, GAMES)

    def play() -> int:
        envs.reset(seed=0)
        for each in actions:
            envs.step(each)
        return steps * GAMES

    return play


def seconds_a_step(play: Pass) -> float:
    """One pass."""
    began = time.process_time()
    steps = play()
    return (time.process_time() - began) / steps


def main() -> None:
    """Print the table of docs/gymnasium.md."""
    passes = {
        "Game.step": bare_game(5000),
        "Tetrace-v1": single("Tetrace-v1", 5000),
        f"Tetrace-v1, {GAMES:,} games": vector("Tetrace-v1", 1000),
        "TetracePlacement-v0": single("TetracePlacement-v0", 300),
        f"TetracePlacement-v0, {GAMES:,} games": vector("TetracePlacement-v0", 20),
    }
    rounds = [list(map(seconds_a_step, passes.values())) for _ in range(PASSES)]
    for name, seconds in zip(passes, np.min(rounds, axis=0), strict=True):
        print(f"{name:36}{seconds * 1e6:8.2f} microseconds a step{1 / seconds:13,.0f} a second")


if __name__ == "__main__":
    main()
