import importlib.util

import numpy as np
import pytest

from support import ONE_OF_EACH_MACHINE, needs

ID = "tetrace.gym:Tetrace-v0"


@pytest.fixture
def gymnasium():
    needs(importlib.util.find_spec("gymnasium"), "needs the gym extra")
    return importlib.import_module("gymnasium")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_gymnasiums_own_checker(gymnasium, variant):
    from gymnasium.utils.env_checker import check_env

    env = gymnasium.make(ID, variant=variant, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=1)
    assert env.render().shape[2] == 3


def test_rewards_add_up_to_the_score(gymnasium):
    env = gymnasium.make(ID, frame_skip=4, level=18)
    observation, _ = env.reset(seed=3)
    assert (observation["board"] == 2).sum() == 4
    total, over, steps = 0, False, 0
    while not over:
        _, reward, over, _, info = env.step(32 if steps % 12 else 0)
        total, steps = total + reward, steps + 1
    assert total == info["score"] == env.unwrapped.game.score > 0
    assert info["frame"] == 4 * steps


def test_the_vector_environment_is_seeded_and_starts_finished_games_anew(gymnasium):
    def play(seed):
        envs = gymnasium.make_vec(ID, num_envs=5, level=19, frame_skip=8)
        envs.reset(seed=seed)
        ended, frames = np.zeros(5, bool), []
        for _ in range(150):
            observation, rewards, over, _, info = envs.step(np.zeros(5, int))
            assert observation in envs.observation_space
            assert not info["frame"][ended].any() and not rewards[ended].any()
            ended = over
            frames.append(info["frame"].tolist())
        assert max(frames[-1]) < 150 * 8
        return frames

    assert play(1) == play(1) != play(2)
