"""The environments in which an action is buttons, held for a frame or a few."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tetrace import variants
from tetrace.engine.parts.buttons import Buttons, to_buttons
from tetrace.errors import TetraceError, error_context, quote, require_int
from tetrace.game import Game
from tetrace.gym import episodes
from tetrace.gym.episodes import Info, Observation
from tetrace.gym.observing import OVER, POINTS
from tetrace.gym.vector import BatchEnv, Flags
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper, stepper_of

# Those of Tetrace-v1. Without Start and Select, an agent cannot pause to put off losing.
ACTIONS = ("", "A", "B", "L", "LA", "LB", "R", "RA", "RB", "D", "DA", "DB", "U")
MAX_FRAME_SKIP = 1000

Actions = Sequence[str | int] | None


class _Controller:
    """From actions to buttons.

    Attributes:
        buttons: By action and frame of the step.
    """

    def __init__(self, actions: Actions, frame_skip: int) -> None:
        self._any_byte = actions is None
        with error_context("actions"):
            keys = to_buttons(range(256) if actions is None else actions)
        if isinstance(actions, str) or keys.ndim != 1 or not len(keys):
            raise TetraceError(f'actions must list buttons, as ["", "LA"], not {quote(actions)}')
        frames = require_int("frame_skip", frame_skip, 1, MAX_FRAME_SKIP)
        self.buttons: Buttons = np.repeat(keys[:, None], frames, axis=1)

    def indices(self, actions: Any) -> Any:
        """Checked actions."""
        if self._any_byte:
            return to_buttons(np.asarray(actions))
        return episodes.indices(actions, len(self.buttons))

    def index(self, action: Any) -> int:
        """One checked action, and quickly if it is a plain number."""
        with suppress(TypeError):
            if 0 <= (index := operator.index(action)) < len(self.buttons):
                return index
        indices = self.indices([action])
        if indices.shape != (1,):
            raise TetraceError(f"an action is one number, not {quote(action)}")
        return int(indices[0])


class TetraceVectorEnv(BatchEnv):
    """Many games in one `Batch`. One that has ended starts anew on the next step.

    Args:
        num_envs: How many games.
        variant: An id, an alias or the path of a .toml file.
        frame_skip: The frames for which each action is held.
        render_mode: None or "rgb_array".
        max_episode_steps: Where an episode is truncated.
        actions: The buttons of each action, such as `["", "L", "RA"]`. By default an action is
            itself a byte of buttons.
        keywords: Those of `Batch`, but for `seeds` and `start`: `level`, `board`, `settings`...
    """

    def __init__(
        self,
        num_envs: int = 1,
        variant: variants.Name = "nes-ntsc",
        *,
        frame_skip: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        actions: Actions = None,
        **keywords: Any,
    ) -> None:
        super().__init__(num_envs, variant, render_mode, max_episode_steps, keywords)
        self._controller = _Controller(actions, frame_skip)
        self.metadata = self.metadata | {"render_fps": self._batch.variant.frame_rate / frame_skip}
        self._set_spaces(len(self._controller.buttons))

    def _act(self, actions: Any) -> Info:
        chosen = self._one_each(self._controller.indices(actions))
        self._games.run(self._controller.buttons.take(chosen, axis=0))
        return {}

    def _observe(self) -> tuple[Observation, Info, Flags]:
        boards, numbers = self._view.arrays(self._games.states)
        return *episodes.named(boards, numbers), numbers[OVER] != 0


class TetraceEnv(gymnasium.Env[Observation, Any]):
    """One game. It takes the arguments of `TetraceVectorEnv`, but for `num_envs`."""

    metadata: dict[str, Any] = episodes.METADATA

    def __init__(
        self,
        variant: variants.Name = "nes-ntsc",
        render_mode: str | None = None,
        *,
        frame_skip: int = 1,
        max_episode_steps: int | None = None,
        actions: Actions = None,
        **keywords: Any,
    ) -> None:
        episodes.check_options(render_mode, keywords)
        for name in ("device", "threads"):  # they make no difference to one game
            keywords.pop(name, None)
        self._setup = setup = prepare(variant, keywords)
        self._game, self._view = Game(Stepper.begin(setup)), episodes.View(setup)
        self._controller = _Controller(actions, frame_skip)
        self._step_limit, self._steps = episodes.step_limit(max_episode_steps), 0
        self._points = self._game.score + self._game.banked
        self.action_space = spaces.Discrete(len(self._controller.buttons))
        self.observation_space = spaces.Dict(self._view.spaces())
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": setup.variant.frame_rate / frame_skip}

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._game.copy()

    def _observe(self) -> tuple[Observation, Info, bool]:
        boards, numbers = self._view.arrays(stepper_of(self._game).states)
        own = numbers[:, 0]
        self._points = int(own[POINTS])
        return *episodes.named(boards[0], own), bool(own[OVER])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start a new game."""
        super().reset(seed=seed)
        setup = replace(self._setup, seed=episodes.draw_seed(self._setup, self.np_random))
        self._game, self._steps = Game(Stepper.begin(setup)), 0
        return self._observe()[:2]

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Hold the action's buttons for `frame_skip` frames."""
        before = self._points
        stepper_of(self._game).run(self._controller.buttons[self._controller.index(action)])
        self._steps += 1
        observation, info, over = self._observe()
        reward, truncated = float(self._points - before), self._steps >= self._step_limit
        return observation, reward, over, truncated, info

    def render(self) -> Any:
        """The picture as an RGB array."""
        return self.render_mode and episodes.picture(self._game)
