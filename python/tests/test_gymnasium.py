import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from helpers import IDS, SHORT, VIEWS

import hamelin


@pytest.mark.filterwarnings("error", "ignore:.*we recommend using a symmetric and normalized space")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_own_checks_pass(env_id, view):
    with gymnasium.make(env_id, view=view, **SHORT[IDS[env_id]]) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", list(IDS)[:4])
def test_the_native_batch_agrees_with_sync_vector_env(env_id, mode):
    settings = {"num_envs": 3, "max_episode_steps": 25, **SHORT[IDS[env_id]]}
    ours = gymnasium.make_vec(env_id, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(
        env_id, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings
    )
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is mode
    np.testing.assert_array_equal(ours.reset(seed=4)[0], theirs.reset(seed=4)[0])
    ours.action_space.seed(0)
    endings = 0
    for _ in range(80):
        actions = ours.action_space.sample()
        (obs, reward, *ends, info), (their_obs, their_reward, *their_ends, their_info) = (
            ours.step(actions),
            theirs.step(actions),
        )
        assert data_equivalence((obs, ends), (their_obs, their_ends), exact=True)
        np.testing.assert_allclose(reward, their_reward, atol=1e-12)
        ended = ends[0] | ends[1]
        endings += ended.sum()
        if ended.any() and mode is AutoresetMode.SAME_STEP:
            assert data_equivalence(list(info["final_obs"]), list(their_info["final_obs"]), exact=True)
            np.testing.assert_array_equal(info["final_info"]["_score"], ended)
        if ended.any() and mode is AutoresetMode.DISABLED:
            options = {"reset_mask": ended}
            np.testing.assert_array_equal(ours.reset(options=options)[0], theirs.reset(options=options)[0])
    assert endings >= 6
    ours.close(), theirs.close()


def test_an_episode_ends_with_its_score():
    with gymnasium.make("hamelin/Pipers-v0", field=30, rats=5) as env:
        env.reset(seed=3)
        terminated = False
        while not terminated:
            *_, terminated, truncated, info = env.step(env.unwrapped.batch.advise()["piper"])
            assert not truncated
        assert (info["seed"], info["finished"]) == (3, True)
        assert (info["length"] - 1) * 10 < info["score"] <= info["length"] * 10


def test_a_pickled_env_is_a_fresh_one():
    with (
        gymnasium.make("hamelin/Pipers-v0", rats=7) as env,
        pickle.loads(pickle.dumps(env.unwrapped)) as clone,
    ):
        assert data_equivalence(env.reset(seed=1), clone.reset(seed=1), exact=True)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_async_workers_start_their_own_servers():
    envs = gymnasium.make_vec("hamelin/Pipers-v0", 2, vectorization_mode="async")
    native = gymnasium.make_vec("hamelin/Pipers-v0", 2)
    np.testing.assert_array_equal(envs.reset(seed=0)[0], native.reset(seed=0)[0])
    envs.close(), native.close()


def test_record_video_writes_a_film(tmp_path):
    env = gymnasium.make("hamelin/Pipers-v0", render_mode="rgb_array", limit=50)
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "films")) as env:
        env.reset(seed=0)
        while not env.step(env.action_space.sample())[3]:
            pass
    assert next(tmp_path.glob("films/*.mp4")).stat().st_size > 1000


@pytest.mark.parametrize(
    ("make", "settings", "cause"),
    [
        (gymnasium.make_vec, {"autoreset": "same_step"}, "autoreset_mode="),
        (gymnasium.make, {"autoreset": "same_step"}, "autoreset='same_step' needs hamelin.make"),
        (gymnasium.make, {"num_envs": 3}, "num_envs=3 needs hamelin.make"),
        (gymnasium.make, {"packed": True}, "packed=True needs hamelin.make"),
    ],
)
def test_settings_that_would_break_the_contract_are_refused(make, settings, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        make("hamelin/Pipers-v0", **settings)


def test_transposed_actions_are_refused():
    envs = gymnasium.make_vec("hamelin/Pipers-v0", 8)
    envs.reset()
    with pytest.raises(hamelin.RequestError, match=r"\(4, 8\); allowed: \(8, 4\)"):
        envs.step(envs.action_space.sample().T)
    envs.close()
