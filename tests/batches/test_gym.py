import copy
import importlib.util
import pickle

import numpy as np
import pytest

from support import ONE_OF_EACH_MACHINE, needs, slow_but_for
from tetrace import TetraceError

ID, V1 = "tetrace.gym:Tetrace-v0", "tetrace.gym:Tetrace-v1"
PLACEMENT = "tetrace.gym:TetracePlacement-v0"

# Gymnasium says so of every environment that has a later version.
pytestmark = pytest.mark.filterwarnings("ignore:.*out of date")


@pytest.fixture
def gymnasium():
    needs(importlib.util.find_spec("gymnasium"), "needs the gym extra")
    return importlib.import_module("gymnasium")


@pytest.mark.filterwarnings("error", "ignore:.*out of date")
@pytest.mark.parametrize("variant", slow_but_for(ONE_OF_EACH_MACHINE, "nes", "gb"))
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


def same(a, b):
    from gymnasium.utils.env_checker import data_equivalence

    return data_equivalence(a, b, exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [V1, PLACEMENT])
def test_the_checker_passes_the_other_environments(gymnasium, name):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


def test_seeds_of_v0_give_the_games_of_release_1_0_0(gymnasium):
    envs = gymnasium.make_vec(ID, num_envs=6)
    assert envs.reset(seed=3)[0]["next"].tolist() == [1, 4, 0, 0, 5, 0]
    assert gymnasium.make(ID).reset(seed=3)[0]["next"] == 1


@pytest.mark.parametrize("name", [ID, V1, PLACEMENT])
def test_a_list_of_seeds_and_a_reset_mask_work_as_in_gymnasiums_own(gymnasium, name):
    def play(mode):
        envs = gymnasium.make_vec(name, 3, mode, level=19, max_episode_steps=9)
        results = [envs.reset(seed=[4, 5, 6])[0]]
        for step in range(30):
            if step in (5, 14):
                mask = np.array([True, False, step == 14])
                seeds = [7, 8, None] if step == 5 else None
                results.append(envs.reset(seed=seeds, options={"reset_mask": mask})[0])
            *outcome, info = envs.step(np.array([1, 2, step % 9]))
            results.append((*outcome, info["frame"].tolist()))
        return results

    assert same(play("vector_entry_point"), play("sync"))


def test_v1_cannot_pause_and_is_truncated(gymnasium):
    env = gymnasium.make(V1, level=19, frame_skip=20)
    assert env.action_space.n == 13 and env.spec.max_episode_steps == 108_000
    for action in range(13):
        env.reset(seed=action)
        assert any(env.step(action if step % 2 else 0)[2] for step in range(300))
    envs = gymnasium.make_vec(V1, 2, max_episode_steps=3)
    envs.reset(seed=0)
    assert [envs.step([0, 3])[3].all() for _ in range(4)] == [False, False, True, False]


def test_a_masked_policy_clears_lines_where_it_was_told_that_it_would(gymnasium):
    from tetrace.engine.finder.features import FEATURES

    env = gymnasium.make(PLACEMENT, level=9, tap_rate=12)
    observation, info = env.reset(seed=2)
    weights = {"holes": -8, "landing_height": -4, "row_transitions": -3, "column_transitions": -9}
    total = 0
    for _ in range(40):
        mask, features = observation["action_mask"], observation["features"]
        assert observation in env.observation_space
        assert same(mask, info["action_mask"]) and same(mask == 1, env.unwrapped.action_masks())
        worth = features @ [weights.get(name, 0) for name in FEATURES]
        action = np.where(mask, worth, -np.inf).argmax()
        cells, cleared = (
            observation["cells"][action],
            features[action, FEATURES.index("rows_cleared")],
        )
        lines = info["lines"]
        observation, reward, over, _, info = env.step(action)
        assert not over and not info["invalid_action"] and info["lines"] == lines + cleared
        assert cleared or observation["board"][cells[:, 1], cells[:, 0]].all()
        total += reward
    assert info["lines"] > 4 and total == env.unwrapped.game.score
    assert env.step(254)[4]["invalid_action"]
    assert any(env.step(0)[2] for _ in range(40))


@pytest.mark.parametrize(
    ("name", "variant"), [(ID, "gb"), (ID, "guideline"), (V1, "nes"), (PLACEMENT, "nes")]
)
def test_an_environment_can_be_pickled_in_mid_game(gymnasium, name, variant):
    single, vector = (
        gymnasium.make(name, variant=variant),
        gymnasium.make_vec(name, 2, variant=variant),
    )
    for env, action in ((single, 1), (vector, [1, 2])):
        env.reset(seed=1)
        env.step(action)
        twins = pickle.loads(pickle.dumps(env)), copy.deepcopy(env)
        results = [[each.step(action), each.reset(), each.step(action)] for each in (env, *twins)]
        assert same(results[0], results[1]) and same(results[0], results[2])


@pytest.mark.parametrize(
    ("name", "call", "message"),
    [
        (ID, lambda envs: envs.step([0, 256]), "from 0 to 255"),
        (V1, lambda envs: envs.step([0, 13]), "from 0 to 12"),
        (V1, lambda envs: envs.step([0, -1]), "from 0 to 12"),
        (V1, lambda envs: envs.step([0]), "must have the shape"),
        (PLACEMENT, lambda envs: envs.step([0.5, 1]), "from 0 to 254"),
        (ID, lambda envs: envs.reset(seed=[1]), "one seed or 2"),
        (ID, lambda envs: envs.reset(seed=[1, -1]), "a seed must be"),
        (ID, lambda envs: envs.reset(options={"reset_mask": [0, 1]}), "True or False"),
    ],
)
def test_bad_input_is_named(gymnasium, name, call, message):
    envs = gymnasium.make_vec(name, 2)
    envs.reset(seed=0)
    with pytest.raises(TetraceError, match=message):
        call(envs)
