"""A task's id, wherever a game's name is taken."""

import json
import pickle

import gymnasium
import numpy as np
import pytest
from helpers import run

import hamelin

SCARCE, TOWN, WANDER = "chemotaxis/scarce-v1", "rescue/town-v1", "pipers/wander-v1"
FIRST_TEST_SEED = 1 << 52


def finish(envs, policy="greedy"):
    while not (step := envs.step(envs.advise(policy))).episodes:
        pass
    return step.episodes[0]


def play(task, seed=3, policy="greedy", **settings):
    with hamelin.make(task, **settings) as envs:
        envs.reset(seed)
        return finish(envs, policy)


def test_python_and_the_command_line_list_the_same_twelve():
    tasks = hamelin.tasks()
    assert tasks == json.loads(run("tasks", "--json"))
    assert [task["game"] for task in tasks] == ["pipers"] * 4 + ["chemotaxis"] * 4 + ["rescue"] * 4
    assert all(task["id"] in run("tasks") for task in tasks[::5])


@pytest.mark.parametrize("task", hamelin.tasks(), ids=lambda task: task["id"])
def test_each_split_keeps_to_its_seeds_and_both_have_the_same_spaces(task):
    with hamelin.make(task["id"], 2) as train, hamelin.make(task["id"], 2, split="test") as test:
        assert (train.observation_space, train.action_space) == (test.observation_space, test.action_space)
        assert (train.params, test.params) == (task["params"], task["test_params"])
        assert train.task == test.task == task["id"]
        for seed in (5, FIRST_TEST_SEED + 5, 2**64 - 1, 2**70, [FIRST_TEST_SEED, 0]):
            train.reset(seed), test.reset(seed)
            assert all(train.playing(i)["seed"] < FIRST_TEST_SEED <= test.playing(i)["seed"] for i in (0, 1))
    if "gymnasium" in task:
        with (
            gymnasium.make(task["gymnasium"]) as env,
            gymnasium.make(task["gymnasium"], split="test") as other,
        ):
            assert (env.observation_space, env.action_space) == (other.observation_space, other.action_space)
            env.reset(seed=0)
            assert env.step(env.action_space.sample())[0] in env.observation_space
            assert env.unwrapped.batch.task == task["id"]


def test_a_race_scores_the_bound_over_its_time():
    episode = play(SCARCE, policy="expert")
    assert episode["finished"] and episode["task"] == SCARCE
    assert episode["normalised"] == episode["bound"] / episode["score"]
    assert play(WANDER, policy="idle")["normalised"] == 0
    assert play(WANDER, max_steps=3)["normalised"] is None


def test_rescue_scores_its_gain_over_idle_in_the_test_split_or_if_asked():
    for settings in ({"split": "test"}, {"normalise": True}):
        episode = play(TOWN, **settings)
        idle = play("rescue", episode["seed"], "idle", **episode["params"])["score"]
        assert episode["normalised"] == pytest.approx((episode["score"] - idle) / (episode["bound"] - idle))
    assert play(TOWN)["normalised"] is None


def test_an_override_drops_the_label_from_the_next_episode():
    assert not {"task", "normalised"} & play(SCARCE, budget=11).keys()
    with hamelin.make(SCARCE) as envs:
        envs.reset(0)
        envs.set_params(budget=11)
        assert envs.task is None and finish(envs)["task"] == SCARCE
        assert not {"task", "normalised"} & finish(envs).keys()


@pytest.mark.parametrize(("task", "role"), [(TOWN, "centre"), ("chemotaxis/language-v1", "agent")])
def test_the_parameters_reported_to_one_role_can_be_given_again(task, role):
    with hamelin.make(task, roles=role) as envs:
        envs.reset(0)
        for params in (envs.params, envs.playing()["params"]):
            with hamelin.make(task.split("/")[0], roles=role, **params) as again:
                assert again.observation_space == envs.observation_space


def test_a_snapshot_keeps_the_label_in_its_own_split_only():
    with hamelin.make(WANDER, split="test") as envs:
        envs.reset(1)
        snapshot, episode = envs.snapshot(), finish(envs)
    with hamelin.make(WANDER, split="test") as same, hamelin.make(WANDER) as other:
        same.restore(snapshot), other.restore(snapshot)
        assert finish(same) == episode
        assert "task" not in finish(other)
        assert other.playing()["seed"] < FIRST_TEST_SEED


def test_record_and_map_give_the_episode_of_a_reported_seed(tmp_path):
    with hamelin.make(TOWN, split="test", record=True) as envs:
        envs.reset(4)
        episode = finish(envs, "idle")
        envs.save_replay(tmp_path / "own.replay")
    for words in ([TOWN, "--policy", "idle", "--seed", episode["seed"]], [tmp_path / "own.replay"]):
        said = run("record", *words, "--out", tmp_path / "again.replay")
        assert f"score {episode['score']:.3f}"[:-1] in said
    tested = run("map", SCARCE, "--seed", 4, "--split", "test")
    assert tested == run("map", SCARCE, "--seed", FIRST_TEST_SEED + 4) != run("map", SCARCE, "--seed", 4)


def test_list_bench_and_weights_take_a_task(tmp_path):
    listed = json.loads(run("list", "pipers/scale-v1", "--split", "test", "--json"))
    assert (listed["task"], listed["roles"][0]["slots"]) == ("pipers/scale-v1", 10)
    assert (
        json.loads(run("bench", SCARCE, "--only", "reset", "--seconds", 0.01, "--json"))["params"]["budget"]
        == 10
    )
    assert hamelin.torch.load("learned", game=WANDER).metadata["game"] == "pipers"


def test_the_adapters_take_a_task():
    env = hamelin.parallel_env(WANDER, split="test")
    env.reset(seed=0)
    env = pickle.loads(pickle.dumps(env))
    while env.agents:
        env.step(dict(zip(env.agents, env.batch.advise("greedy")["piper"][0], strict=True)))
    assert env.episode["task"] == WANDER and env.episode["normalised"] > 0

    rows = hamelin.sb3.VecEnv(SCARCE, role="controller")
    rows.reset()
    while not (result := rows.step(np.zeros((1, 2), int)))[2].any():
        pass
    assert result[3][0]["task"] == SCARCE

    batched = hamelin.torchrl.Env("pipers/scale-v1", num_envs=2)
    assert batched.rollout(3)["piper", "observation"].shape[:3] == (2, 3, 6)
    for each in (env, rows, batched):
        each.close()


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("pipers/solo", {}, "try pipers/solo-v1"),
        (WANDER, {"split": "valid"}, "allowed: train, test"),
        ("pipers", {"split": "test"}, "only a task has splits"),
        ("pipers", {"normalise": True}, "only a task has a normalised score"),
    ],
)
def test_what_is_no_task_or_split_is_refused(name, settings, message):
    with pytest.raises(hamelin.RequestError, match=message):
        hamelin.make(name, **settings)
