"""Times simulators in turn, each in a process of its own, and counts what they deliver."""

import contextlib
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import timing

from hamelin.step import Array

ROUNDS = 7


class Simulator(NamedTuple):
    step: timing.Stepper
    env_steps: int
    """Of one call."""
    observe: Callable[[], list[Array]]
    """One step's observations: for each role, a row for each acting agent, with NaN for padding."""
    envs: int
    """Of one `observe`."""
    server_seconds: Callable[[], float] = float
    """The time spent so far in Hamelin's Batch."""


class Contestant(NamedTuple):
    make: Callable[[], Simulator]
    checkout: Path | None = None
    """Another Hamelin to import."""
    paced_by: str | None = None
    """A contestant whose number of steps it takes too, so that both play the same games."""


class Result(NamedTuple):
    """The first four are rates."""

    env_steps: float
    agent_steps: float
    floats: float
    informative: float
    """Leaves out padding, and the features that had the same value in every agent, env and step seen."""
    outside_seconds: float
    """Of one call, spent outside Hamelin's Batch."""


class _Tally:
    """A worker's simulator, and what has been seen of it."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator, self.envs, self.agents, self.floats = simulator, 0, 0, 0
        self.present: dict[int, Array] = {}
        self.extremes: dict[int, list[Array]] = {}

    def sample(self) -> None:
        self.envs += self.simulator.envs
        for role, rows in enumerate(self.simulator.observe()):
            if len(rows):
                self.agents, self.floats = self.agents + len(rows), self.floats + rows.size
                self.present[role] = self.present.get(role, 0) + (~np.isnan(rows)).sum(axis=0)
                self.extremes.setdefault(role, []).extend([np.fmin.reduce(rows), np.fmax.reduce(rows)])

    def informative(self) -> int:
        varies = {role: np.fmin.reduce(seen) < np.fmax.reduce(seen) for role, seen in self.extremes.items()}
        return sum(int(present[varies[role]].sum()) for role, present in self.present.items())


_tally: _Tally


def _start(make: Callable[[], Simulator], one_core: bool, seconds: float) -> int:
    """Returns how many calls take so many seconds."""
    global _tally
    if one_core:
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # a server inherits it
    _tally = _Tally(make())
    _tally.simulator.step()
    return max(round(seconds / timing.seconds_per_call(_tally.simulator.step, 0)), 1)


def _take_turn(calls: int) -> tuple[float, float]:
    """Returns the seconds of one call, and those outside the Batch."""
    simulator = _tally.simulator
    inside, start = simulator.server_seconds(), time.perf_counter()
    for _ in range(calls):
        simulator.step()
    seconds = time.perf_counter() - start
    inside = simulator.server_seconds() - inside
    _tally.sample()
    return seconds / calls, (seconds - inside) / calls


def _result(seconds: float, outside: float) -> Result:
    rate = _tally.simulator.env_steps / seconds
    counts = _tally.agents, _tally.floats, _tally.informative()
    agents, floats, informative = (rate * count / _tally.envs for count in counts)
    return Result(rate, agents, floats, informative, outside)


@contextlib.contextmanager
def _importing_from(checkout: Path | None) -> Iterator[None]:
    """A new process takes this one's path."""
    before = list(sys.path)
    if checkout:
        sys.path.insert(0, str(checkout / "python"))
    yield
    sys.path[:] = before


def race(contestants: Mapping[str, Contestant], seconds: float, one_core: bool = False) -> dict[str, Result]:
    """Each contestant's median over the rounds. A first round warms it up, and measures its pace."""
    with contextlib.ExitStack() as stack:
        workers, calls = {}, {}
        for name, contestant in contestants.items():
            workers[name] = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            with _importing_from(contestant.checkout):
                calls[name] = (
                    workers[name].submit(_start, contestant.make, one_core, seconds / ROUNDS).result()
                )

        def take_turns() -> dict[str, tuple[float, float]]:
            paces = {name: calls[c.paced_by or name] for name, c in contestants.items()}
            return {name: worker.submit(_take_turn, paces[name]).result() for name, worker in workers.items()}

        calls = {name: max(round(seconds / ROUNDS / each), 1) for name, (each, _) in take_turns().items()}
        rounds = [take_turns() for _ in range(ROUNDS)]
        medians = {name: np.median([times[name] for times in rounds], axis=0) for name in contestants}
        return {name: worker.submit(_result, *medians[name]).result() for name, worker in workers.items()}
