"""Times every game, role and view through every interface, and ranks each against Batch in Go.

A cell's fair cost is the same step in Go, plus the round trip of the smallest step, plus one copy of
its observations for each copy that the interface has to make.
"""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import timing

import hamelin

SETTINGS: list[tuple[str, dict[str, Any]]] = [
    ("pipers", {"field": 36, "rats": 7, "pipers": 3}),
    ("pipers", {"field": 330, "rats": 700, "pipers": 13}),
    ("chemotaxis", {"size": 11, "goal": 4}),
    ("chemotaxis", {"size": 73, "goal": 40, "period": 9}),
    ("rescue", {"map": "town", "map_seed": 5}),
    ("rescue", {"map": "city", "map_seed": 5, "civilians": 150}),
]
MOST_OBS_BYTES = 200 << 20
# Into the kernel, out of it, and into fresh arrays.
SOCKET_COPIES = 3


class Cell(NamedTuple):
    ratio: float
    seconds: float
    in_go: float
    name: str


def copy_seconds(size: int) -> float:
    source, target = np.ones((2, size), np.uint8)
    return timing.seconds_per_call(lambda: np.copyto(target, source), 0.01)


def interfaces(
    game: str, role: str, envs: int, params: dict[str, Any]
) -> dict[str, Callable[[], timing.Stepper]]:
    found = {
        "make": lambda: timing.native(hamelin.make(game, envs, roles=role, **params)),
        "socket": lambda: timing.native(hamelin.make(game, envs, roles=role, shared_memory=False, **params)),
        "VectorEnv": lambda: timing.gymnasium_vector(game, role=role, num_envs=envs, **params),
        "SB3": lambda: timing.sb3(game, role=role, num_envs=envs, **params),
    }
    if envs == 1:
        found["Env"] = lambda: timing.gymnasium_env(game, role=role, **params)
        found["PettingZoo"] = lambda: timing.pettingzoo(hamelin.parallel_env(game, roles=role, **params))
    return found


def cells(seconds: float, sizes: list[int], games: list[str]) -> Iterator[Cell]:
    smallest = timing.native(hamelin.make("pipers", rats=1, pipers=1, hold=1))
    trip = timing.in_turn({"": smallest}, 1)[""]
    print(f"The smallest step takes {trip * 1e6:.0f} us.")
    for (game, given), view, envs in itertools.product(SETTINGS, ("compact", "full"), sizes):
        if games and game not in games:
            continue
        params = {**given, "view": view}
        with hamelin.make(game, **params) as probe:
            obs_bytes = {role: envs * obs.nbytes for role, obs in probe.reset().obs.items()}
        for role, size in obs_bytes.items():
            if size > MOST_OBS_BYTES:
                continue
            for name, start in interfaces(game, role, envs, params).items():
                step = start()
                timing.seconds_per_call(step, seconds / 2)
                each, outside = timing.time_outside_batch(step, seconds)
                del step
                fair = each - outside + trip + copy_seconds(size) * (SOCKET_COPIES if name == "socket" else 1)
                words = " ".join(f"{key}={value}" for key, value in params.items())
                yield Cell(each / fair, each, each - outside, f"{name:10} x{envs:<5} {game} {role} {words}")


def chores(game: str, params: dict[str, Any]) -> None:
    with hamelin.make(game, 64, **params) as envs:
        envs.reset(seed=0)
        saved = envs.snapshot()
        calls: dict[str, timing.Stepper] = {
            "make and step": lambda: timing.native(hamelin.make(game, **params))(),
            "reset": envs.reset,
            "snapshot": envs.snapshot,
            "restore": lambda: envs.restore(saved),
            "state": envs.state,
            "render": envs.render,
        }
        times = (f"{name} {timing.seconds_per_call(call, 0.2) * 1e3:.2f}" for name, call in calls.items())
        print(f"{game} {params}, 64 envs, ms:", ", ".join(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*")
    parser.add_argument("--envs", type=int, nargs="+", default=[1, 64, 4096])
    parser.add_argument("--seconds", type=float, default=0.2, help="for each cell")
    args = parser.parse_args()

    start = time.perf_counter()
    timing.native(hamelin.make("pipers"))()
    print(f"From make to the first step, starting the server: {(time.perf_counter() - start) * 1e3:.0f} ms.")
    for game, params in SETTINGS:
        if game in (args.games or [game]):
            chores(game, params)
    ranked = sorted(cells(args.seconds, args.envs, args.games), reverse=True)
    print("\nof fair    step us    in Go us")
    for cell in ranked:
        print(f"{cell.ratio:6.2f}x {cell.seconds * 1e6:10.0f} {cell.in_go * 1e6:11.0f}  {cell.name}")


if __name__ == "__main__":
    main()
