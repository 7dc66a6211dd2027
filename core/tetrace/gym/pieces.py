"""The environments in which an action is a placement, which is then played with real buttons."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetrace import variants
from tetrace.engine.finder.features import FEATURES
from tetrace.engine.finder.spots import MAX_PLACEMENTS
from tetrace.game import Game
from tetrace.gym import episodes
from tetrace.gym.episodes import Info, Observation
from tetrace.gym.vector import BatchEnv, Flags
from tetrace.runtime.batch_finder import Hands
from tetrace.runtime.batch_placements import states_of

MAX_FEATURE = 1 << 14  # more than the wells of the largest field can add up to


class TetracePlacementVectorEnv(BatchEnv):
    """Many games in one `Batch`. An action is an index into a game's list of placements.

    Args:
        num_envs: How many games.
        variant: An id, an alias or the path of a .toml file.
        tap_rate: As for `Batch.placements`, and so are `das` and `reaction`.
        render_mode: None or "rgb_array".
        max_episode_steps: The pieces after which an episode is truncated.
        keywords: Those of `Batch`, but for `seeds` and `start`: `level`, `board`, `settings`...
    """

    def __init__(
        self,
        num_envs: int = 1,
        variant: variants.Name = "nes-ntsc",
        *,
        tap_rate: float | None = None,
        das: bool = False,
        reaction: int = 0,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        super().__init__(num_envs, variant, render_mode, max_episode_steps, keywords)
        self._hands = Hands(tap_rate, das, reaction)
        self._counts = np.zeros(num_envs, np.int64)  # of each game's placements
        self.metadata = self.metadata | {"render_fps": 4}
        above = int(self._games.setup.rules[0].hidden_rows)
        self._set_spaces(
            MAX_PLACEMENTS,
            action_mask=spaces.MultiBinary(MAX_PLACEMENTS),
            cells=spaces.Box(-above, max(self._view.shape), (MAX_PLACEMENTS, 4, 2), np.int8),
            features=spaces.Box(0, MAX_FEATURE, (MAX_PLACEMENTS, len(FEATURES)), np.float32),
        )

    def action_masks(self) -> Flags:
        """By game and action, whether it is a placement."""
        return np.arange(MAX_PLACEMENTS) < self._counts[:, None]

    def _act(self, actions: Any) -> Info:
        chosen = self._one_each(episodes.indices(actions, MAX_PLACEMENTS))
        # Gymnasium wants every action of the space to work, so a masked one wraps round the list.
        self._games.place(chosen % np.maximum(self._counts, 1))
        return {"invalid_action": (chosen >= self._counts) & (self._counts > 0) & ~self._ended}

    def _observe(self) -> tuple[Observation, Info, Flags]:
        found = self._games.placements(self._hands)
        self._counts, most = found.count, found.mask.shape[1]
        observation, info = episodes.named(*self._view.arrays(states_of(found, in_play=True)))
        cells = np.zeros((self.num_envs, MAX_PLACEMENTS, 4, 2), np.int8)
        features = np.zeros((self.num_envs, MAX_PLACEMENTS, len(FEATURES)), np.float32)
        cells[:, :most] = found.cells
        features[:, :most] = np.stack([found.features[name] for name in FEATURES], axis=-1)
        mask = self.action_masks().astype(np.int8)
        observation |= {"action_mask": mask, "cells": cells, "features": features}
        return observation, info | {"action_mask": mask.copy()}, found.count == 0


class TetracePlacementEnv(gymnasium.Env[Observation, Any]):
    """One game. It takes the arguments of `TetracePlacementVectorEnv`, but for `num_envs`."""

    metadata: dict[str, Any] = episodes.METADATA

    def __init__(
        self, variant: variants.Name = "nes-ntsc", render_mode: str | None = None, **keywords: Any
    ) -> None:
        self._one = one = TetracePlacementVectorEnv(1, variant, render_mode=render_mode, **keywords)
        self.action_space = one.single_action_space
        self.observation_space = one.single_observation_space
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": one.metadata["render_fps"]}

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._one._batch[0]

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is a placement."""
        return np.asarray(self._one.action_masks()[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start a new game."""
        super().reset(seed=seed)
        self._one.np_random = self.np_random
        observation, info = self._one.reset()
        return _first(observation), _first(info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Play one placement, and on until the next piece can be moved."""
        self._one._ended[:] = False  # here it is for the caller to reset
        observation, rewards, terminated, truncated, info = self._one.step([action])
        outcome = float(rewards[0]), bool(terminated[0]), bool(truncated[0])
        return _first(observation), *outcome, _first(info)

    def render(self) -> Any:
        """The picture as an RGB array."""
        return self.render_mode and episodes.picture(self.game)


def _first(values: dict[str, Any]) -> dict[str, Any]:
    return {key: each[0] for key, each in values.items() if not key.startswith("_")}
