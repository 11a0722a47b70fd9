"""Times every game, role, view and built-in policy through every interface, and ranks the cells.

In Go, a cell's fair cost is that of a few envs that stay in the cache, shared among the cores, plus one
copy of the observations. Elsewhere it is the cell's own time in Go, plus the round trip of the smallest
step for each request, plus one copy of the observations or, for the socket, their way through a bare one.
"""

import argparse
import functools
import gc
import itertools
import os
import socket
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import timing
from tqdm import tqdm

import hamelin

SETTINGS: list[tuple[str, dict[str, Any]]] = [
    ("pipers", {"field": 36, "rats": 7, "pipers": 3}),
    ("pipers", {"field": 330, "rats": 700, "pipers": 13}),
    ("chemotaxis", {"size": 11, "goal": 4}),
    ("chemotaxis", {"size": 73, "goal": 40, "period": 9}),
    ("rescue", {"map": "town", "map_seed": 5}),
    ("rescue", {"map": "city", "map_seed": 5, "civilians": 150}),
]
POLICIES = ["greedy", "idle", "random", "learned", "expert"]
# In Go all sizes play these first steps, since the phases of an episode differ in cost.
GO_STEPS, FEW_ENVS = 8, 8


class Job(NamedTuple):
    """One role of a game. The policy plays the other roles, and advises this one."""

    game: str
    params: dict[str, Any]
    role: str
    policy: str
    has_others: bool
    obs_bytes: int

    def make(self, envs: int, **settings: Any) -> hamelin.Envs:
        return hamelin.make(self.game, envs, roles=self.role, others=self.policy, **settings, **self.params)

    def first_step_seconds(self) -> float:
        """For each env. The experts plan at the start, which can take longer than all the rest."""
        with self.make(FEW_ENVS) as envs:
            return timing.seconds_per_call(lambda: timing.advised(envs, self.policy)(), 0) / FEW_ENVS

    def go_seconds(self, envs: int, seconds: float, *flags: object) -> float:
        flags += ("--role", self.role, "--policy", self.policy, "--envs", envs, "--seconds", seconds)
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
    for (game, given), view in itertools.product(SETTINGS, ("compact", "full")):
        if game not in (games or [game]):
            continue
        params = {**given, "view": view}
        with hamelin.make(game, **params) as probe:
            sizes = {role: obs.nbytes for role, obs in probe.reset().obs.items()}
        # A policy's work does not depend on the caller's view.
        for role, policy in itertools.product(sizes, policies if view == "compact" else policies[:1]):
            yield Job(game, params, role, policy, len(sizes) > 1, sizes[role])


def steppers(job: Job, envs: int) -> dict[str, Callable[[], timing.Stepper]]:
    settings = {"others": job.policy, **job.params}
    found = {
        "make": lambda: timing.native(job.make(envs)),
        "socket": lambda: timing.native(job.make(envs, shared_memory=False)),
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
        "advise": lambda: timing.advised(job.make(envs), job.policy)
    }
    if job.has_others or job.policy == POLICIES[0]:
        found |= steppers(job, envs)
        yield go_cell(job, envs, seconds)
    for name, start in found.items():
        yield python_cell(job, envs, name, start(), trip, seconds)
        gc.collect()  # closes the batch, which may hold gigabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*")
    parser.add_argument("--envs", type=int, nargs="+", default=[1, 64, 4096])
    parser.add_argument("--policies", nargs="+", default=POLICIES)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each cell")
    parser.add_argument(
        "--patience", type=float, default=20, help="skip cells whose start takes more seconds"
    )
    args = parser.parse_args()

    smallest = timing.native(hamelin.make("pipers", rats=1, pipers=1, hold=1))
    trip = timing.in_turn({"": smallest}, 1)[""]
    print(f"The smallest step takes {trip * 1e6:.0f} us.")
    gc.freeze()
    work = []
    for job in jobs(args.games, args.policies):
        most_envs = args.patience / job.first_step_seconds()
        work += [(job, envs) for envs in args.envs if envs <= most_envs]
        if most_envs < max(args.envs):
            print(f"Skipped above {most_envs:.0f} envs: {job}")
    ranked = [cell for job, envs in tqdm(work) for cell in cells(job, envs, trip, args.seconds)]
    print("\nof fair    step us", *sorted(ranked, reverse=True), sep="\n")


if __name__ == "__main__":
    main()
