"""Follows docs/new-game.md."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from gymnasium.utils.env_checker import check_env

import hamelin

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gather")
    files = dict(re.findall(r"```go\n// (\S+)\n(.*?)```", (ROOT / "docs/new-game.md").read_text(), re.DOTALL))
    catalog = (ROOT / "catalog/catalog.go").read_text()
    catalog = catalog.replace('"hamelin/agents"\n', '"hamelin/agents"\n"hamelin/agents/gather"\n')
    files["catalog/catalog.go"] = catalog.replace("Builtin = Catalog{\n", "Builtin = Catalog{\ngather.Kit,\n")
    overlay = {str(ROOT / name): str(folder / f"{i}.go") for i, name in enumerate(files)}
    for stand_in, text in zip(overlay.values(), files.values(), strict=True):
        Path(stand_in).write_text(text)
    (folder / "overlay.json").write_text(json.dumps({"Replace": overlay}))

    def go(verb, *args):
        command = ["go", verb, "-overlay", folder / "overlay.json", *args]
        subprocess.run(command, cwd=ROOT, check=True)

    go("test", "-vet=off", "-c", "-o", folder / "checks", "./agents/gather")
    go("build", "-o", folder / "hamelin", "./cmd/hamelin")
    return folder / "hamelin"


def test_it_meets_the_contracts(binary):
    assert subprocess.check_output([binary.with_name("checks")], text=True) == "PASS\n"


def test_it_is_trained_evaluated_and_drawn(binary, tmp_path):
    def run(*args):
        return subprocess.check_output([binary, *args], cwd=tmp_path)

    run("train", "gather", "--out", "run", "--steps", "200000")
    policies = [f"--policy={name}" for name in ("random", "greedy", "run/policy.safetensors")]
    random, greedy, learned = (
        r["mean"] for r in json.loads(run("eval", "gather", *policies, "--json"))["results"]
    )
    assert max(greedy, learned) < random / 3
    run("record", "gather", "--policy", "greedy", "--out", "game.gif")
    assert (tmp_path / "game.gif").read_bytes().startswith(b"GIF")


def test_it_is_served_to_python(binary, serve):
    with hamelin.gym.Env("gather", url=serve(binary=binary).url, render_mode="rgb_array") as env:
        check_env(env, skip_render_check=True)
        assert env.render().any()
