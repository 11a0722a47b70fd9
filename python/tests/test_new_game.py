"""Follows docs/new-game.md, in a module of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hamelin

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    guide = (ROOT / "docs/new-game.md").read_text()
    for name, text in re.findall(r"```go\n// (\S+)\n(.*?)```", guide, re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    def go(*args):
        subprocess.run(["go", *args], cwd=folder, check=True)

    go("mod", "init", "example.org/mine")
    go("mod", "edit", "-require", "hamelin@v0.0.0", "-replace", f"hamelin={ROOT}")
    # In place of `go mod tidy`, which also downloads what the dependencies' own tests need.
    shutil.copy(ROOT / "go.sum", folder)
    go("build", "-mod=mod", "-o", "mine", ".")
    return folder / "mine"


@pytest.fixture
def run(binary, tmp_path):
    return lambda *args: subprocess.check_output([binary, *args], cwd=tmp_path)


def test_it_meets_the_contracts(binary):
    subprocess.run(["go", "test", "-mod=mod", "."], cwd=binary.parent, check=True)


def test_it_is_trained_evaluated_and_drawn(run, tmp_path):
    run("train", "gather", "--out", "run", "--steps", "200000")
    policies = [f"--policy={name}" for name in ("random", "greedy", "run/policy.safetensors")]
    results = json.loads(run("eval", "gather", *policies, "--json"))["results"]
    random, greedy, learned = (result["mean"] for result in results)
    assert max(greedy, learned) < random / 3
    run("record", "gather", "--policy", "greedy", "--out", "game.replay")
    run("record", "game.replay", "--out", "game.gif")
    assert (tmp_path / "game.gif").read_bytes().startswith(b"GIF")


def test_a_built_in_game_gets_the_view_and_the_strategy(binary, serve):
    with hamelin.make("pipers", 1, url=serve(binary=binary).url, view="positions", pipers=1) as envs:
        step = envs.reset(seed=0)
        assert step.obs["piper"].tolist() == [[[0, 0.5]]]
        for _ in range(600):
            step = envs.step(envs.advise("to_gate"))
        assert step.obs["piper"][0, 0] == pytest.approx([0.5, 0.5], abs=0.01)


def test_python_can_be_pointed_at_it(binary):
    script = """
import gymnasium, hamelin
from gymnasium.utils.env_checker import check_env
with gymnasium.make("hamelin/Gather-v0", render_mode="rgb_array") as env:
    check_env(env.unwrapped, skip_render_check=True)
    assert env.unwrapped.render().any()
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"HAMELIN_BINARY": str(binary)}, check=True
    )
