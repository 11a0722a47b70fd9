"""Evaluation on tasks, with several training runs for each method."""

import json
import shutil
import subprocess

import pytest

import hamelin
from hamelin._binary import BINARY

SCARCE, DENSE, TOWN = "chemotaxis/scarce-v1", "chemotaxis/dense-v1", "rescue/town-v1"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ppo")
    for task in (SCARCE, DENSE):
        hamelin.train(task, folder / task, seed=[0, 1], steps=1, envs=2, episodes=1)
    return folder


def normalised(report):
    return [[episode["normalised"] for episode in result["episodes"]] for result in report.results]


def advised(policy):
    return hamelin.Player(lambda turn: turn.advise(policy), view="full")


def test_it_gives_what_the_command_line_does(runs):
    report = hamelin.evaluate([SCARCE, DENSE], {"greedy": "greedy", "ppo": hamelin.Runs(runs)}, 8)
    line = ["eval", f"{SCARCE},{DENSE}", "--policy=greedy", f"--runs=ppo={runs}", "--episodes=8", "--json"]
    printed = json.loads(subprocess.run([BINARY, *line], check=True, capture_output=True).stdout)
    for name in ("tasks", "by_task", "ranking", "overall"):
        assert getattr(report, name) == printed[name]
    assert report.scores["ppo"].shape == (2, 2) and report.scores["greedy"].shape == (1, 2)
    assert [result.get("run") for result in report.results] == [None, "seed-0", "seed-1"] * 2
    assert report.to_dataframe()["normalised"].tolist() == [r["normalised"] for r in printed["results"]]


@pytest.mark.parametrize("task", [SCARCE, TOWN])
def test_a_python_policy_plays_the_same_test_episodes(task):
    report = hamelin.evaluate(task, {"mine": advised("greedy"), "greedy": "greedy"}, 4, num_envs=3)
    mine, greedy = normalised(report)
    assert mine == greedy and any(mine) and report["mine"]["task"] == task


def test_runs_may_be_python_policies():
    methods = {
        "same": [advised("greedy"), advised("idle")],
        "own": hamelin.Runs({SCARCE: [advised("idle")], DENSE: [advised("greedy")]}),
    }
    scores = hamelin.evaluate([SCARCE, DENSE], methods, 8).scores
    assert scores["same"][0].all() and scores["own"].tolist() == [
        [scores["same"][1, 0], scores["same"][0, 1]]
    ]


def test_an_override_drops_the_label_and_keeps_the_other_parameters():
    own = hamelin.evaluate(TOWN, "greedy", 1)["greedy"]
    changed = hamelin.evaluate(TOWN, "greedy", 1, limit=20)["greedy"]
    assert not {"task", "normalised"} & changed.keys() and changed["params"] == own["params"] | {"limit": 20}
    assert hamelin.evaluate(TOWN, "greedy", 1, map="town")["greedy"]["normalised"] == own["normalised"]


def test_a_checkpoint_of_another_task_is_never_silent(runs):
    with pytest.raises(hamelin.RequestError, match=f"was trained on {DENSE}"):
        hamelin.evaluate(SCARCE, hamelin.Runs(runs / DENSE), 1)
    for policy in (hamelin.Runs(runs / DENSE, transfer=True), runs / DENSE / "seed-0/policy.safetensors"):
        assert f"but was trained on {DENSE}" in repr(hamelin.evaluate(SCARCE, policy, 1))


def test_bad_runs_are_refused_by_name(runs, tmp_path):
    shutil.copytree(runs, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / DENSE / "seed-1")
    first = runs / SCARCE / "seed-0/policy.safetensors"
    for tasks, method, cause in [
        ([SCARCE, DENSE], hamelin.Runs(tmp_path), f"lacks seed-1 on {DENSE}"),
        ([SCARCE, TOWN], hamelin.Runs(runs), f"ppo: a training run is missing on {TOWN}"),
        ([SCARCE, DENSE], hamelin.Runs({SCARCE: runs}), f"ppo: it has no run on {DENSE}"),
        (SCARCE, [first, shutil.copy(first, tmp_path)], "are the same policy"),
        ("chemotaxis", hamelin.Runs(runs), "need a task"),
        ("pipers/solo-v1", hamelin.Player(lambda turn: turn.advise(), hold=7), "changes the task"),
    ]:
        with pytest.raises(hamelin.RequestError, match=cause):
            hamelin.evaluate(tasks, {"ppo": method}, 1)


def test_an_interruption_keeps_the_tasks_that_ended():
    def tiring(turn):
        if turn.envs.game != SCARCE:
            raise KeyboardInterrupt
        return turn.advise()

    with pytest.raises(KeyboardInterrupt) as caught:
        hamelin.evaluate([SCARCE, TOWN], tiring, 2)
    report = caught.value.report
    assert report.partial and not report.ranking and [score["task"] for score in report.by_task] == [SCARCE]


def test_curves(runs, tmp_path):
    curves = hamelin.curves(SCARCE, {"lr=0.1": runs, "one": runs / SCARCE / "seed-0"})
    curves.save(tmp_path / "curves.svg")
    for text in ("lr=0.1: the mean of 2 runs", "one: 1 run", "greedy: ", "expert: "):
        assert text in (tmp_path / "curves.svg").read_text()
    assert "greedy" not in hamelin.curves(SCARCE, runs, policies=[]).svg
    assert "policy.safetensors" in hamelin.curves(SCARCE, runs, policies=next(runs.rglob("policy.*"))).svg


def test_a_checkpoint_whose_path_holds_a_role(runs, tmp_path):
    odd = tmp_path / "lr=1,agent=2"
    shutil.copytree(runs / SCARCE / "seed-0", odd)
    spec = f"controller={odd}/policy.safetensors"
    policies = {"text": spec, "dict": {"controller": odd / "policy.safetensors"}}
    text, by_dict = normalised(report := hamelin.evaluate(SCARCE, policies, 2, others="idle"))
    assert text == by_dict and "text plays controller; any other role is played by idle" in repr(report)
    hamelin.evaluate(SCARCE, "greedy", 1, roles="agent", others=spec)
