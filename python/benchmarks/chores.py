"""Times start-up, and what is done between steps: reset, snapshot, restore, state and render."""

import time
from typing import Any

import timing
from interfaces import SETTINGS

import hamelin

ENVS = 64


def chores(game: str, params: dict[str, Any]) -> str:
    with hamelin.make(game, ENVS, **params) as envs:
        envs.reset(seed=0)
        for _ in range(20):
            envs.step(envs.advise("greedy"))
        saved = envs.snapshot()
        calls: dict[str, timing.Stepper] = {
            "snapshot": envs.snapshot,
            "restore": lambda: envs.restore(saved),
            "state": envs.state,
            "render one": envs.render,
            "reset": envs.reset,
            "make one and step": lambda: timing.native(hamelin.make(game, **params))(),
        }
        return ", ".join(
            f"{name} {timing.seconds_per_call(call, 0.3) * 1e3:.2f}" for name, call in calls.items()
        )


def main() -> None:
    start = time.perf_counter()
    timing.native(hamelin.make("pipers"))()
    print(f"From make to the first step, starting the server: {(time.perf_counter() - start) * 1e3:.0f} ms.")
    for game, params in SETTINGS:
        print(f"{game} {params}, {ENVS} envs, ms: {chores(game, params)}")


if __name__ == "__main__":
    main()
