"""Every adapter goes on paying a platoon that has died, so that dying gains nothing."""

import gymnasium
import numpy as np
import pytest

import hamelin

INFERNO = {"map": "town", "fires": 100, "police": 1, "shaping": 0, "others": "idle"}
ROAM = [12, 0]  # the last option of the shortlist, which sooner or later leads into a fire


@pytest.fixture(scope="module")
def doomed():
    """A seed in which the only police force dies, and its reward on each step."""
    with hamelin.make("rescue", roles="police", autoreset="disabled", **INFERNO) as envs:
        for seed in range(18, 100):
            envs.reset(seed)
            steps = [envs.step([[ROAM]]) for _ in range(300)]
            if any(step.reward["police"].any() and not step.active["police"].any() for step in steps[:-2]):
                return seed, [step.reward["police"].item() for step in steps]
    pytest.fail("no police force died")


def test_gymnasium(doomed):
    seed, rewards = doomed
    with gymnasium.make("hamelin/RescuePolice-v1", **INFERNO) as env:
        env.reset(seed=seed)
        assert [env.step(ROAM)[1] for _ in rewards] == rewards


def test_pettingzoo_also_after_a_restore(doomed):
    seed, rewards = doomed
    env = hamelin.parallel_env("rescue", roles="police", **INFERNO)
    env.reset(seed=seed)
    assert [env.step({"police_0": ROAM})[1]["police_0"] for _ in rewards[:-1]] == rewards[:-1]
    saved = env.batch.snapshot()
    for _ in range(2):
        assert env.step({})[1] == {"police_0": rewards[-1]}
        assert env.agents == []
        env.batch.restore(saved)
        assert env.agents == ["police_0"]


def test_stable_baselines3(doomed):
    seed, rewards = doomed
    envs = hamelin.sb3.VecEnv("rescue", role="police", **INFERNO)
    envs.seed(seed), envs.reset()
    _, paid, dones, infos = zip(*(envs.step([ROAM]) for _ in rewards), strict=True)
    assert np.ravel(paid).tolist() == rewards
    assert np.flatnonzero(dones).tolist() == [299]
    assert infos[-1][0]["episode"]["r"] == pytest.approx(sum(rewards), abs=1e-5)
