"""Batches whose episodes draw their parameters and partners."""

import numpy as np
import pytest

import hamelin
from hamelin import RequestError

CORRIDOR = "3\n1 1 3 3\n2 2\n"
OPEN = "4\n1 1 4 4\n"


def play(envs, count, policy="greedy"):
    """The first episodes to end."""
    episodes = []
    while len(episodes) < count:
        episodes += envs.step(envs.advise(policy)).episodes
    return episodes


def result(episode):
    return {key: value for key, value in episode.items() if key not in ("env", "others")}


def drawn(episodes, *names):
    return {tuple(e["params"][name] for name in names) for e in episodes}


GRIDS = [
    ("pipers", {}, {"field": [30, 40], "pipers": (2, 4), "rats": np.array([5, 9]), "limit": 400}),
    ("pipers", {}, {"view": "entities", "pipers": [1, 3], "rats": [4, 9], "field": 30, "limit": 100}),
    ("pipers", {}, {"view": "full", "field": [30, 40], "hold": [1, 5], "limit": 40}),
    ("chemotaxis", {"packed": True}, {"map": ["maze", CORRIDOR, OPEN], "size": range(5, 8), "goal": 2}),
    ("chemotaxis", {"roles": "controller"}, {"size": [5, 7], "goal": 2, "limit": [None, 12]}),
    ("chemotaxis", {}, {"view": "grid", "size": [5, 7], "goal": 2, "period": 1, "slots": [2, 30]}),
    ("rescue", {"roles": "fire"}, {"view": "graph", "map": "town", "map_seed": range(4), "limit": 5}),
    ("rescue", {}, {"map": "town", "map_seed": range(3), "police": [0, 2], "limit": 8}),
]


@pytest.mark.parametrize("game, settings, grid", GRIDS)
def test_an_episodes_params_and_seed_replay_it(game, settings, grid):
    with hamelin.make(game, 6, **settings, **grid) as envs:
        envs.reset(0)
        episodes = play(envs, 30)
        assert len({str(e["params"]) for e in episodes}) >= 4
        for episode in episodes[-3:]:
            with hamelin.make(game, **settings, **episode["params"]) as alone:
                alone.reset(episode["seed"])
                (again,) = play(alone, 1)
            assert (again["score"], again["length"]) == (episode["score"], episode["length"])
            assert sum(again["returns"].values()) == sum(episode["returns"].values())
        envs.reset([episode["seed"]] * 6, params=episode["params"])
        assert play(envs, 1)[0]["returns"] == episode["returns"]


@pytest.mark.parametrize("game, settings, grid", GRIDS)
def test_a_snapshot_holds_each_envs_grid_and_draw(game, settings, grid):
    with (
        hamelin.make(game, 4, **settings, **grid) as envs,
        hamelin.make(game, 4, **settings, **grid) as other,
    ):
        envs.reset(1)
        play(envs, 3)
        envs.set_params(shaping=[0, 2], mask=[True, False, True, False])
        other.restore(envs.snapshot())
        assert other.params_of(2)["shaping"] == [0, 2]
        assert play(other, 12) == play(envs, 12)


def test_a_small_team_leaves_its_last_slots_empty_and_the_state_padded():
    with hamelin.make("pipers", 8, pipers=[2, 4], rats=[10, 20]) as envs:
        step, state = envs.reset(0), envs.state()
        assert envs.slots == {"piper": 4} and state.shape == (8, 2 + 4 * 3 + 20 * 5)
        for env in range(8):
            now = envs.playing(env)
            pipers, rats = now["params"]["pipers"], now["params"]["rats"]
            assert step.active["piper"][env].tolist() == [slot < pipers for slot in range(4)]
            with hamelin.make("pipers", **now["params"]) as alone:
                own_obs, own = alone.reset(now["seed"]).obs["piper"][0], alone.state()[0]
            assert np.array_equal(step.obs["piper"][env], np.pad(own_obs, ((0, 4 - pipers), (0, 0))))
            head, tail = np.split(own, [2 + 3 * pipers])
            padded = np.pad(head, (0, 3 * (4 - pipers))), np.pad(tail, (0, 5 * (20 - rats)))
            assert np.array_equal(state[env], np.concatenate(padded))


def test_the_state_keeps_its_width_and_says_when_it_is_cut():
    with hamelin.make("chemotaxis", size=8) as envs, hamelin.make("chemotaxis", size=5) as small:
        envs.reset(0, params={"size": 5})
        small.reset(0)
        planes = small.state()[0, 9:].reshape(7, 5, 5)
        assert np.array_equal(envs.state()[0, 9:].reshape(7, 8, 8), np.pad(planes, ((0, 0), (0, 3), (0, 3))))
    with hamelin.make("pipers") as envs:
        envs.reset(0, params={"rats": 80})
        with pytest.warns(hamelin.MapWarning, match="list the largest parameters in make"):
            assert envs.state().shape == (1, *envs.state_space.shape)


def test_set_params_waits_for_each_envs_next_episode():
    with hamelin.make("pipers", 4, limit=[50, 90]) as envs, hamelin.make("pipers", 4, limit=[50, 90]) as same:
        envs.reset(0)
        same.reset(0)
        envs.set_params(rats=[80, 160])
        assert envs.params["rats"] == [80, 160] and envs.params["limit"] == [50, 90]
        episodes = play(envs, 40)
        firsts = [next(e for e in episodes if e["env"] == env) for env in range(4)]
        undisturbed = play(same, 8)
        assert all(first in undisturbed for first in firsts)
        assert drawn((e for e in episodes if e not in firsts), "rats") == {(80,), (160,)}


def test_a_masked_reset_gives_each_env_its_own_params():
    with hamelin.make("pipers", 3, limit=30) as envs:
        envs.reset(0)
        envs.reset(mask=[False, True, False], params={"field": 40})
        envs.reset(mask=[False, True, True], params=[{"field": 1}, None, {"field": 50, "pipers": 1}])
        assert [envs.playing(env)["params"]["field"] for env in range(3)] == [100, 40, 50]
        envs.set_params([{"rats": 7}, None, None], wander=True)
        later = {e["env"]: e["params"] for e in play(envs, 6)}
        assert [(p["field"], p["rats"], p["wander"]) for p in later.values()] == [
            (100, 7, True),
            (40, 50, True),
            (50, 50, True),
        ]


def test_a_value_that_loses_its_effect_returns_with_it():
    with hamelin.make("chemotaxis", size=9) as envs:
        envs.set_params(map=OPEN)
        assert "size" not in envs.params
        with pytest.raises(RequestError, match="size has no effect"):
            envs.set_params(size=9)
        envs.set_params(map="maze")
        assert envs.params["size"] == 9


def test_each_episode_draws_a_partner():
    settings = {"roles": "controller", "size": 6, "goal": 2}
    with hamelin.make("chemotaxis", 4, others=["greedy", {"agent": "random"}], **settings) as envs:
        envs.reset(0)
        last = {e["others"]: e for e in play(envs, 12)}
        snapshot = envs.snapshot()
    assert last.keys() == {"greedy", "agent=random"}
    for others, episode in last.items():
        with hamelin.make("chemotaxis", others=others, **settings) as alone:
            alone.reset(episode["seed"])
            assert result(play(alone, 1)[0]) == result(episode)
    with (
        hamelin.make("chemotaxis", 4, **settings) as envs,
        pytest.raises(RequestError, match="greedy or random"),
    ):
        envs.restore(snapshot)


def test_tables_take_the_largest_size_of_the_grid():
    with hamelin.make("pipers", view="entities", rats=[5, 12], pipers=[2, 3]) as envs:
        with hamelin.make("pipers", view="entities", rats=12, pipers=3) as largest:
            assert envs.observation_space == largest.observation_space
        step = envs.reset(0, params={"rats": 30})
        assert step.obs["piper"][0, 0] in envs.observation_space["piper"]


def test_a_replay_and_an_atlas_are_those_of_the_drawn_game(tmp_path):
    grid = {"map": "town", "map_seed": range(3), "limit": 3}
    with hamelin.make("rescue", record=True, **grid) as envs:
        envs.reset(0)
        for _ in range(4):
            atlas, (episode,) = envs.atlas(), play(envs, 1)
            envs.save_replay(tmp_path / "varied.replay")
            with hamelin.make("rescue", record=True, **episode["params"]) as alone:
                alone.reset(episode["seed"])
                play(alone, 1)
                alone.save_replay(tmp_path / "alone.replay")
                assert np.array_equal(alone.atlas()["node_x"], atlas["node_x"])
            assert (tmp_path / "varied.replay").read_bytes() == (tmp_path / "alone.replay").read_bytes()


@pytest.mark.parametrize(
    "game, settings, message",
    [
        (
            "pipers",
            {"view": "full", "field": [50, 60], "rats": [5, 6]},
            "with rats=6, the spaces of role piper",
        ),
        ("pipers", {"view": ["compact", "full"]}, "with view=full"),
        ("pipers", {"rats": []}, "rats is a list of 0 values"),
        ("pipers", {"rats": [5, 0]}, 'rats is "0"'),
        ("pipers", {"rats": {5, 6}}, "rats is a set"),
        ("pipers", {"rats": range(1, 201), "field": range(10, 110)}, "field, rats make more than 10000"),
        ("pipers", {"others": ["greedy", "expert"]}, "others has no effect"),
        ("chemotaxis", {"map": [OPEN, CORRIDOR], "size": [5, 6]}, "size has no effect"),
        ("chemotaxis", {"roster": ["full", "stream"]}, "roster has no effect"),
        ("chemotaxis", {"roles": "agent", "others": []}, "others is a list of 0"),
        (
            "rescue",
            {"map": "town", "roles": "police", "police": [2, 0]},
            "with police=0, your roles would have no",
        ),
        ("rescue", {"map": "town", "limit": [10, 400]}, "with limit=400"),
    ],
)
def test_a_bad_grid_is_refused_with_the_parameter_at_fault(game, settings, message):
    with pytest.raises(RequestError, match=message):
        hamelin.make(game, **settings)


def test_a_refused_change_leaves_every_env_as_it_was():
    with hamelin.make("pipers", 2) as envs:
        envs.reset(0)
        before = envs.snapshot()
        with pytest.raises(RequestError, match="with pipers=5, the slots of role piper"):
            envs.set_params([{"rats": 5}, {"field": 50, "pipers": [3, 5]}])
        with pytest.raises(RequestError, match="1 entries; there are 2 envs"):
            envs.set_params([{"rats": 5}])
        assert envs.snapshot() == before


@pytest.mark.parametrize(
    "game, role",
    [("pipers", "piper"), ("chemotaxis", "controller"), ("chemotaxis", "agent"), ("rescue", "fire")],
)
def test_reported_params_can_be_given_again(game, role):
    for view in ("compact", "full"):
        with (
            hamelin.make(game, roles=role, view=view) as envs,
            hamelin.make(game, roles=role, **envs.params) as same,
        ):
            same.reset(0, params=envs.params)
            assert same.params == envs.params == same.playing()["params"]


@pytest.mark.parametrize(
    "settings",
    [
        {"roles": "agent", "view": "grid", "size": [5, 9]},
        {"roles": "controller", "view": "grid"},
        {"roles": "agent", "others": "random", "paths": False},
    ],
)
def test_reported_parameters_pass_where_one_role_is_played(settings):
    with hamelin.make("chemotaxis", 8, **settings) as envs:
        envs.reset(seed=0)
        for params in [envs.params, *(envs.playing(env)["params"] for env in range(8))]:
            envs.set_params(params)
            hamelin.make("chemotaxis", **settings | params).close()
