"""Times Pied Pipers beside EnvPool, VMAS, MPE2 and OpenEnv: in turn, in one run, on the same cores."""

import argparse
import asyncio
import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import envpool
import numpy as np
import timing
import vmas
from mpe2.simple_spread import simple_spread
from openenv.core.generic_client import GenericEnvClient
from timing import DRAWS, Stepper

import hamelin

ENVS, PIPERS, SPREADERS = 1024, 4, 3
# A contestant is a stepper and the agent-steps of one call.
Contestant = tuple[Stepper, int]


def cartpole(envs: int, batch: int, threads: int) -> Contestant:
    pool = envpool.make_gymnasium("CartPole-v1", num_envs=envs, batch_size=batch, num_threads=threads)
    pool.async_reset()

    def step(actions: object) -> None:
        pool.send(actions, pool.recv()[-1]["env_id"])

    return timing.cycling(
        step, np.random.default_rng(0).integers(2, size=(DRAWS, batch), dtype=np.int32)
    ), batch


def vmas_spread(envs: int) -> Contestant:
    env = vmas.make_env("simple_spread", envs, device="cpu", continuous_actions=False, seed=0)
    return timing.cycling(env.step, (env.get_random_actions() for _ in range(DRAWS))), envs * SPREADERS


def best(contestants: dict[str, Contestant]) -> tuple[str, Contestant]:
    """A peer runs in its fastest setting."""
    times = timing.in_turn({name: step for name, (step, _) in contestants.items()}, 0.6, rounds=3)
    name = max(contestants, key=lambda name: contestants[name][1] / times[name])
    return name, contestants[name]


@contextlib.contextmanager
def idle_openenv() -> Iterator[Contestant]:
    """Through OpenEnv's asynchronous client, which is its faster one."""
    trips = 20
    with socket.create_server(("127.0.0.1", 0)) as listener, asyncio.Runner() as loop:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, str(Path(__file__).with_name("idle_openenv.py")), str(listener.fileno())]
        server = subprocess.Popen(command, pass_fds=[listener.fileno()])
        client = GenericEnvClient(f"http://127.0.0.1:{listener.getsockname()[1]}", connect_timeout_s=60)

        async def steps() -> None:
            for _ in range(trips):
                await client.step({})

        try:
            loop.run(client.reset())
            yield lambda: loop.run(steps()), trips
            loop.run(client.close())
        finally:
            server.kill()


def race(contestants: dict[str, Contestant], seconds: float) -> dict[str, float]:
    times = timing.in_turn({name: step for name, (step, _) in contestants.items()}, seconds)
    return {name: work / times[name] for name, (_, work) in contestants.items()}


def report(title: str, contestants: dict[str, Contestant], seconds: float) -> None:
    rates = race(contestants, seconds)
    ours = next(iter(rates.values()))
    print(f"\n{title}")
    for name, rate in rates.items():
        print(f"  {name:62}{rate:14,.0f}   the first is {ours / rate:6.2f}x")


def compare_with_go() -> None:
    """Both sides play the first second or so of the games, with fresh random actions."""
    envs, timings = hamelin.make("pipers", ENVS, hold=1), []
    for _ in range(5):
        envs.reset(seed=0)
        step = timing.cycling(envs.step, [envs.sample_actions() for _ in range(2000)])
        each, outside = timing.time_outside_batch(step, 1)
        in_go = timing.go_bench("pipers", {"hold": 1}, "--envs", ENVS, "--only", "step")["step"]["seconds"]
        timings.append((in_go, each, outside))
    in_go, each, outside = np.median(timings, axis=0) * 1e6
    print(f"\nOne step of {ENVS} games: {in_go:.0f} us in Go alone, {each:.0f} us from Python,")
    print(f"of which {outside:.0f} us are outside Batch.Step.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="for each contestant")
    seconds, cores = parser.parse_args().seconds, os.cpu_count() or 1

    ours = timing.native(hamelin.make("pipers", ENVS, hold=1))
    batches = {"hamelin.make, 1024 games": (ours, ENVS * PIPERS)}
    pools = {
        f"EnvPool CartPole, {envs} envs, batch {batch}, {threads} threads": cartpole(envs, batch, threads)
        for envs in (256, 1024, 8192)
        for batch in (envs, envs // 2)
        for threads in {1, cores}
    }
    spreads = {f"VMAS simple_spread, {envs} envs": vmas_spread(envs) for envs in (1024, 8192, 32768)}
    mpe = timing.pettingzoo(simple_spread.parallel_env()), SPREADERS
    same_batch = next(iter(spreads.items()))
    peers = dict([best(pools), same_batch, best(spreads), ("MPE2 simple_spread", mpe)])
    report("Agent-steps a second", batches | peers, seconds)

    batches["gymnasium.make_vec"] = timing.gymnasium_vector("pipers", num_envs=ENVS, hold=1), ENVS * PIPERS
    batches["hamelin.sb3.VecEnv"] = timing.sb3("pipers", num_envs=ENVS, hold=1), ENVS * PIPERS
    report("Agent-steps a second, by adapter", batches, seconds)

    with idle_openenv() as openenv:
        single = timing.native(hamelin.make("pipers", hold=1)), 1
        report(
            "Round trips a second", {"hamelin.make, 1 game": single, "OpenEnv, idle env": openenv}, seconds
        )

    compare_with_go()


if __name__ == "__main__":
    main()
