"""The base of the vector environments: many games in one `Batch`."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tetrace import variants
from tetrace.batch import Batch
from tetrace.engine.compile.records import LONG
from tetrace.errors import TetraceError, quote, require_int
from tetrace.gym import episodes
from tetrace.gym.episodes import Info, Observation
from tetrace.runtime.batch import batch_stepper_of

Flags = NDArray[np.bool_]
Seeds = int | Sequence[int | None] | NDArray[np.integer[Any]] | None


class BatchEnv(VectorEnv[Observation, Any, Any]):
    """A game that has ended starts anew on the next step, whose action it ignores."""

    metadata: dict[str, Any] = episodes.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        variant: variants.Name,
        render_mode: str | None,
        max_episode_steps: int | None,
        keywords: dict[str, Any],
    ) -> None:
        episodes.check_options(render_mode, keywords)
        self._batch = Batch(variant, games=num_envs, **keywords)
        self.num_envs, self.render_mode = len(self._batch), render_mode
        self._games = batch_stepper_of(self._batch)
        self._view = episodes.View(self._games.setup)
        self._step_limit = episodes.step_limit(max_episode_steps)
        self._steps, self._ended = np.zeros(num_envs, np.int64), np.zeros(num_envs, bool)
        self._generators: dict[int, np.random.Generator] = {}  # of the games seeded one by one

    def _set_spaces(self, actions: int, **observed: spaces.Space[Any]) -> None:
        self.single_action_space = spaces.Discrete(actions)
        self.single_observation_space = spaces.Dict(self._view.spaces() | observed)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    @abstractmethod
    def _act(self, actions: Any) -> Info:
        """Play one step of every game. Gives what it has to add to the info."""

    @abstractmethod
    def _observe(self) -> tuple[Observation, Info, Flags]:
        """The observation, the info, and which games have ended."""

    def _one_each(self, actions: NDArray[Any]) -> NDArray[Any]:
        if actions.shape != (self.num_envs,):
            raise TetraceError(
                f"actions must have the shape ({self.num_envs},), not {actions.shape}"
            )
        return actions

    def _points(self) -> NDArray[np.int64]:
        states = self._games.states
        return np.asarray(states["score"] + states["banked"])

    def _restart(self, chosen: Flags) -> None:
        if not chosen.any():
            return
        games, setup = np.flatnonzero(chosen), self._games.setup
        generators = (self._generators.get(game, self.np_random) for game in games.tolist())
        self._games.restart(games, np.array([episodes.draw_seed(setup, g) for g in generators]))
        self._steps[games], self._ended[games] = 0, False

    def _seed(self, seed: Seeds, chosen: Flags) -> None:
        games = np.flatnonzero(chosen).tolist()
        if isinstance(seed, Sequence) or (isinstance(seed, np.ndarray) and seed.ndim):
            if len(seed) != self.num_envs:
                raise TetraceError(f"give one seed or {self.num_envs}, not {len(seed)}")
            given = {game: _checked(seed[game]) for game in games if seed[game] is not None}
            self._generators |= {game: seeding.np_random(each)[0] for game, each in given.items()}
        elif seed is not None:
            super().reset(seed=_checked(seed))
            for game in games:
                self._generators.pop(game, None)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start every game anew, or those that `options["reset_mask"]` marks.

        One seed serves them all. With a list, each game plays as a single environment would.
        """
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.dtype != bool or chosen.shape != (self.num_envs,):
            raise TetraceError(
                f"reset_mask must be True or False for each of {self.num_envs} games, "
                f"not {quote(chosen.tolist())}"
            )
        self._seed(seed, chosen)
        self._restart(chosen)
        observation, info, _ = self._observe()
        return observation, _marked(info, chosen)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        """Take one action in each game."""
        before = self._points()
        more = self._act(actions)
        rewards = np.where(self._ended, 0.0, self._points() - before)
        self._steps += 1
        self._restart(self._ended)
        observation, info, terminated = self._observe()
        truncated = self._steps >= self._step_limit
        self._ended = terminated | truncated
        info = _marked(info | more, np.ones(self.num_envs, bool))
        return observation, rewards, terminated, truncated, info

    def render(self) -> Any:
        """Each game's picture as an RGB array."""
        return self.render_mode and tuple(map(episodes.picture, self._batch))


def _checked(seed: object) -> int:
    # Gymnasium takes any size, but only a plain int.
    return seed if type(seed) is int and seed >= 0 else require_int("a seed", seed, 0, 2 * LONG)


def _marked(info: Info, games: Flags) -> Info:
    """Gymnasium wants to be told, beside each key, which games have it."""
    return info | {f"_{name}": games.copy() for name in info}
