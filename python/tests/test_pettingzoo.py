import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from helpers import CROWDED, GAME_VIEWS, SHORT, pickled
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import hamelin


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("game", "view"), GAME_VIEWS, ids=str)
def test_pettingzoos_own_checks_pass(game, view):
    def make():
        return hamelin.parallel_env(game, **view, **SHORT[game])

    parallel_api_test(make(), num_cycles=350)
    parallel_seed_test(make)
    api_test(parallel_to_aec(make()), num_cycles=3)


@pytest.mark.parametrize("game", SHORT)
def test_whole_episodes_repeat_and_end_together(game):
    env, twin = hamelin.parallel_env(game, **SHORT[game]), hamelin.parallel_env(game, **SHORT[game])
    _, infos = env.reset(seed=2)
    twin.reset(seed=2)
    keys = {agent: info.keys() for agent, info in infos.items()}
    while env.agents:
        actions = {agent: env.action_space(agent).sample() for agent in env.agents if infos[agent]["active"]}
        result = env.step(actions)
        assert data_equivalence(result, twin.step(actions), exact=True)
        *_, terminated, truncated, infos = result
        assert all(list(by_agent) == env.possible_agents for by_agent in result)
        assert {agent: info.keys() for agent, info in infos.items()} == keys
    assert all(terminated.values()) != all(truncated.values())
    assert {info["score"] for info in infos.values()} == {env.episode["score"]}
    assert env.state() in env.state_space


def test_a_missing_action_is_named():
    env = hamelin.parallel_env("pipers", pipers=2)
    env.reset()
    with pytest.raises(hamelin.RequestError, match="piper_1"):
        env.step({"piper_0": 0})


def test_max_cycles_truncates_with_the_games_score():
    env = hamelin.parallel_env("pipers", max_cycles=2, limit=500)
    env.reset(options={"params": {"limit": 900}})
    for cycles in (2, 5, 1):
        env.max_cycles = cycles
        env.reset()
        while env.agents:
            *_, truncated, infos = env.step(dict.fromkeys(env.agents, 0))
        assert all(truncated.values())
        assert (env.episode["length"], infos["piper_0"]["score"]) == (cycles, 900)


@pytest.mark.parametrize("game", SHORT)
def test_the_dicts_say_what_the_arrays_do(game):
    env = hamelin.parallel_env(game, **SHORT[game])
    with hamelin.make(game, autoreset="disabled", **SHORT[game]) as native:
        env.reset(seed=3), native.reset(seed=3)
        slots = {f"{role}_{i}": (role, i) for role, n in native.slots.items() for i in range(n)}
        while env.agents:
            actions = (
                native.advise()
                if native.sample_actions()[native.roles[0]].sum() % 3
                else native.sample_actions()
            )
            step = native.step(actions)
            obs, rewards, ended, cut, infos = env.step({a: actions[r][0, i] for a, (r, i) in slots.items()})
            for agent, (role, i) in slots.items():
                assert (obs[agent] == step.obs[role][0, i]).all()
                assert rewards[agent] == step.reward[role][0, i]
                assert (ended[agent], cut[agent]) == (step.terminated[0], step.truncated[0])
                assert infos[agent]["active"] == step.active[role][0, i]
                assert infos[agent]["slot_done"] == step.slot_done[role][0, i]
                if role in step.action_mask:
                    mask = infos[agent].get("action_mask", infos[agent].get("action_masks"))
                    np.testing.assert_array_equal(
                        mask, step.action_mask[role][0, i].view(np.int8), strict=True
                    )
                if native.refusals:
                    assert infos[agent]["refused"] == step.info["refused"][role][0, i]
    env.close()


def random_actions(env, random):
    return {agent: random.integers(getattr(env.action_space(agent), "nvec", 5)) for agent in env.agents}


def play_on(env, seed=0):
    """The results of random actions, until the episode ends."""
    random, results = np.random.default_rng(seed), []
    while env.agents:
        results.append(env.step(random_actions(env, random)))
    return tuple(results)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("game", SHORT)
def test_a_copy_plays_on_apart_from_the_original(game, duplicate):
    env = hamelin.parallel_env(game, max_cycles=12, **SHORT[game])
    assert duplicate(env).agents == []
    env.reset(seed=0)
    for _ in range(5):
        env.step(random_actions(env, np.random.default_rng(1)))
    twin = duplicate(env)
    assert data_equivalence(play_on(env), play_on(twin), exact=True)
    ended = duplicate(env)
    assert (ended.agents, ended.episode, twin.episode["length"]) == ([], twin.episode, 12)
    assert data_equivalence(ended.reset(), env.reset(), exact=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("game", SHORT)
def test_a_copied_aec_env_earns_what_the_parallel_one_does(game, duplicate):
    parallel, aec = (hamelin.parallel_env(game, max_cycles=8, **SHORT[game]) for _ in range(2))
    aec = parallel_to_aec(aec)
    parallel.reset(seed=0), aec.reset(seed=0)
    random = np.random.default_rng(0)
    while parallel.agents:
        actions = random_actions(parallel, random)
        result = parallel.step(actions)
        for turn, action in enumerate(actions.values()):
            aec = duplicate(aec) if turn == 1 else aec
            aec.step(action)
        seen = {agent: aec.observe(agent) for agent in aec.agents}
        assert data_equivalence(
            (seen, aec.rewards, aec.terminations, aec.truncations, aec.infos), result, True
        )


@pytest.mark.parametrize("game", SHORT)
def test_a_restored_snapshot_leaves_nothing_stale(game):
    env = hamelin.parallel_env(game, max_cycles=12, **SHORT[game])
    env.reset(seed=0)
    env.step(random_actions(env, np.random.default_rng(1)))
    midway, rest, end = env.batch.snapshot(), play_on(env), env.batch.snapshot()
    env.batch.restore(midway)
    assert (env.agents, env.episode) == (env.possible_agents, None)
    assert data_equivalence(play_on(env), rest, exact=True)
    env.reset(options={"params": {"limit": 7}})
    env.batch.restore(end)
    assert env.agents == []
    env.max_cycles = 13
    env.reset()
    assert env.batch.params.get("limit") != 7


def test_a_new_max_cycles_keeps_the_stream_of_episodes():
    env, twin = hamelin.parallel_env("pipers"), hamelin.parallel_env("pipers")
    env.reset(seed=0), twin.reset(seed=0)
    env.max_cycles = 5
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_only_a_smaller_roster_cuts_an_episode():
    whole, small = (
        hamelin.parallel_env("chemotaxis", roles="agent", **CROWDED, **s) for s in ({}, {"slots": 9})
    )
    whole.reset(seed=0), small.reset(seed=0)
    results = play_on(whole)
    assert max(sum(info["active"] for info in result[4].values()) for result in results) > 32
    assert (whole.episode["score"], results[-1][4]["agent_0"]["reason"]) == (CROWDED["limit"], 0)
    info = play_on(small)[-1][4]["agent_0"]
    assert np.isnan(info["score"])
    assert small.episode["score"] is None
    assert "outgrew" in small.reasons[info["reason"]]


def test_episode_info_is_refused_since_no_info_would_show_it():
    with pytest.raises(hamelin.RequestError, match="episode_info=True needs"):
        hamelin.parallel_env("pipers", episode_info=True)
