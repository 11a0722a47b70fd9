import numpy as np
import pytest
import torch
from helpers import GAME_VIEWS, SHORT
from torchrl.envs import RewardSum, TransformedEnv, check_env_specs

import hamelin


@pytest.mark.parametrize(("game", "view"), GAME_VIEWS, ids=str)
def test_torchrls_own_checks_pass(game, view):
    env = hamelin.torchrl.Env(game, 2, **view, max_steps=2, **SHORT[game])
    check_env_specs(env, break_when_any_done="both")
    assert {role: len(names) for role, names in env.group_map.items()} == env.batch.slots
    env.close()


def advised(env):
    def policy(tensordict):
        for role, actions in env.batch.advise().items():
            tensordict[role, "action"] = torch.from_numpy(actions)
        return tensordict

    return policy


@pytest.mark.parametrize("game", SHORT)
def test_a_rollout_is_what_the_native_batch_plays(game):
    settings = {"flat_actions": True, **SHORT[game]} | {"rescue": {"limit": 9}}.get(game, {})
    env, native = hamelin.torchrl.Env(game, 3, seed=7, **settings), hamelin.make(game, 3, **settings)
    rollout = TransformedEnv(env, RewardSum()).rollout(45, advised(env), break_when_any_done=False)
    step, scores = native.reset(seed=7), []
    for turn in rollout.unbind(1):
        np.testing.assert_array_equal(turn["state"], native.state())
        for role in native.roles:
            np.testing.assert_array_equal(turn[role, "observation"], step.obs[role])
            np.testing.assert_array_equal(turn[role, "action_mask"], step.action_mask[role])
            np.testing.assert_array_equal(turn[role, "mask"], step.active[role])
        step = native.step({role: turn[role, "action"] for role in native.roles})
        after, ended = turn["next"], step.terminated | step.truncated
        np.testing.assert_array_equal(after["terminated"][:, 0], step.terminated)
        np.testing.assert_array_equal(after["truncated"][:, 0], step.truncated)
        for role in native.roles:
            np.testing.assert_array_equal(after[role, "reward"][..., 0], step.reward[role])
            if native.open_roster[role]:
                left = step.slot_done[role] | ended[:, None]
                np.testing.assert_array_equal(after[role, "done"][..., 0], left)
            if step.episodes:
                np.testing.assert_array_equal(after[role, "observation"][ended], step.final_obs[role])
                returns = [episode["returns"][role] for episode in step.episodes]
                np.testing.assert_allclose(
                    after[role, "episode_reward"][ended].sum((1, 2)), returns, atol=1e-3
                )
        scores += [episode["score"] for episode in step.episodes]
    assert len(scores) >= 3
    np.testing.assert_allclose(rollout["next", "score"].mT[:, 0].T[rollout["next", "done"][..., 0].T], scores)


@pytest.mark.parametrize("game", ["pipers", "chemotaxis"])
def test_a_rollout_can_wait_for_every_episode(game):
    env = hamelin.torchrl.Env(game, 4, seed=0, **SHORT[game] | {"limit": 900})
    done = env.rollout(900, advised(env), break_when_any_done=False, break_when_all_done=True)["next", "done"]
    assert done[:, -1].all() and not done[:, -2].all() and done[:, -2].any()


def test_a_restored_batch_is_no_longer_done():
    env = hamelin.torchrl.Env("pipers", 2, max_steps=2, seed=0)
    start, saved = env.reset(), env.batch.snapshot()
    for _ in range(2):
        dones = [env.rand_step(start.clone())["next", "done"].tolist() for _ in range(2)]
        assert dones == [[[False], [False]], [[True], [True]]]
        env.batch.restore(saved)
