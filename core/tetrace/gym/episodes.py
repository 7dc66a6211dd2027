"""What all the environments share: how their episodes begin and end, and what is seen of them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetrace.engine.compile.records import LONG, Records
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.game import Game
from tetrace.gym import observing
from tetrace.gym.observing import HIGHEST_LEVEL, IN_PLAY, NO_PIECE, NUMBERS
from tetrace.runtime.setup import Setup

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}

Observation = dict[str, Any]
Info = dict[str, Any]


def check_options(render_mode: str | None, keywords: Mapping[str, Any]) -> None:
    """Refuse what no environment can do."""
    if render_mode not in (None, *METADATA["render_modes"]):
        raise unknown("render_mode", render_mode, METADATA["render_modes"])
    if "start" in keywords or "seed" in keywords:
        raise TetraceError("episodes start in play, and reset() takes the seed")


def step_limit(max_episode_steps: int | None) -> float:
    """The step on which an episode is truncated. Gymnasium gives -1 for none."""
    if not max_episode_steps or max_episode_steps == -1:
        return math.inf
    return require_int("max_episode_steps", max_episode_steps, 1, LONG)


def draw_seed(setup: Setup, generator: np.random.Generator) -> int:
    """A seed for the game's own randomizer."""
    valid = setup.variant.machine.seeds
    return valid[int(generator.integers(len(valid)))]


def indices(actions: Any, count: int) -> NDArray[np.int64]:
    """Actions as an array, if each is one of `count`."""
    try:
        array = np.asarray(actions)
    except ValueError:  # rows of different lengths
        array = np.asarray(None)
    if array.dtype.kind not in "iu" or (array < 0).any() or (array >= count).any():
        raise TetraceError(f"an action is a number from 0 to {count - 1}, not {quote(actions)}")
    return array.astype(np.int64)


class View:
    """The observations of games of one variant."""

    def __init__(self, setup: Setup) -> None:
        self._setup, r = setup, setup.rules[0]
        self.shape = int(r.field_height), int(r.field_width)

    def spaces(self) -> dict[str, spaces.Space[Any]]:
        """Those of one game's observation."""
        return {
            "board": spaces.Box(0, IN_PLAY, self.shape, np.int8),
            "piece": spaces.Discrete(NO_PIECE + 1),
            "next": spaces.Discrete(NO_PIECE),
            "level": spaces.Discrete(HIGHEST_LEVEL + 1),
        }

    def arrays(self, states: Records) -> tuple[NDArray[np.int8], NDArray[np.int64]]:
        """The boards and the numbers of `observing.observe`. They are new, so may be kept."""
        boards = np.empty((len(states), *self.shape), np.int8)
        numbers = np.empty((NUMBERS, len(states)), np.int64)
        observing.observe(states, self._setup.rules, boards, numbers)
        return boards, numbers


def named(board: Any, numbers: Any) -> tuple[Observation, Info]:
    """The observation and the info, from `View.arrays` or from one game's part of them."""
    piece, coming, level, score, lines, frame = numbers[: observing.POINTS]
    observation = {"board": board, "piece": piece, "next": coming, "level": level}
    return observation, {"score": score, "lines": lines, "frame": frame}


def picture(game: Game) -> NDArray[np.uint8]:
    """A game as an RGB array."""
    return np.array(game.image(scale=1).convert("RGB"))
