"""Remakes the reference runs and the controls of docs/benchmark.md, and prints their scores.

Each run takes one core, and goes on where it was stopped. Run this from the root of a clone.
"""

import argparse
import csv
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import hamelin
from hamelin._binary import binary

RUNS, PUBLISHED = Path("runs/reference"), Path("docs/reference")
BUDGETS = {task["id"]: task["steps"] for task in hamelin.tasks()}
REFERENCE, BLIND = "ppo", "blind"


class Method(NamedTuple):
    tasks: list[str]
    arguments: tuple[str, ...] = ()
    seeds: int = 3


METHODS = {
    REFERENCE: Method(list(BUDGETS)),
    BLIND: Method(list(BUDGETS), ("--blind",), seeds=1),
    "no-core": Method(["rescue/dark-v1"], ("--core", "none")),
    "no-symbols": Method(["rescue/town-v1"], ("symbols=0",)),
    "no-byte": Method(["chemotaxis/language-v1", "chemotaxis/maze-v1"], ("memory_bits=0",)),
}


def steps_made(folder: Path) -> int:
    if not (folder / "metrics.csv").exists():
        return 0
    with (folder / "metrics.csv").open() as metrics:
        return max((int(row["steps"]) for row in csv.DictReader(metrics)), default=0)


def train(name: str, task: str, seed: int) -> None:
    folder = RUNS / name / task / f"seed-{seed}"
    if steps_made(folder) >= BUDGETS[task]:
        return
    command = [str(binary()), "train", task, *METHODS[name].arguments]
    command += ["--threads", "1", "--seed", str(seed), "--out", str(folder)]
    if (folder / "latest.safetensors").exists():
        command.append("--resume")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr.splitlines()[-1])
    print(done.stdout, end="", flush=True)


def publish(task: str) -> None:
    """Keeps what readers compare their own runs with: the checkpoints and the curves."""
    kept_only = shutil.ignore_patterns("latest.safetensors", "curve.svg", ".*")
    shutil.copytree(RUNS / REFERENCE / task, PUBLISHED / task, ignore=kept_only, dirs_exist_ok=True)
    hamelin.curves(task, {REFERENCE: PUBLISHED}).save(PUBLISHED / task / "curves.svg")


def scores(name: str, tasks: list[str]) -> list[hamelin.Report]:
    reference = {REFERENCE: hamelin.Runs(PUBLISHED)}
    if name == REFERENCE:
        hand_coded = {"random": "random", "greedy": "greedy", "expert": "expert"}
        return [hamelin.evaluate(tasks, hand_coded | reference)]
    # A control may override a parameter, and then its checkpoints name no task.
    control = {name: hamelin.Runs(RUNS / name, transfer=True)}
    if name == BLIND:
        return [hamelin.evaluate(tasks, control)]
    return [hamelin.evaluate(task, reference | control) for task in tasks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--tasks", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    options = parser.parse_args()

    for name in options.methods:
        tasks = [task for task in METHODS[name].tasks if task in options.tasks]
        if not tasks:
            continue
        runs = [(name, task, seed) for seed in range(METHODS[name].seeds) for task in tasks]
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda run: train(*run), runs))
        if name == REFERENCE:
            for task in tasks:
                publish(task)
        print(*scores(name, tasks), sep="\n")


if __name__ == "__main__":
    main()
