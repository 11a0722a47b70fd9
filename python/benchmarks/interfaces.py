"""Times every game, task, role, view, policy and network through every interface, and ranks the cells.

In Go, a cell's fair cost is that of a few envs that stay in the cache, shared among the cores, plus one
copy of the observations. Elsewhere it is the cell's own time in Go, plus the round trip of the smallest
step for each request, plus one copy of the observations or, for the socket, their way through a bare one.
"""

import argparse
import contextlib
import functools
import gc
import itertools
import math
import os
import random
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timing
import torchrl_rate
from tqdm import tqdm

import hamelin
import hamelin.torchrl

SETTINGS: list[tuple[str, dict[str, Any]]] = [
    ("pipers", {"field": 36, "rats": 7, "pipers": 3}),
    ("pipers", {"field": 330, "rats": 700, "pipers": 13}),
    ("chemotaxis", {"size": 11, "goal": 4}),
    ("chemotaxis", {"size": 73, "goal": 40, "period": 9}),
    ("rescue", {"map": "town", "map_seed": 5}),
    ("rescue", {"map": "city", "map_seed": 5, "civilians": 150}),
    ("rescue", {"map": "town", "map_seed": 5, "traffic": "free"}),
    # Batches that vary.
    ("pipers", {"field": [45, 130], "rats": [9, 70], "pipers": [2, 5]}),
    ("chemotaxis", {"size": [12, 27], "period": [3, 8]}),
    ("rescue", {"map": "town", "map_seed": [5, 6, 7]}),
]
RESEARCH_VIEWS = {"pipers": "entities", "chemotaxis": "grid", "rescue": "graph"}
# The trainer's settings for each network. All play through the research view.
NETWORKS: dict[str, dict[str, str]] = {
    "network": {},
    "attention": {"pooling": "attention"},
    "gru": {"core": "gru"},
}
POLICIES = ["greedy", "idle", "random", "learned", "expert", *NETWORKS]
MOST_OBS_BYTES = 1 << 30
# In Go all sizes play these first steps, since the phases of an episode differ in cost.
GO_STEPS, FEW_ENVS = 8, 8


@functools.cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@functools.cache
def checkpoint(game: str, network: str) -> str:
    """One update is enough, since the weights do not change what a network costs."""
    out, view = Path(scratch().name, game, network), RESEARCH_VIEWS[game]
    settings: dict[str, Any] = {
        "steps": 1,
        "envs": 2,
        "rollout": 64,
        "minibatch": 64,
        "evaluations": 1,
        "episodes": 1,
        **NETWORKS[network],
    }
    return str(hamelin.train(game, out, view=view, progress=False, **settings))


class Job(NamedTuple):
    """One role of a game or a task. The policy plays the other roles, and advises this one."""

    game: str
    params: dict[str, Any]
    role: str
    policy: str
    has_others: bool
    obs_bytes: int

    @property
    def spec(self) -> str:
        return checkpoint(self.game, self.policy) if self.policy in NETWORKS else self.policy

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.params, "others": self.spec} if self.has_others else self.params

    @property
    def varies(self) -> bool:
        return any(isinstance(value, list) for value in self.params.values())

    def make(self, envs: int, **settings: Any) -> hamelin.Envs:
        return hamelin.make(self.game, envs, roles=self.role, **settings, **self.settings)

    def first_step_seconds(self) -> float:
        """For each env. The experts plan at the start, which can take longer than all the rest."""
        spec = self.spec  # which may train a checkpoint
        with self.make(FEW_ENVS) as envs:
            return timing.seconds_per_call(lambda: timing.advised(envs, spec)(), 0) / FEW_ENVS

    def go_seconds(self, envs: int, seconds: float, *flags: object) -> float:
        flags += ("--role", self.role, "--policy", self.spec, "--envs", envs, "--seconds", seconds)
        return float(
            timing.go_bench(self.game, self.params, *flags, "--only", "step", "--steps", GO_STEPS)["step"][
                "seconds"
            ]
        )

    def __str__(self) -> str:
        words = (f"{key}={value}" for key, value in self.params.items())
        return " ".join([self.game, self.role, self.policy, *words])


class Cell(NamedTuple):
    ratio: float
    seconds: float
    interface: str
    envs: int
    job: str

    def __str__(self) -> str:
        return (
            f"{self.ratio:6.2f}x {self.seconds * 1e6:10.1f}  {self.interface:10} x{self.envs:<5} {self.job}"
        )


@functools.cache
def copy_seconds(size: int) -> float:
    source, target = np.ones((2, size), np.uint8)
    return timing.seconds_per_call(lambda: np.copyto(target, source), 0.01)


@functools.cache
def bare_socket_seconds(size: int) -> float:
    """How much longer a plain loopback connection takes to answer with so many bytes than with one."""
    source, target = memoryview(b"x" * size), memoryview(bytearray(size))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client, server = socket.create_connection(listener.getsockname()), listener.accept()[0]

    def serve() -> None:
        with server:
            while request := server.recv(8):
                server.sendall(source[: int.from_bytes(request)])

    def ask(count: int) -> None:
        client.send(count.to_bytes(8))
        client.recv_into(target, count, socket.MSG_WAITALL)

    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=serve).start()
    with client:
        times = timing.in_turn({count: functools.partial(ask, count) for count in (1, size)}, 0.1, rounds=3)
    return max(times[size] - times[1], 0)


def jobs(games: list[str], policies: list[str]) -> Iterator[Job]:
    # A strategy's work does not depend on the caller's view.
    strategies, networks = ([p for p in policies if (p in NETWORKS) == wanted] for wanted in (False, True))
    setups: list[tuple[str, dict[str, Any], list[str]]] = [
        (task["id"], {}, strategies[:1]) for task in hamelin.tasks()
    ]
    for game, given in SETTINGS:
        by_view = {
            "compact": strategies,
            RESEARCH_VIEWS[game]: strategies[:1] + networks,
            "full": strategies[:1],
        }
        setups += [(game, {**given, "view": view}, chosen) for view, chosen in by_view.items()]
    for game, params, chosen in setups:
        if games and game not in games and game.partition("/")[0] not in games:
            continue
        with skipping(f"{game} {params}"), hamelin.make(game, **params) as probe:
            sizes = {role: obs.nbytes for role, obs in probe.reset().obs.items()}
            for role, policy in itertools.product(sizes, chosen):
                yield Job(game, params, role, policy, len(sizes) > 1, sizes[role])


@contextlib.contextmanager
def skipping(what: str) -> Iterator[None]:
    """Some cells do not exist, such as flat actions in a view with real ones."""
    try:
        yield
    except hamelin.RequestError as refusal:
        tqdm.write(f"Refused: {what}: {refusal}")


def steppers(job: Job, envs: int) -> dict[str, Callable[[], timing.Stepper]]:
    settings = job.settings
    found = {
        "make": lambda: timing.native(job.make(envs)),
        "socket": lambda: timing.native(job.make(envs, shared_memory=False)),
        "flat": lambda: timing.native(job.make(envs, flat_actions=True)),
        "TorchRL": lambda: torchrl_rate.collecting(
            hamelin.torchrl.Env(job.game, envs, state=False, roles=job.role, **settings)
        ),
        "VectorEnv": lambda: timing.gymnasium_vector(job.game, role=job.role, num_envs=envs, **settings),
        "SB3": lambda: timing.sb3(job.game, role=job.role, num_envs=envs, **settings),
    }
    if envs == 1:
        found["Env"] = lambda: timing.gymnasium_env(job.game, role=job.role, **settings)
        found["PettingZoo"] = lambda: timing.pettingzoo(
            hamelin.parallel_env(job.game, roles=job.role, **settings)
        )
    return found


def go_cell(job: Job, envs: int, seconds: float) -> Cell:
    cached = job.go_seconds(FEW_ENVS, seconds, "--threads", 1) / FEW_ENVS
    fair = cached * envs / min(envs, os.cpu_count() or 1) + copy_seconds(envs * job.obs_bytes)
    each = job.go_seconds(envs, seconds)
    return Cell(each / fair, each, "Go", envs, str(job))


def python_cell(job: Job, envs: int, name: str, step: timing.Stepper, trip: float, seconds: float) -> Cell:
    rounds = 3 if timing.seconds_per_call(step, seconds / 2) < seconds else 1
    each, outside = sorted(timing.time_outside_batch(step, seconds / rounds) for _ in range(rounds))[
        rounds // 2
    ]
    delivery = bare_socket_seconds if name == "socket" else copy_seconds
    fair = each - outside + trip * (2 if name == "advise" else 1) + delivery(envs * job.obs_bytes)
    return Cell(each / fair, each, name, envs, str(job))


def cells(job: Job, envs: int, trip: float, seconds: float) -> Iterator[Cell]:
    found: dict[str, Callable[[], timing.Stepper]] = {
        "advise": lambda: timing.advised(job.make(envs), job.spec)
    }
    if job.has_others or job.policy == POLICIES[0]:
        found |= steppers(job, envs)
        if not job.varies:  # `hamelin bench` takes one setting
            with skipping(f"Go x{envs} {job}"):
                yield go_cell(job, envs, seconds)
    for name, start in found.items():
        with skipping(f"{name} x{envs} {job}"):
            yield python_cell(job, envs, name, start(), trip, seconds)
        gc.collect()  # closes the batch, which may hold gigabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="games or tasks")
    parser.add_argument("--envs", type=int, nargs="+", default=[1, 64, 1024])
    parser.add_argument("--policies", nargs="+", choices=POLICIES, default=POLICIES)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each cell")
    parser.add_argument(
        "--patience", type=float, default=20, help="skip cells whose start takes more seconds"
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=math.inf,
        help="time a random sample of the matrix, for about so long",
    )
    args = parser.parse_args()
    deadline = time.monotonic() + 60 * args.minutes

    smallest = timing.native(hamelin.make("pipers", rats=1, pipers=1, hold=1))
    trip = timing.in_turn({"": smallest}, 1)[""]
    print(f"The smallest step takes {trip * 1e6:.0f} us.")
    gc.freeze()
    work, done = list(itertools.product(jobs(args.games, args.policies), args.envs)), 0
    ranked: list[Cell] = []
    random.Random(0).shuffle(work)
    for job, envs in tqdm(work):
        if time.monotonic() > deadline:
            break
        done += 1
        with skipping(str(job)):
            if envs * job.obs_bytes > MOST_OBS_BYTES or envs * job.first_step_seconds() > args.patience:
                tqdm.write(f"Too large or too slow: x{envs} {job}")
            else:
                for cell in cells(job, envs, trip, args.seconds):
                    tqdm.write(str(cell), sys.stderr)
                    ranked.append(cell)
    print(f"\n{len(ranked)} cells, from {done} of {len(work)} batches.")
    for interface in sorted({cell.interface for cell in ranked}):
        ratios = np.array([cell.ratio for cell in ranked if cell.interface == interface])
        spread = f"median {np.median(ratios):.2f}, worst {ratios.max():.2f}"
        print(f"{interface:10} {len(ratios):4} cells, {spread}, {sum(ratios > 2)} over 2")
    print("\nof fair    step us", *sorted(ranked, reverse=True), sep="\n")


if __name__ == "__main__":
    main()
