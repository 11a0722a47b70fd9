import gymnasium
import numpy as np
import pytest

import hamelin

ENVS, EPISODES = 16, 4
GAME = {"pipers": 1, "rats": 2, "max_steps": 1}
ACTIONS = np.zeros((ENVS, 1), int)


def native(seed):
    """The seeds of each env's episodes, as [episodes, envs]."""
    with hamelin.make("pipers", ENVS, **GAME) as envs:
        envs.reset(seed)
        return np.array([[e["seed"] for e in envs.step(ACTIONS).episodes] for _ in range(EPISODES)])


def gymnasium_vector(seed):
    envs = gymnasium.make_vec("hamelin/Pipers-v0", ENVS, autoreset_mode="SameStep", **GAME)
    envs.reset(seed=seed)
    return np.array([envs.step(ACTIONS)[4]["final_info"]["seed"] for _ in range(EPISODES)])


def sb3(seed):
    envs = hamelin.sb3.VecEnv("pipers", ENVS, **GAME)
    envs.seed(seed), envs.reset()
    return np.array([[info["seed"] for info in envs.step(ACTIONS)[3]] for _ in range(EPISODES)])


def test_different_seeds_share_no_episode():
    runs = np.array([native(seed) for seed in range(3)])
    assert runs[:, 0, 0].tolist() == [0, 1, 2]
    assert len(np.unique(runs)) == runs.size
    assert runs.max() < 2**52
    np.testing.assert_array_equal(native(1), runs[1])


@pytest.mark.parametrize("run", [gymnasium_vector, sb3])
def test_only_first_episodes_follow_seed_plus_i(run):
    zero, one = run(0), run(1)
    assert (zero[0].tolist(), one[0].tolist()) == (list(range(ENVS)), list(range(1, ENVS + 1)))
    assert not np.isin(one[1:], zero).any()
    np.testing.assert_array_equal(one[1:], native(1)[1:])


@pytest.mark.parametrize("run", [native, gymnasium_vector])
def test_a_list_gives_each_env_its_own_seed(run):
    seeds = run(list(range(ENVS)))
    for env in (0, 5):
        np.testing.assert_array_equal(seeds[:, env], native(env)[:, 0])


def test_an_envs_seed_does_not_depend_on_the_batchs_size():
    with hamelin.make("pipers", 3, **GAME) as envs:
        envs.reset(7)
        assert [e["seed"] for e in envs.step(ACTIONS[:3]).episodes] == native(7)[0, :3].tolist()
