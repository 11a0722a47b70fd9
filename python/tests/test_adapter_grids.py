"""Every adapter takes batches that vary by episode."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import pickled
from pettingzoo.test import parallel_api_test
from stable_baselines3.common.evaluation import evaluate_policy
from torchrl.envs import check_env_specs

import hamelin

GRIDS = {
    "pipers": {"view": "entities", "field": [20, 30], "pipers": [1, 3], "rats": [2, 4], "limit": 60},
    "chemotaxis": {
        "view": "grid",
        "size": [5, 7],
        "limit": [6, 9],
        "others": ["greedy", "idle"],
        "roles": "agent",
    },
    "rescue": {"map": "town", "map_seed": [1, 2], "brigades": [1, 3], "limit": 8},
}
IDS = {"pipers": "Pipers-v0", "chemotaxis": "ChemotaxisAgent-v1", "rescue": "RescueFire-v1"}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", GRIDS)
def test_the_libraries_checks_pass(game):
    check_env(gymnasium.make(f"hamelin/{IDS[game]}", **GRIDS[game]).unwrapped)
    parallel_api_test(pickled(hamelin.parallel_env(game, **GRIDS[game])), num_cycles=70)
    check_env_specs(hamelin.torchrl.Env(game, 3, max_steps=2, **GRIDS[game]), break_when_any_done="both")


def gymnasium_env(**settings):
    env = gymnasium.make("hamelin/Pipers-v0", **settings).unwrapped
    return env, lambda: env.step(env.action_space.sample())


def gymnasium_vector(**settings):
    envs = gymnasium.make_vec("hamelin/Pipers-v0", 1, **settings)
    return envs, lambda: envs.step(envs.action_space.sample())


def pettingzoo(**settings):
    env = hamelin.parallel_env("pipers", **settings)
    return env, lambda: env.step(dict.fromkeys(env.agents, 0))


def sb3(**settings):
    envs = hamelin.sb3.VecEnv("pipers", **settings)
    return envs, lambda: envs.step(np.zeros(envs.num_envs))


def torchrl(**settings):
    env = hamelin.torchrl.Env("pipers", **settings)
    return env, env.rand_step


@pytest.mark.parametrize("make", [gymnasium_env, gymnasium_vector, pettingzoo, sb3, torchrl])
def test_set_params_waits_for_the_next_episode(make):
    env, step = make(limit=20, rats=[3, 4])
    played = []
    for _ in range(12):
        env.reset()
        step()
        env.set_params(limit=[30, 40])
        while not env.episodes:
            step()
        played += [(episode["params"]["limit"], episode["clock"]) for episode in env.episodes]
    assert played[0] == (20, 20)
    assert set(played[1:]) <= {(30, 30), (40, 40)}


def test_a_copy_keeps_parameters_that_were_set_before_the_first_reset():
    env = hamelin.parallel_env("pipers")
    env.set_params(rats=7)
    twin = copy.deepcopy(env)
    twin.max_cycles = 3
    twin.reset()
    assert twin.batch.playing()["params"]["rats"] == 7


def test_sb3_sets_each_games_parameters():
    envs = hamelin.sb3.VecEnv("pipers", 3, pipers=2, limit=10)
    envs.set_options([{"params": {"limit": 20}}, {}, {"params": {"limit": 30}}])
    envs.reset()
    envs.set_attr("limit", 40, indices=[2, 3])
    envs.env_method("set_params", limit=50, indices=0)
    assert envs.get_attr("limit") == [50, 50, 40, 40, 30, 30]
    limits = [[] for _ in range(6)]
    for _ in range(7):
        for row, info in enumerate(envs.step(np.zeros(6))[3]):
            limits[row] += [info["params"]["limit"]] if "params" in info else []
    assert limits[::2] == limits[1::2] == [[20, 50], [10, 40], [30, 30]]


class Idle:
    def predict(self, obs, *args, **kwargs):
        return np.zeros(len(obs), int), None


def test_sb3_counts_no_episode_for_a_slot_that_a_smaller_team_leaves_empty():
    envs = hamelin.sb3.VecEnv("pipers", 2, pipers=[1, 3], limit=20)
    envs.set_params(pipers=1)
    returns, lengths = evaluate_policy(Idle(), envs, 12, return_episode_rewards=True)
    assert lengths == [2] * 12 and all(returns)


def test_sb3s_rows_follow_their_agents_through_teams_of_any_size():
    settings = {"pipers": [1, 2, 3], "limit": [20, 30]}
    envs, native = hamelin.sb3.VecEnv("pipers", 2, **settings), hamelin.make("pipers", 2, **settings)
    envs.seed(0)
    obs, step = envs.reset(), native.reset([0, 1], streams=0)
    for _ in range(30):
        seen, active = step.obs["piper"].reshape(6, -1), step.active["piper"].ravel()
        rows = [(obs == slot).all(axis=1).argmax() for slot in seen[active]]
        np.testing.assert_array_equal(obs[rows], seen[active])
        actions = np.zeros(6, int)
        actions[active] = np.add(rows, 1)
        (obs, rewards, dones, infos), step = envs.step(np.arange(1, 7)), native.step(actions.reshape(2, 3))
        np.testing.assert_array_equal(rewards[rows], step.reward["piper"].ravel()[active])
        assert sorted(np.array(rows)[step.truncated.repeat(3)[active]]) == np.flatnonzero(dones).tolist()
        if step.episodes:
            last = [infos[row]["terminal_observation"] for row in rows if dones[row]]
            np.testing.assert_array_equal(last, step.final_obs["piper"][active.reshape(2, 3)[step.truncated]])
