import runpy
from pathlib import Path

import numpy as np

import hamelin


def test_the_jitted_rollout_is_what_the_batch_plays():
    steps = runpy.run_path(str(Path(__file__).parents[2] / "examples/jax_rollout.py"))["steps"]
    with hamelin.make("rescue", 16, roles="fire", flat_actions=True, map="town") as envs:
        step = envs.reset(seed=0)
        for obs, actions, reward in zip(steps["obs"], steps["actions"], steps["reward"], strict=True):
            np.testing.assert_array_equal(obs, step.obs["fire"])
            assert np.take_along_axis(step.action_mask["fire"], np.asarray(actions)[..., None], -1).all()
            step = envs.step(actions)
            np.testing.assert_array_equal(reward, step.reward["fire"])
    assert steps["actions"].any() and steps["reward"].any()
