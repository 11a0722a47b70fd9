"""Every adapter says who is holding and how many ticks a step took."""

import gymnasium
import numpy as np
import pytest
import torch

import hamelin

SETTINGS = {"view": "entities", "pipers": 2, "rats": 3, "limit": 9}
# One piper holds for 2 ticks and the other for 4.
ACTIONS = np.array([[1, 1, 1], [5, 0, 2]])
TICKS = [2, 2, 2, 2, 1]


def gymnasium_steps():
    env = gymnasium.make("hamelin/Pipers-v0", **SETTINGS)
    env.reset(seed=0)
    while True:
        info = env.step(ACTIONS.ravel())[4]
        yield info["ticks"], info["active"], info["rewards"]


def pettingzoo_steps():
    env = hamelin.parallel_env("pipers", **SETTINGS)
    _, infos = env.reset(seed=0)
    while True:
        due = {agent: ACTIONS[i] for i, agent in enumerate(env.agents) if infos[agent]["active"]}
        _, rewards, _, _, infos = env.step(due)
        yield infos["piper_1"]["ticks"], [info["active"] for info in infos.values()], list(rewards.values())


def sb3_steps():
    envs = hamelin.sb3.VecEnv("pipers", **SETTINGS)
    envs.seed(0), envs.reset()
    while True:
        _, rewards, _, infos = envs.step(ACTIONS)
        yield infos[1]["ticks"], [info["active"] for info in infos], rewards


def torchrl_steps():
    env = hamelin.torchrl.Env("pipers", seed=0, **SETTINGS)
    given = env.reset().set(("piper", "action"), torch.from_numpy(ACTIONS[None]))
    while True:
        after = env.step(given.copy())["next"][0]
        yield after["ticks"].item(), after["piper", "mask"], after["piper", "reward"][:, 0]


@pytest.mark.parametrize("steps", [gymnasium_steps, pettingzoo_steps, sb3_steps, torchrl_steps])
def test_a_holding_piper_is_inactive_and_is_paid_later(steps):
    with hamelin.make("pipers", **SETTINGS) as native:
        native.reset(seed=0)
        for turn, (want, (ticks, active, rewards)) in enumerate(zip(TICKS, steps(), strict=False)):
            step = native.step(ACTIONS[None])
            assert ticks == want
            np.testing.assert_array_equal(rewards, step.reward["piper"][0])
            if not step.episodes:
                assert list(active) == [True, turn % 2 == 1]
                assert (rewards[1] != 0) == active[1]
    assert step.episodes
