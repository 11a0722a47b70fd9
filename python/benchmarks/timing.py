"""What the benchmarks share: steppers for each of our interfaces, and a fair way to time them."""

import itertools
import json
import re
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from gymnasium.vector.utils import batch_space

import hamelin
from hamelin._binary import BINARY
from hamelin._private import private_server
from hamelin.gym import Env, VectorEnv

Stepper = Callable[[], object]
Name = TypeVar("Name")

# Actions are drawn beforehand, so that no contestant pays for its random numbers.
DRAWS = 16


def seconds_per_call(call: Stepper, seconds: float) -> float:
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or not calls:
        call()
        calls += 1
    return elapsed / calls


def in_turn(steppers: Mapping[Name, Stepper], seconds: float, rounds: int = 7) -> dict[Name, float]:
    """Each stepper's median seconds per call, over rounds in which all take their turn."""
    times: dict[Name, list[float]] = {name: [] for name in steppers}
    for _ in range(rounds + 1):
        for name, call in steppers.items():
            times[name].append(seconds_per_call(call, seconds / rounds))
    return {name: statistics.median(samples[1:]) for name, samples in times.items()}


def cycling(step: Callable[[Any], object], actions: Iterable[Any]) -> Stepper:
    upcoming = itertools.cycle(list(actions))
    return lambda: step(next(upcoming))


def native(envs: hamelin.Envs) -> Stepper:
    envs.reset(seed=0)
    return cycling(envs.step, (envs.sample_actions() for _ in range(DRAWS)))


def advised(envs: hamelin.Envs, policy: str) -> Stepper:
    envs.reset(seed=0)
    return lambda: envs.step(envs.advise(policy))


def gymnasium_env(game: str, **settings: Any) -> Stepper:
    env = Env(game, **settings)
    env.reset(seed=0)

    def step(action: Any) -> None:
        if any(env.step(action)[2:4]):
            env.reset()

    return cycling(step, (env.action_space.sample() for _ in range(DRAWS)))


def gymnasium_vector(game: str, **settings: Any) -> Stepper:
    envs = VectorEnv(game, **settings)
    envs.reset(seed=0)
    draws = (envs.batch.sample_actions()[envs.role] for _ in range(DRAWS))
    return cycling(envs.step, (actions.reshape(envs.action_space.shape or ()) for actions in draws))


def sb3(game: str, **settings: Any) -> Stepper:
    envs = hamelin.sb3.VecEnv(game, **settings)
    envs.seed(0)
    envs.reset()
    all_rows = batch_space(envs.action_space, envs.num_envs)
    return cycling(envs.step, (all_rows.sample() for _ in range(DRAWS)))


def pettingzoo(env: Any) -> Stepper:
    env.reset(seed=0)

    def step(actions: Any) -> None:
        env.step(actions)
        if not env.agents:
            env.reset()

    return cycling(step, ({a: env.action_space(a).sample() for a in env.agents} for _ in range(DRAWS)))


def seconds_in_batches() -> float:
    """How long the private server has spent stepping, resetting and advising, by its metrics."""
    server = private_server()
    address = f"http{server.url.removeprefix('ws')}/metrics?token={server.token}"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
        text = page.read().decode()
    return sum(
        map(float, re.findall(r"^hamelin_(?:step|reset|advise)_seconds_total (\S+)$", text, re.MULTILINE))
    )


def time_outside_batch(step: Stepper, seconds: float) -> tuple[float, float]:
    """The seconds of one step, and how many of them were spent outside the server's Batch."""
    before, start = seconds_in_batches(), time.perf_counter()
    each = seconds_per_call(step, seconds)
    total = time.perf_counter() - start
    return each, each * (1 - (seconds_in_batches() - before) / total)


def go_bench(game: str, params: Mapping[str, Any], *flags: object) -> Any:
    """What `hamelin bench` measures."""
    command = [
        str(BINARY),
        "bench",
        game,
        *(f"{k}={v}" for k, v in params.items()),
        *map(str, flags),
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise hamelin.RequestError(done.stderr.strip())
    return json.loads(done.stdout)
