"""Plays a billion agent-steps, and fails unless the memory of both processes stays flat."""

import argparse
import sys

import psutil
import timing

import hamelin
from hamelin._private import private_server

CHECKS, ALLOWED_GROWTH_MB = 10, 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent-steps", type=float, default=1e9)
    total = parser.parse_args().agent_steps
    batches = [
        hamelin.make("pipers", 2048, hold=1, rats=10, pipers=8, limit=500),
        hamelin.make("chemotaxis", 16, roles="agent", packed=True),
        hamelin.make("rescue", 4, map="town", shared_memory=False),
        hamelin.make("pipers", 4, view="entities", rats=[5, 20], pipers=[2, 3], limit=300),
        hamelin.make("chemotaxis", 4, roles="controller", view="grid", size=[8, 12]),
        hamelin.make("rescue", 2, map="town", map_seed=[0, 1, 2], view="graph", limit=40),
    ]
    for envs in batches:
        envs.reset(seed=0)
    pipers = timing.native(batches[0])
    processes = {"client": psutil.Process(), "server": psutil.Process(private_server().process.pid)}
    played, history = 0, []
    for check in range(1, CHECKS + 1):
        while played < total * check / CHECKS:
            pipers()
            played += batches[0].num_envs * batches[0].slots["piper"]
            for envs in batches[1:]:
                envs.step(envs.advise())
        history.append({name: process.memory_info().rss >> 20 for name, process in processes.items()})
        print(f"{played:>14,} agent-steps; MB: {history[-1]}", flush=True)
    for name in processes:
        if (growth := history[-1][name] - history[1][name]) > ALLOWED_GROWTH_MB:
            sys.exit(f"the {name} grew by {growth} MB")


if __name__ == "__main__":
    main()
