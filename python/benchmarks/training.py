"""Time Hamelin's trainer beside PyTorch and jitted JAX, in turn, on the same cores.

    python python/benchmarks/training.py [ROW ...] [--cores 1 2] [--rounds 3] [--seconds 0.5]

mlp, gru, attention, convolution
    PPO's update: shuffling, the loss, its gradient, clipping and Adam. All three sides have the same weights
    and rollout, and must agree on the first minibatch's loss and gradient norm.
mappo
    Whole training of a recurrent policy with a central critic, beside python/examples/mappo.py. Our critic
    is a second network with attention over four tables, and the example's is two layers on top of its actor,
    so the example is timed with each.
memory, scaling
    Each game's and view's default training: its peak memory over a few rollouts and an evaluation, and
    two cores against one.

Run it on Linux from a checkout, with Go and the package's `peers` extra installed.
"""

import argparse
import functools
import importlib
import json
import math
import multiprocessing
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from timing import seconds_per_call
from update_case import Case, metadata

import hamelin
from hamelin._binary import BINARY
from hamelin._layouts import Layout

Settings = dict[str, Any]
"""As `hamelin train --show` prints them."""

ROOT = Path(__file__).parents[2]
CPUS = sorted(os.sched_getaffinity(0))
# By default glibc returns each freed tensor to the system, which costs PyTorch a fifth of its speed.
TUNED_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}

PPO: Settings = {
    **{"game": "pipers", "params": [], "curriculum": [], "teacher": "", "imitate": 0, "anchor": 0},
    **{"hidden": [64, 64], "row-layers": 0, "core": "none", "critic": False, "slopes": False},
    **{"envs": 32, "rollout": 8192, "minibatch": 512, "sequence": 16, "epochs": 2},
    **{"optimiser": "adam", "clip": 0.2, "value-weight": 0.5, "entropy": 0.01, "max-norm": 0.5, "prefer": []},
}
ATTENTION = {"pooling": "attention", "heads": 4, "scorer": 32}
GRID = {"game": "chemotaxis", "params": ["view=grid", "size=12"], "role": ["controller"]}
UPDATES: dict[str, Settings] = {
    "mlp": PPO,
    "gru": PPO | {"core": "gru"},
    "attention": PPO | ATTENTION | {"params": ["view=entities"]},
    "convolution": PPO | GRID | {"pooling": "max", "convolutions": 3, "scorer": 16, "rollout": 4096},
}
LIBRARIES = {"PyTorch": "update_torch", "JAX": "update_jax"}

MAPPO_GAME: dict[str, Any] = {
    "view": "entities",
    "field": 50,
    "rats": 20,
    "pipers": 2,
    "limit": 3000,
    "hold": 10,
}
MAPPO: Settings = PPO | ATTENTION | {"hidden": [64], "core": "gru", "critic": True}
MAPPO |= {
    "envs": 128,
    "rollout": 4096,
    "minibatch": 1024,
    "params": [f"{k}={v}" for k, v in MAPPO_GAME.items()],
}

DEFAULTS = [
    "pipers",
    "pipers view=entities",
    "chemotaxis",
    "chemotaxis view=grid",
    "rescue",
    "rescue view=graph",
]
ROWS = ["memory", *UPDATES, "mappo", "scaling"]


_prepared: dict[Path, Any] = {}


def peer_update(module: str, case: Case, seconds: float) -> float:
    """Runs in the peer's process, as peer_mappo does."""
    if case.folder not in _prepared:
        peer = _prepared[case.folder] = importlib.import_module(module).prepare(case)
        for name in ("loss", "gradient_norm"):
            theirs, ours = getattr(peer, name), case.hamelin[name]
            if not math.isclose(theirs, ours, rel_tol=1e-4, abs_tol=1e-5):
                raise SystemExit(f"{module} has the {name} {theirs}, and Hamelin {ours}")
        peer.epoch()
    return case.samples / seconds_per_call(_prepared[case.folder].epoch, seconds)


def peer_mappo(critic: Layout | None, seconds: float) -> float:
    return float(importlib.import_module("mappo_torch").rate(MAPPO_GAME, MAPPO, critic, seconds))


def defaults(words: str) -> Any:
    return json.loads(subprocess.check_output([BINARY, "train", *words.split(), "--show"]))


def use_cores(cores: int) -> None:
    """Confines this process, and those that it starts from now on."""
    os.sched_setaffinity(0, CPUS[:cores])
    os.environ["OMP_NUM_THREADS"] = str(cores)


@functools.cache
def process(_library: str, _cores: int) -> ProcessPoolExecutor:
    """One for each library and number of cores, since JAX sizes its thread pool only once."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    @functools.cached_property
    def test_binary(self) -> Path:
        path = self.scratch / "training.test"
        subprocess.run(["go", "test", "-c", "-o", path, "./training"], cwd=ROOT, check=True)
        return path

    def ours(self, benchmark: str, settings: Settings, _cores: int, **flags: object) -> float:
        """Samples a second."""
        timing = {"test.run": "^$", "test.bench": benchmark, "test.benchtime": f"{self.options.seconds}s"}
        flags = timing | {"settings": json.dumps(settings)} | flags
        output = subprocess.check_output(
            [self.test_binary, *(f"-{k}={v}" for k, v in flags.items())], text=True
        )
        return float(re.findall(r"(\S+) samples/s", output)[0])

    def theirs(self, library: str, work: Callable[[float], float], cores: int) -> float:
        return process(library, cores).submit(work, self.options.seconds).result()

    def in_turn(
        self, sides: Mapping[str, Callable[[int], float]], cores: list[int]
    ) -> dict[int, dict[str, float]]:
        """Each side's median rate on each number of cores, over rounds in which all take their turn."""
        rates: dict[int, dict[str, list[float]]] = {n: {name: [] for name in sides} for n in cores}
        for _ in range(self.options.rounds):
            for n in cores:
                use_cores(n)
                for name, measure in sides.items():
                    rates[n][name].append(measure(n))
        return {n: {name: statistics.median(each) for name, each in rates[n].items()} for n in cores}

    def race(self, row: str, sides: Mapping[str, Callable[[int], float]], note: str) -> None:
        best_peer = 0.0  # on no more than so many cores, since a second one can slow a library down
        for cores, rates in self.in_turn(sides, sorted(self.options.cores)).items():
            best_peer = max(best_peer, *(rate for name, rate in rates.items() if name != "Hamelin"))
            figures = "".join(f"{name:>9} {rate:>9,.0f}" for name, rate in rates.items())
            print(
                f"{row:<12} cores {cores}{figures:<57}{rates['Hamelin'] / best_peer:7.2f}x  {note}",
                flush=True,
            )

    def export(self, row: str, cores: int) -> Case:
        """Each thread plays its own envs, so the rollout depends on the cores."""
        folder = self.scratch / f"{row}-{cores}"
        folder.mkdir()
        use_cores(cores)
        self.ours("Update", UPDATES[row], cores, export=folder, **{"test.benchtime": "1x"})
        return Case(folder, UPDATES[row])

    def update(self, row: str) -> None:
        cases = {cores: self.export(row, cores) for cores in self.options.cores}

        def peer(library: str, cores: int) -> float:
            return self.theirs(
                library, functools.partial(peer_update, LIBRARIES[library], cases[cores]), cores
            )

        peers = {library: functools.partial(peer, library) for library in LIBRARIES}
        share = cases[min(cases)].share_of_rows_in_use()
        note = "target 2x" + ("" if share is None else f"; {share:.0%} of the rows are in use")
        self.race(row, {"Hamelin": functools.partial(self.ours, "Update", UPDATES[row]), **peers}, note)

    def mappo(self) -> None:
        run, config = self.scratch / "mappo", self.scratch / "mappo.json"
        config.write_text(json.dumps(MAPPO))
        hamelin.train("pipers", run, config=config, steps=1, episodes=1, progress=False)
        critic = json.loads(metadata(run / "latest.safetensors")["network.piper/critic"])
        for layout, note in [(critic, "given our critic"), (None, "with its own, smaller critic")]:
            peer = functools.partial(self.theirs, "PyTorch", functools.partial(peer_mappo, layout))
            sides = {"Hamelin": functools.partial(self.ours, "Training", MAPPO), "PyTorch": peer}
            self.race("mappo", sides, f"target 5x; the example {note}")

    def memory(self) -> None:
        use_cores(len(CPUS))
        for k, words in enumerate(DEFAULTS):
            steps = self.options.rollouts * defaults(words)["rollout"]
            flags = [f"--steps={steps}", "--evaluations=1", "--json", f"--out={self.scratch / f'run-{k}'}"]
            with subprocess.Popen(
                [BINARY, "train", *words.split(), *flags], stdout=subprocess.DEVNULL
            ) as run:
                _, status, usage = os.wait4(run.pid, 0)
            if status:
                raise SystemExit(f"hamelin train {words} failed")
            megabytes = usage.ru_maxrss * 1024 / 1e6
            print(f"{'memory':<12} {words:<22}{megabytes:9,.0f} MB  target 1,000 MB", flush=True)

    def scaling(self) -> None:
        for words in DEFAULTS:
            rates = self.in_turn(
                {"Hamelin": functools.partial(self.ours, "Training", defaults(words))}, [1, 2]
            )
            one, two = rates[1]["Hamelin"], rates[2]["Hamelin"]
            figures = f"{one:>9,.0f} on one core, {two:>9,.0f} on two{two / one:7.2f}x"
            print(f"{'scaling':<12} {words:<22}{figures}  target 1.7x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="by default all")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="for the rows that have a peer")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="least length of each measurement")
    parser.add_argument("--rollouts", type=int, default=3, help="length of each run for memory")
    options = parser.parse_args()
    rows = options.rows or ROWS
    for row in set(rows) - set(ROWS):
        parser.error(f"there is no row {row!r}; allowed: {', '.join(ROWS)}")
    if not 1 <= min(options.cores) <= max(*options.cores, 2 * ("scaling" in rows)) <= len(CPUS):
        parser.error(f"the cores must be from 1 to {len(CPUS)}, and scaling needs two")

    os.environ.update(TUNED_MALLOC)
    print(f"Samples a second, as the median of {options.rounds} rounds. Ratios are to the faster peer.")
    print("Hamelin skips a table's empty rows and a grid's walls, which the peers' dense tensors cannot.\n")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        # Memory comes first, since a child's peak counts that of this process.
        for row in sorted(set(rows), key=ROWS.index):
            if row in UPDATES:
                benchmark.update(row)
            else:
                getattr(benchmark, row)()


if __name__ == "__main__":
    main()
