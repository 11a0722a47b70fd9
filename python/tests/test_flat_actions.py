import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete
from helpers import SHORT

import hamelin


@pytest.mark.parametrize("packed", [False, True])
def test_a_flat_action_is_its_parts_in_row_major_order(packed):
    settings = {"packed": packed, "max_steps": 9, "episode_info": True, **SHORT["rescue"]}
    flat, plain = (hamelin.make("rescue", 2, flat_actions=flag, **settings) for flag in (True, False))
    assert (flat.action_space["fire"], flat.action_space["centre"]) == (Discrete(13 * 7), Discrete(4**4))
    flat.reset(seed=0), plain.reset(seed=0)
    nvecs = {role: space.nvec for role, space in plain.action_space.items()}
    parts = {role: np.array(list(itertools.product(*map(range, nvec)))) for role, nvec in nvecs.items()}
    for turn in range(9):
        actions = flat.advise() if turn % 2 else flat.sample_actions()
        by_parts = {role: parts[role][chosen] for role, chosen in actions.items()}
        if turn % 2:
            np.testing.assert_equal(by_parts, plain.advise())
        got, want = flat.step(actions), plain.step(by_parts)
        np.testing.assert_equal(got.obs, want.obs)
        for role, nvec in nvecs.items():
            columns = parts[role] + np.cumsum(nvec) - nvec
            np.testing.assert_array_equal(got.action_mask[role], want.action_mask[role][..., columns].all(-1))
    got, want = (step.info["final_action_mask"][role] for step in (got, want))
    np.testing.assert_array_equal(got, want[..., columns].all(-1))


@pytest.mark.parametrize("autoreset", ["same_step", "wait"])
def test_flat_masks_follow_agents_that_come_and_go(autoreset):
    settings = {"roles": "agent", "view": "grid", "memory_bits": 1, "size": 6, "period": 2, "max_steps": 25}
    settings |= {"autoreset": autoreset, "episode_info": True}
    flat, plain = (hamelin.make("chemotaxis", 3, flat_actions=flag, **settings) for flag in (True, False))
    flat.reset(seed=0), plain.reset(seed=0)
    nvec = plain.action_space["agent"].nvec
    columns = np.array(list(itertools.product(*map(range, nvec)))) + np.cumsum(nvec) - nvec
    for _ in range(30):
        got, want = flat.step(flat.advise()), plain.step(plain.advise())
        np.testing.assert_array_equal(
            got.action_mask["agent"], want.action_mask["agent"][..., columns].all(-1)
        )


@pytest.mark.parametrize("wrong", [-1, 91, 2.5, np.nan])
def test_a_choice_outside_the_space_is_refused(wrong):
    with hamelin.make("rescue", 2, roles="fire", flat_actions=True, **SHORT["rescue"]) as envs:
        envs.reset(seed=0)
        actions = envs.sample_actions()["fire"].astype(type(wrong))
        actions[1, 2] = wrong
        with pytest.raises(hamelin.RequestError, match=r"fire at \[1, 2\].*from 0 to 90"):
            envs.step(actions)


@pytest.mark.parametrize(
    ("game", "cause"),
    [("pipers", "piper is a real number"), ("chemotaxis", "controller 25 .* = 40,000 choices")],
)
def test_actions_that_cannot_be_flat_are_refused(game, cause):
    with pytest.raises(hamelin.RequestError, match=f"flat_actions .*{cause}"):
        hamelin.make(game, view="full", flat_actions=True, **{"size": 25} if game == "chemotaxis" else {})


def test_the_setting_is_no_text():
    with pytest.raises(hamelin.RequestError, match="flat_actions is 'false'"):
        hamelin.make("pipers", flat_actions="false")


@pytest.mark.parametrize("game", SHORT)
def test_every_pettingzoo_agent_has_one_choice_and_one_mask(game):
    env = hamelin.parallel_env(game, flat_actions=True, **SHORT[game])
    _, infos = env.reset(seed=0)
    for _ in range(3):
        assert all(isinstance(env.action_space(agent), Discrete) for agent in env.agents)
        actions = {agent: env.action_space(agent).sample(infos[agent]["action_mask"]) for agent in env.agents}
        infos = env.step(actions)[4]


def test_gymnasium_and_sb3_take_them():
    with gymnasium.make("hamelin/RescueFire-v1", flat_actions=True, **SHORT["rescue"]) as env:
        assert set(env.action_space.nvec) == {91}
        env.step(env.action_space.sample(env.reset(seed=0)[1]["action_mask"]))
    envs = hamelin.sb3.VecEnv("rescue", 2, "fire", flat_actions=True, **SHORT["rescue"])
    envs.reset()
    assert (envs.action_space, envs.action_masks().shape) == (Discrete(91), (envs.num_envs, 91))
    envs.step(envs.action_masks()[:, ::-1].argmin(axis=1))


def test_a_player_with_flat_actions_scores_as_with_parts():
    def advised(turn):
        actions = turn.advise()
        assert actions["fire"].ndim == (2 if turn.envs.flat_actions else 3)
        return actions

    players = {"flat": hamelin.Player(advised, flat_actions=True), "parts": advised}
    report = hamelin.evaluate("rescue", players, episodes=2, limit=40, **SHORT["rescue"])
    assert report["flat"]["mean"] == report["parts"]["mean"]
