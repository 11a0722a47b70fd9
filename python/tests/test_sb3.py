import gymnasium
import numpy as np
import pytest
from helpers import IDS, SHORT, VIEWS
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import hamelin


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|dtype float64)")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("env_id", IDS)
def test_sb3s_own_checks_pass(env_id, view):
    with gymnasium.make(env_id, view=view, **SHORT[IDS[env_id]]) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("env_id", IDS)
def test_ppo_runs_on_every_role(env_id):
    game, role = IDS[env_id], gymnasium.spec(env_id).kwargs["role"]
    envs = VecNormalize(VecMonitor(hamelin.sb3.VecEnv(game, 2, role, max_steps=10, **SHORT[game])))
    model = PPO("MlpPolicy", envs, n_steps=16, batch_size=envs.num_envs * 16, n_epochs=1, seed=0).learn(1)
    assert len(model.ep_info_buffer) >= envs.num_envs
    assert np.isfinite(evaluate_policy(model, envs, n_eval_episodes=2)[0])
    envs.close()


def test_truncation_carries_what_ppo_needs_to_bootstrap():
    envs, native = hamelin.sb3.VecEnv("pipers", 2, limit=20), hamelin.make("pipers", 2, limit=20)
    envs.seed(5)
    np.testing.assert_array_equal(envs.reset(), native.reset(5).obs["piper"].reshape(8, -1))
    actions, total = np.arange(8), 0
    for last in (False, True):
        (_, rewards, dones, infos), step = envs.step(actions), native.step(actions.reshape(2, 4))
        total += rewards
        assert dones.tolist() == [last] * 8
    for row, info in enumerate(infos):
        np.testing.assert_array_equal(info["terminal_observation"], step.final_obs["piper"][divmod(row, 4)])
        assert (info["TimeLimit.truncated"], info["score"], info["episode"]["l"]) == (True, 20, 2)
        assert info["episode"]["r"] == pytest.approx(total[row])


def test_an_agent_that_leaves_ends_its_row_for_good():
    envs = hamelin.sb3.VecEnv("chemotaxis", role="agent", map="open")
    envs.seed(0), envs.reset()
    dones = np.zeros(1)
    while not dones.any():
        _, _, dones, infos = envs.step(envs.batch.advise()["agent"].ravel())
    assert np.flatnonzero(dones).tolist() == [0]
    assert infos[0]["TimeLimit.truncated"] is False


def test_a_game_of_several_roles_needs_one_named():
    with pytest.raises(hamelin.RequestError, match=r"role=.*controller, agent"):
        hamelin.sb3.VecEnv("chemotaxis")
