"""Gymnasium environments over any variant: `gymnasium.make("tetrace.gym:Tetrace-v0")`.

An action is one byte of buttons. The reward is the change of the score and the bank together.
An observation has `board` (0 empty, 1 locked, 2 the piece in play), `piece` and `next` (an index
into "TJZOSLI"; `piece` is 7 while none can be moved) and `level`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace import variants
from tetrace.batch import Batch
from tetrace.engine.contract.common import PIECES, TURNS
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import to_buttons
from tetrace.errors import TetraceError, missing_extra, require_int, unknown
from tetrace.game import Game
from tetrace.runtime.batch import batch_stepper_of
from tetrace.runtime.stepper import Stepper

try:
    import gymnasium
except ImportError:
    raise ImportError(str(missing_extra("tetrace.gym", "gym"))) from None
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

__all__ = ["TetraceEnv", "TetraceVectorEnv"]

ID = "Tetrace-v0"
NO_PIECE = len(PIECES)
MAX_FRAME_SKIP = 1000
_HIGHEST_LEVEL = 9999

Observation = dict[str, Any]


class TetraceVectorEnv(VectorEnv[Observation, Any, Any]):
    """Many games in one `Batch`. One that has ended starts anew on the next step.

    Args:
        num_envs: How many games.
        variant: An id, an alias or the path of a .toml file.
        frame_skip: The frames for which each action is held.
        render_mode: None or "rgb_array".
        max_episode_steps: Where an episode is truncated.
        keywords: Those of `tetrace.new`, but for `seed` and `start`: `level`, `board`, switches...
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": 60,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        variant: variants.Name = "nes-ntsc",
        *,
        frame_skip: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render_mode", render_mode, ["rgb_array"])
        if "start" in keywords or "seed" in keywords:
            raise TetraceError("episodes start in play, and reset() takes the seed")
        self._batch = Batch(variant, games=num_envs, **keywords)
        self._frame_skip = require_int("frame_skip", frame_skip, 1, MAX_FRAME_SKIP)
        self._most_frames = (max_episode_steps or np.inf) * frame_skip
        self._ended = np.zeros(num_envs, bool)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = self.metadata | {"render_fps": self._batch.variant.frame_rate / frame_skip}

        r = self._batch.variant.rules[0]
        # For each pose, the rows and columns of its four cells.
        poses = [
            board.cells_of(r, piece, turn) for piece in range(NO_PIECE) for turn in range(TURNS)
        ]
        self._cells = np.array(poses).transpose(2, 0, 1)
        self.single_action_space = spaces.Discrete(256)
        self.single_observation_space = spaces.Dict(
            board=spaces.Box(0, 2, (int(r.field_height), int(r.field_width)), np.int8),
            piece=spaces.Discrete(NO_PIECE + 1),
            next=spaces.Discrete(NO_PIECE),
            level=spaces.Discrete(_HIGHEST_LEVEL + 1),
        )
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        batch = self._batch
        states, cells = batch_stepper_of(batch).device.states(), batch.board
        moving = states["active"] == 1
        xs, ys = self._cells[:, states["piece"] * TURNS + states["turn"]]
        xs, ys = xs + states["x"][:, None], ys + states["y"][:, None]
        seen = (
            moving[:, None] & (ys >= 0) & (ys < cells.shape[1]) & (xs >= 0) & (xs < cells.shape[2])
        )
        cells[seen.nonzero()[0], ys[seen], xs[seen]] = 2
        observation = {
            "board": cells,
            "piece": np.where(moving, batch_stepper_of(batch).field("piece"), NO_PIECE),
            "next": batch_stepper_of(batch).field("next"),
            "level": np.minimum(batch.level, _HIGHEST_LEVEL),
        }
        info: dict[str, Any] = {
            name: batch_stepper_of(batch).field(name) for name in ("score", "lines", "frame")
        }
        return observation, info | {f"_{name}": np.ones(len(batch), bool) for name in info}

    def _restart(self, games: NDArray[np.intp]) -> None:
        valid = self._batch.variant.machine.seeds
        for game in games:
            seed = valid[int(self.np_random.integers(len(valid)))]
            self._batch[game] = Game(
                Stepper.begin(replace(batch_stepper_of(self._batch).setup, seed=seed))
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every game anew."""
        super().reset(seed=seed)
        self._restart(np.arange(self.num_envs))
        self._ended[:] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Hold one byte of buttons in each game for `frame_skip` frames."""
        batch, keys = self._batch, to_buttons(np.asarray(actions))
        if keys.shape != (self.num_envs,):
            raise TetraceError(f"actions must have the shape ({self.num_envs},), not {keys.shape}")
        before = batch.score + batch.banked
        batch.run(np.repeat(keys[:, None], self._frame_skip, axis=1))
        self._restart(self._ended.nonzero()[0])
        rewards = np.where(self._ended, 0.0, batch.score + batch.banked - before)
        terminated, truncated = batch.over, batch.frame >= self._most_frames
        self._ended = terminated | truncated
        observation, info = self._observe()
        return observation, rewards, terminated, truncated, info

    def render(self) -> Any:
        """Each game's picture as an RGB array."""
        if self.render_mode is None:
            return None
        return tuple(np.array(game.image(scale=1).convert("RGB")) for game in self._batch)


class TetraceEnv(gymnasium.Env[Observation, Any]):
    """One game. It takes the arguments of `TetraceVectorEnv`, but for `num_envs`."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012

    def __init__(
        self, variant: variants.Name = "nes-ntsc", render_mode: str | None = None, **keywords: Any
    ) -> None:
        self._one = one = TetraceVectorEnv(1, variant, render_mode=render_mode, **keywords)
        self.action_space, self.observation_space = (
            one.single_action_space,
            one.single_observation_space,
        )
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": one.metadata["render_fps"]}

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._one._batch[0]

    @staticmethod
    def _first(values: dict[str, Any]) -> dict[str, Any]:
        return {key: each[0] for key, each in values.items() if not key.startswith("_")}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a new game."""
        super().reset(seed=seed)
        self._one.np_random = self.np_random
        observation, info = self._one.reset()
        return self._first(observation), self._first(info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Hold one byte of buttons for `frame_skip` frames."""
        self._one._ended[:] = False  # here it is for the caller to reset
        observation, rewards, terminated, truncated, info = self._one.step([action])
        outcome = float(rewards[0]), bool(terminated[0]), bool(truncated[0])
        return self._first(observation), *outcome, self._first(info)

    def render(self) -> Any:
        """The picture as an RGB array."""
        pictures = self._one.render()
        return pictures and pictures[0]


gymnasium.register(
    ID, entry_point=f"{__name__}:TetraceEnv", vector_entry_point=f"{__name__}:TetraceVectorEnv"
)
