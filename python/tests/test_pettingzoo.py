import pytest
from gymnasium.utils.env_checker import data_equivalence
from helpers import SHORT, VIEWS
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import hamelin


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("game", SHORT)
def test_pettingzoos_own_checks_pass(game, view):
    def make():
        return hamelin.parallel_env(game, view=view, **SHORT[game])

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
                if native.refusals:
                    assert infos[agent]["refused"] == step.info["refused"][role][0, i]
    env.close()
