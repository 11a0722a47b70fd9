"""A checkpoint plays with the view's parameters that it was trained with."""

import numpy as np
import pytest

import hamelin

BRIEF = {
    "steps": 200,
    "rollout": 200,
    "minibatch": 100,
    "envs": 2,
    "episodes": 1,
    "threads": 1,
    "hidden": [8],
}
PIPERS = {"field": 20, "limit": 100}
TOWN = {"map": "town", "limit": 30}
GRAPH = {"view": "graph", "place_rows": 24, "symbols": 2}


@pytest.fixture(scope="module")
def pipers(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "pipers"
    return hamelin.train("pipers", out=out, view="entities", hold=4, rats=5, pipers=2, **PIPERS, **BRIEF)


def states(game, policy, *, steps=15, **settings):
    """What happens when the policy advises at every step."""
    with hamelin.make(game, 2, **settings) as envs:
        envs.reset(seed=0)
        for _ in range(steps):
            envs.step(envs.advise(policy))
        return envs.state()


def test_the_tables_keep_their_rows_in_a_game_that_would_divide_them_otherwise(pipers):
    game = {"view": "entities", "hold": 4, "rats": 4, "pipers": 3, **PIPERS}
    with_other_rows = states("pipers", pipers, rat_rows=9, **game)
    np.testing.assert_array_equal(states("pipers", pipers, **game), with_other_rows)


@pytest.mark.parametrize("view", [{}, {"view": "entities"}, {"view": "entities", "actions": "continuous"}])
def test_it_advises_in_any_view(pipers, view):
    assert (states("pipers", pipers, **view, **PIPERS) != states("pipers", "idle", **view, **PIPERS)).any()


def test_a_tournament_refuses_rows_that_the_checkpoint_would_ignore(pipers):
    hamelin.evaluate("pipers", pipers, episodes=1, view="entities", rat_rows=5, **PIPERS)
    with pytest.raises(hamelin.RequestError, match="rat_rows=6 has no effect"):
        hamelin.evaluate("pipers", pipers, episodes=1, view="entities", rat_rows=6, **PIPERS)


def test_training_goes_on_with_other_tables_but_not_with_other_actions(pipers, tmp_path):
    game = {"view": "entities", "rats": 4, "pipers": 3, "start_from": pipers, **PIPERS}
    with pytest.raises(hamelin.HamelinError, match=r"trained with .*hold=4"):
        hamelin.train("pipers", out=tmp_path / "a", actions="continuous", **game)
    assert hamelin.train("pipers", out=tmp_path / "a", steps=200, episodes=1, **game).is_file()


def test_training_refuses_the_parameter_of_a_role_that_is_not_trained(tmp_path):
    with pytest.raises(hamelin.HamelinError, match="side= has no effect"):
        hamelin.train("chemotaxis", out=tmp_path / "a", view="grid", role="agent", side=30, **BRIEF)


def test_a_partner_keeps_its_memory_setting(tmp_path):
    path = hamelin.train("rescue", out=tmp_path / "a", role="fire", memory=False, **GRAPH, **TOWN, **BRIEF)
    game = {"roles": "centre", "others": {"fire": path}, "steps": 25, **TOWN}
    as_trained = states("rescue", "idle", memory=False, **GRAPH, **game)
    np.testing.assert_array_equal(states("rescue", "idle", **GRAPH, **game), as_trained)
    np.testing.assert_array_equal(states("rescue", "idle", **game), as_trained)
