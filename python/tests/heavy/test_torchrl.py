import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs

import hamelin

SHORT = {
    "pipers": {"field": 20, "rats": 3, "limit": 80},
    "chemotaxis": {"size": 6, "goal": 3, "limit": 8},
    "rescue": {"map": "town", "limit": 8},
}
# A fixed hold makes every episode eight steps long.
SHORT_TASKS = {"pipers": {"limit": 80, "hold": 10}, "chemotaxis": {"limit": 8}, "rescue": {"limit": 8}}
IDS = [name for name in gymnasium.registry if name.startswith("hamelin/")]


def short(env_id):
    game, _, task = gymnasium.spec(env_id).kwargs["game"].partition("/")
    return (SHORT_TASKS if task else SHORT)[game]


@pytest.mark.parametrize("env_id", IDS)
def test_gym_env_opens_the_id(env_id):
    env = GymEnv(env_id, frame_skip=2, categorical_action_encoding=True, **short(env_id))
    assert len(env.rollout(3)) == 3
    env.close()


def test_gym_env_stacks_the_masks_of_several_envs():
    env_id = "hamelin:hamelin/RescueFire-v1"  # the workers are spawned, so they must import the package
    env = GymEnv(env_id, num_envs=2, categorical_action_encoding=True, **SHORT["rescue"])
    rollout = env.rollout(10, break_when_any_done=False)
    env.close()
    assert rollout["next", "action_mask"].shape[:2] == (2, 10)
    assert rollout["next", "length"][0, 6] == 7


@pytest.mark.parametrize("env_id", IDS)
def test_a_wrapped_env_plays_the_same_episode(env_id):
    env = GymWrapper(gymnasium.make(env_id, **short(env_id)), categorical_action_encoding=True)
    check_env_specs(env)
    env.set_seed(3)
    rollout = env.rollout(100)
    env.close()
    with gymnasium.make(env_id, **short(env_id)) as plain:
        plain.reset(seed=3)  # as set_seed does
        plain.reset()
        for turn in rollout:
            obs, reward, terminated, truncated, _ = plain.step(turn["action"].numpy())
            np.testing.assert_array_equal(turn["next", "observation"], obs)
            assert turn["next", "reward"].item() == pytest.approx(reward, abs=1e-5)
    assert terminated or truncated


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
@pytest.mark.parametrize("env_id", IDS)
def test_a_wrapped_batch_goes_on_across_episodes(env_id, mode):
    batch = gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **short(env_id))
    env = GymWrapper(batch, categorical_action_encoding=True)
    check_env_specs(env)
    rollout = env.rollout(20, break_when_any_done=False)
    env.close()
    done = rollout["next", "done"][:, :-1, 0]
    follows = (rollout["next", "observation"][:, :-1] == rollout["observation"][:, 1:]).all(-1)
    assert rollout.shape == (3, 20)
    assert done.any(dim=1).all()
    assert follows[~done].all()
    assert not follows[done].all(), "the last observation of an episode was lost"


@pytest.mark.parametrize("game", SHORT)
def test_a_wrapped_team_has_a_group_for_each_role(game):
    team = hamelin.parallel_env(game, **SHORT[game])
    slots = team.batch.slots
    env = PettingZooWrapper(team, categorical_actions=True, return_state=True)
    check_env_specs(env)
    rollout = env.rollout(40, break_when_any_done=False)
    env.close()
    assert {group: len(agents) for group, agents in env.group_map.items()} == slots
    assert rollout["next", "done"].sum() >= 2
    for role, count in slots.items():
        assert rollout["next", role, "reward"].shape == (40, count, 1)
        assert torch.isfinite(rollout["next", role, "observation"]).all()
