"""Agents that choose how long to hold an action."""

import numpy as np
import pytest

import hamelin

GAME = {"view": "entities", "field": 20, "rats": 6, "pipers": 3, "limit": 100}


@pytest.mark.parametrize("packed", [False, True])
def test_a_step_runs_until_a_piper_is_due_and_pays_what_accrued(packed):
    with hamelin.make("pipers", 2, packed=packed, shaping=0, **GAME) as envs:
        step = envs.reset(0)
        assert step.ticks.tolist() == [0, 0]
        actions = np.zeros((2, 3, 3))
        actions[..., 2] = [[1, 2, 3], [5, 3, 3]]  # 2, 4 and 8 ticks; 32, 8 and 8

        def advance():
            return envs.step(actions[step.active["piper"]] if packed else actions)

        step = advance()
        assert step.ticks.tolist() == [2, 8]
        assert step.active["piper"].tolist() == [[True, False, False], [False, True, True]]
        step = advance()
        assert step.ticks.tolist() == [2, 8]
        assert step.active["piper"].tolist() == [[True, True, False], [False, True, True]]
        assert step.reward["piper"] / (-0.4 / 20) == pytest.approx(np.array([[2, 4, 0], [0, 8, 8]]))


def test_the_ticks_add_up_to_the_clock_across_a_restore():
    with hamelin.make("pipers", 1, **GAME) as envs:
        step, clock, paid = envs.reset(1), 0, 0.0
        random = np.random.default_rng(0)
        while not step.episodes:
            envs.restore(envs.snapshot())
            step = envs.step(random.integers([17, 2, 6], size=(1, 3, 3)))
            clock, paid = clock + step.ticks[0], paid + step.reward["piper"].sum()
        assert clock == step.episodes[0]["clock"]
        assert paid == pytest.approx(step.episodes[0]["returns"]["piper"], abs=1e-4)


@pytest.mark.parametrize(("params", "parts"), [({"hold": 4}, 2), ({"actions": "continuous"}, 3)])
def test_with_a_fixed_hold_all_act_together(params, parts):
    with hamelin.make("pipers", 2, **GAME, **params) as envs:
        envs.reset(0)
        step = envs.step(np.ones((2, 3, parts)))
        assert step.active["piper"].all()
        assert step.ticks is None
