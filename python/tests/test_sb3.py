import gymnasium
import numpy as np
import pytest
from helpers import CROWDED, ID_VIEWS, IDS, SHORT, UNLIKE_IDS, pickled
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
    is_vecenv_wrapped,
)

import hamelin

pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|dtype float64)")
@pytest.mark.parametrize(("env_id", "view"), ID_VIEWS, ids=str)
def test_sb3s_own_checks_pass(env_id, view):
    with gymnasium.make(env_id, **view, **SHORT[IDS[env_id]]) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("env_id", [*UNLIKE_IDS, "hamelin/RescueCentre-v0"])
def test_ppo_runs_on_every_kind_of_role(env_id):
    game, role = IDS[env_id], gymnasium.spec(env_id).kwargs["role"]
    envs = VecNormalize(hamelin.sb3.VecEnv(game, 2, role, max_steps=10, **SHORT[game]))
    model = PPO("MlpPolicy", envs, n_steps=16, batch_size=envs.num_envs * 16, n_epochs=1, seed=0).learn(1)
    assert len(model.ep_info_buffer) >= 2
    assert np.isfinite(evaluate_policy(model, envs, n_eval_episodes=2)[0])
    envs.close()


def test_truncation_carries_what_ppo_needs_to_bootstrap():
    envs, native = hamelin.sb3.VecEnv("pipers", 2, limit=20), hamelin.make("pipers", 2, limit=20)
    envs.seed(5)
    np.testing.assert_array_equal(envs.reset(), native.reset([5, 6]).obs["piper"].reshape(8, -1))
    actions, total = np.arange(8), 0
    for last in (False, True):
        (_, rewards, dones, infos), step = envs.step(actions), native.step(actions.reshape(2, 4))
        total += rewards
        assert dones.tolist() == [last] * 8
    for row, info in enumerate(infos):
        np.testing.assert_array_equal(info["terminal_observation"], step.final_obs["piper"][divmod(row, 4)])
        assert (info["TimeLimit.truncated"], info["score"], info["episode"]["l"]) == (True, 20, 2)
        assert info["episode"]["r"] == pytest.approx(total[row], abs=1e-6)


@pytest.mark.parametrize("env_id", ["hamelin/ChemotaxisController-v0", "hamelin/Pipers-v0"])
def test_it_agrees_with_monitors_in_a_dummy_vec_env(env_id):
    game, role = IDS[env_id], gymnasium.spec(env_id).kwargs["role"]
    settings = {"pipers": {"pipers": 1, "limit": 70}, "chemotaxis": {"size": 3, "goal": 1, "limit": 6}}[game]
    ours = hamelin.sb3.VecEnv(game, 3, role, **settings)
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **settings))] * 3)
    ours.seed(4), theirs.seed(4)
    np.testing.assert_array_equal(ours.reset(), theirs.reset(), strict=True)
    first, random = np.ones(3, bool), np.random.default_rng(0)
    while first.any():
        actions = random.integers(5, size=3)
        (obs, rewards, dones, infos), (their_obs, *their_ends, their_infos) = (
            ours.step(actions),
            theirs.step(actions),
        )
        for got, want in zip((rewards, dones), their_ends, strict=True):
            np.testing.assert_array_equal(got[first], want[first], strict=True)
        for row in np.flatnonzero(first & dones):
            got, want = infos[row], their_infos[row]
            for key in ("terminal_observation", "TimeLimit.truncated", "score", "seed"):
                np.testing.assert_array_equal(got[key], want[key])
            assert (got["episode"]["r"], got["episode"]["l"]) == (want["episode"]["r"], want["episode"]["l"])
        first &= ~dones
        np.testing.assert_array_equal(obs[first], their_obs[first])


class Reflex:
    """A model whose choice depends on the observation alone, and so not on the row."""

    def predict(self, obs, *args, **kwargs):
        return (obs[:, -53:].astype(np.float64).sum(axis=-1) * 1e5).astype(np.int64) % 5, None


def lives(count, **settings):
    """The return and the length of the first agents of one game, in order of birth."""
    with hamelin.make("chemotaxis", roles="agent", **settings) as envs:
        step, born, living = envs.reset(seed=0), [], {}
        while len(born) < count or any(index < count for index in living.values()):
            for slot in np.flatnonzero(step.active["agent"]):
                if slot not in living:
                    living[slot] = len(born)
                    born.append([0.0, 0])
            step = envs.step(Reflex().predict(step.obs["agent"][0])[0][None])
            for slot, index in list(living.items()):
                born[index][0] += float(step.reward["agent"][0, slot])
                born[index][1] += 1
                if step.episodes or step.slot_done["agent"][0, slot]:
                    del living[slot]
    return np.array(born[:count]).T


@pytest.mark.filterwarnings("ignore:.*already wrapped")
@pytest.mark.parametrize(
    "wrap",
    [
        lambda envs: envs,
        VecMonitor,
        lambda envs: VecFrameStack(envs, 2),
        lambda envs: VecNormalize(envs, norm_obs=False),
        lambda envs: VecNormalize(VecMonitor(envs), norm_obs=False),
    ],
)
def test_evaluate_policy_reports_the_first_agents_true_returns(wrap):
    settings = {"map": "open", "size": 4, "goal": 4, "period": 2, "limit": 40}
    envs = wrap(hamelin.sb3.VecEnv("chemotaxis", role="agent", **settings))
    envs.seed(0)
    returns, lengths = evaluate_policy(Reflex(), envs, 12, return_episode_rewards=True)
    true_returns, true_lengths = lives(12, **settings)
    np.testing.assert_allclose(sorted(returns), sorted(true_returns), atol=1e-4)
    if not is_vecenv_wrapped(envs, VecMonitor):  # which also counts a row's wait for its agent
        assert sorted(lengths) == sorted(true_lengths)


def test_every_row_gets_agents_and_only_agents_end():
    envs = hamelin.sb3.VecEnv("chemotaxis", 3, "agent", size=8, limit=30)
    obs, ends = envs.reset(), np.zeros(envs.num_envs)
    for _ in range(30 * envs.num_envs // 3):
        held, masks = obs.any(axis=1), envs.action_masks()
        obs, rewards, dones, infos = envs.step(np.zeros(envs.num_envs, int))
        np.testing.assert_allclose(rewards, -0.2 * held, atol=1e-6)
        assert (masks[:, 1:].any(axis=1) == held).all() and masks[:, 0].all()
        assert all(held[row] and infos[row]["episode"]["l"] == 30 for row in np.flatnonzero(dones))
        ends += dones
    assert (ends == 1).all()


@pytest.mark.parametrize(("settings", "score"), [({}, CROWDED["limit"]), ({"slots": 9}, np.nan)])
def test_only_a_smaller_roster_cuts_an_episode(settings, score):
    envs = hamelin.sb3.VecEnv("chemotaxis", role="agent", **CROWDED, **settings)
    envs.seed(0), envs.reset()
    random, results = np.random.default_rng(0), []
    while not results:
        results = [info for info in envs.step(random.integers(5, size=envs.num_envs))[3] if "score" in info]
    np.testing.assert_equal(results[0]["score"], score)
    assert ("outgrew" in results[0]["reason"]) == bool(settings)


def test_a_copy_plays_on():
    envs = hamelin.sb3.VecEnv("chemotaxis", 2, "agent", **SHORT["chemotaxis"])
    obs = envs.reset()
    for _ in range(20):
        obs = envs.step(Reflex().predict(obs)[0])[0]
    twin = pickled(envs)
    for _ in range(40):
        actions = Reflex().predict(obs)[0]
        (obs, *ours), theirs = envs.step(actions)[:3], twin.step(actions)[:3]
        np.testing.assert_equal((obs, *ours), theirs)


def test_settings_that_cannot_take_effect_are_refused():
    envs = hamelin.sb3.VecEnv("pipers", 2, pipers=2)
    with pytest.raises(hamelin.RequestError, match="max_steps; make a new"):
        envs.set_attr("max_steps", 20)
    with pytest.raises(hamelin.RequestError, match="some rows"):
        envs.set_attr("note", 1, indices=0)
    three, four = {"params": {"limit": 3}}, {"params": {"limit": 4}}
    for options, cause in [
        ([three] * 3, "3 dicts"),
        ([{}, {}, three, four], "game 1"),
        ({"limit": 3}, "limit"),
    ]:
        envs.set_options(options)
        with pytest.raises(hamelin.RequestError, match=cause):
            envs.reset()


def test_a_game_of_several_roles_needs_one_named():
    with pytest.raises(hamelin.RequestError, match=r"role=.*controller, agent"):
        hamelin.sb3.VecEnv("chemotaxis")
