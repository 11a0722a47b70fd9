import csv
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import eventually
from recipes import recipe

import hamelin
from hamelin._binary import BINARY

SMALL = {"field": 20, "rats": 2, "pipers": 1, "limit": 200, "rollout": 600, "episodes": 2, "threads": 1}
QUICK = {"steps=3_000_000": "steps=20_000, evaluations=2, episodes=2, limit=300, threads=1"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved_settings(game, out):
    return json.loads(subprocess.check_output([BINARY, "train", game, "--out", out, "--resume", "--show"]))


def trainers():
    children = psutil.Process().children()
    return [child for child in children if child.status() != "zombie" and "train" in child.cmdline()]


def test_the_callback_gets_every_update_once_and_the_evaluations_of_the_csv(capsys):
    seen = []
    path = hamelin.train(
        "pipers", out="a", steps=6000, evaluations=2, callback=seen.append, progress=True, **SMALL
    )
    assert path == Path("a/policy.safetensors")
    assert "100%" in capsys.readouterr().err
    assert len(seen) == 10
    assert (np.diff([m["steps"] for m in seen]) > 0).all()
    assert len({m["value_loss"] for m in seen}) == 10
    with open("a/metrics.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(m["steps"], m["score"]) for m in seen if "score" in m] == [
        (int(row["steps"]), float(row["score"])) for row in rows
    ]
    first = [m["entropy"] for m in seen if m["steps"] <= int(rows[0]["steps"])]
    assert np.mean(first) == pytest.approx(float(rows[0]["entropy"]), rel=0.01)


def test_keywords_become_flags_and_parameters():
    Path("base.json").write_text('{"epochs": 3}')
    paths = hamelin.train(
        "chemotaxis", out=Path("-odd name"), seed=range(2), steps=1e3, value_weight=np.float32(0.25),
        role=["agent"], others={"controller": "random"}, size=np.array([8, 9]), paths=False, budget=None,
        limit=30, episodes=2, evaluations=1, threads=1, critic=False, start_from="learned",
        config="base.json",
    )  # fmt: skip
    assert paths == [Path(f"-odd name/seed-{seed}/policy.safetensors") for seed in range(2)]
    saved = saved_settings("chemotaxis", paths[1].parent)
    assert saved["params"] == ["lateness=true", "charge=0.03", "size=8,9", "paths=False", "limit=30"]
    want = {"seed": 1, "steps": 1000, "value-weight": 0.25, "epochs": 3, "others": "controller=random"}
    assert {name: saved[name] for name in want} == want


def test_a_task_with_a_curriculum():
    seen = []
    stages = [{"size": [7, 8], "goal": 1, "finished": 0}, "budget=100 normalised>=0"]
    hamelin.train(
        "chemotaxis/scarce-v1", out="a", curriculum=stages, steps=2400, rollout=600, minibatch=64, envs=2,
        evaluations=4, episodes=1, threads=1, callback=seen.append,
    )  # fmt: skip
    assert [m["stage"] for m in seen] == [2, 3, 3, 3]
    assert all(0 <= m["normalised"] <= 1 for m in seen)
    saved = saved_settings("chemotaxis", "a")
    assert saved["task"] == "chemotaxis/scarce-v1"
    assert saved["curriculum"] == ["size=7,8 goal=1 finished>=0", stages[1]]


@pytest.mark.parametrize(
    ("game", "settings", "cause"),
    [
        ("chess", {}, "chess"),
        ("pipers", {"ratz": 3}, "ratz"),
        ("pipers", {"rate": 7}, "rate is 7"),
        ("chemotaxis", {"map": {"open", "maze"}}, "map is a set"),
        ("pipers", {"seed": []}, "seed"),
        ("pipers", {"config": {"rate": 0.1}}, "config is a dict"),
        ("pipers", {"steps": np.float32(0)}, "steps is 0"),
        ("pipers", {"resume": True}, "no run to resume"),
        ("rescue", {"config": False}, "parameter config has no effect"),
    ],
)
def test_a_refused_run_raises_its_cause_and_writes_nothing(game, settings, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        hamelin.train(game, out="a", **settings)
    assert not Path("a").exists()


def test_an_exception_in_the_callback_stops_and_saves_the_run():
    def stop(metrics):
        raise StopIteration(metrics["steps"])

    with pytest.raises(StopIteration) as stopped:
        hamelin.train("pipers", out="a", minutes=5, callback=stop, **SMALL)
    assert not trainers()
    seen = []
    hamelin.train("pipers", out="a", resume=True, minutes=0.002, callback=seen.append)
    assert seen[0]["steps"] > stopped.value.value


def test_a_killed_trainer_is_reported():
    with pytest.raises(hamelin.HamelinError, match="killed by signal 9"):
        hamelin.train(
            "pipers", out="a", minutes=5, callback=lambda _: [t.kill() for t in trainers()], **SMALL
        )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_trainer_ends_with_python(how):
    script = f"""
import hamelin, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
hamelin.train("pipers", out="a", minutes=5, callback=lambda m: print(m["steps"], flush=True), **{SMALL})"""
    python = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    steps = int(python.stdout.readline())
    (trainer,) = psutil.Process(python.pid).children()
    python.send_signal(how)
    _, said = python.communicate()
    eventually(lambda: not trainer.is_running() or trainer.status() == "zombie")
    if how == signal.SIGINT:
        assert b"KeyboardInterrupt" in said
        header = Path("a/latest.safetensors").read_bytes()
        assert int(re.search(rb'"steps":"(\d+)"', header)[1]) >= steps


def test_the_first_recipe():
    quick = {"minutes=1": "steps=600, limit=200, episodes=2", "path], ": "path], limit=200, episodes=2, "}
    assert recipe("Training from Python", quick)["path"].is_file()


def test_the_recipe_for_tensorboard():
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    recipe("TensorBoard", QUICK)
    board = events.EventAccumulator("runs/board/events").Reload()
    assert len(board.Scalars("entropy")) == 3
    assert [event.value for event in board.Scalars("score")] == [300, 300]


def test_the_recipe_for_optuna():
    optuna = pytest.importorskip("optuna")
    # The second trial is pruned at its first score.
    prune = {"trial.should_prune()": "trial.should_prune() or trial.number == 1", "n_trials=20": "n_trials=2"}
    whole, pruned = recipe("A sweep with Optuna", QUICK | prune)["study"].trials
    assert whole.value == min(whole.intermediate_values.values())
    assert pruned.state == optuna.trial.TrialState.PRUNED
    assert saved_settings("pipers", "runs/sweep/0")["rate"] == whole.params["rate"]
