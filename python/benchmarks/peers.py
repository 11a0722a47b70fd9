"""Times each game beside the peer that is most like it: in turn, in one run, on the same cores.

Actions are random, and drawn beforehand. It needs Linux.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import contestants
import timing
from contestants import CORES
from race import Contestant, Result, Simulator, race

ENVS = 1024
GRID: dict[str, Any] = {"roles": "controller", "view": "grid"}
LEANEST: dict[str, Any] = {
    "pipers": 8,
    "rats": 4,
    "hold": 1,
    "view": "entities",
    "rat_rows": 2,
    "mate_rows": 1,
}


class Peer(NamedTuple):
    name: str
    make: Callable[..., Simulator]
    best: dict[str, Any] | None
    """The fastest known. Without it, or with --search, the choices are tried."""
    choices: list[dict[str, Any]]

    def at(self, settings: dict[str, Any]) -> dict[str, Contestant]:
        return {describe(self.name, settings): Contestant(partial(self.make, **settings))}


def grid(**choices: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]


def jaxmarl(name: str, env: str, **best: Any) -> Peer:
    choices = grid(envs=(64, 256, 1024, 4096, 16384), steps=(1, 16), each_core=(False, True))
    return Peer(f"JaxMARL {name}", partial(contestants.jaxmarl, env), best, choices)


JAX_SPREAD = jaxmarl("simple_spread", "MPE_simple_spread_v3", envs=4096, steps=16, each_core=True)
SMAX = jaxmarl("SMAX 2s3z", "HeuristicEnemySMAX", envs=64, steps=16, each_core=True)
OVERCOOKED = jaxmarl("Overcooked", "overcooked", envs=1024, steps=16, each_core=True)
VMAS = Peer(
    "VMAS simple_spread", contestants.vmas_spread, {"envs": 32768}, grid(envs=(1024, 8192, 32768, 131072))
)
ENVPOOL = Peer(
    "EnvPool CartPole",
    contestants.envpool_cartpole,
    None,
    [each for n in (256, 1024, 8192) for each in grid(envs=(n,), batch=(n, n // 2), threads=(1, CORES))],
)


def describe(name: str, settings: dict[str, Any]) -> str:
    return " ".join([name, *(f"{key}={value}" for key, value in settings.items())])


class Bench:
    """Each row of the table is a method, which yields its verdicts."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args

    def hamelin(self, game: str, envs: int = ENVS, **settings: Any) -> dict[str, Contestant]:
        name = describe(f"Hamelin {game}", {"envs": envs, **settings})
        return {name: Contestant(partial(contestants.ours, game, envs, **settings))}

    def baseline(self, ours: dict[str, Contestant]) -> dict[str, Contestant]:
        checkout = self.args.baseline
        return {
            f"Baseline: {name}": c._replace(checkout=checkout, paced_by=name)
            for name, c in ours.items()
            if checkout
        }

    def peer(self, peer: Peer, one_core: bool = False) -> dict[str, Contestant]:
        if peer.best and not self.args.search:
            return peer.at(peer.best)

        def rate(settings: dict[str, Any]) -> float:
            return self.run(peer.at(settings), one_core=one_core, seconds=1)[0][0].env_steps

        return peer.at(max(peer.choices, key=rate))

    def run(
        self, *sides: dict[str, Contestant], one_core: bool = False, seconds: float = 0
    ) -> list[list[Result]]:
        """Races all the sides' contestants, and gives their results by side."""
        everyone = {name: contestant for side in sides for name, contestant in side.items()}
        results = race(everyone, seconds or self.args.seconds, one_core)
        for name, r in results.items():
            steps = f"{r.env_steps:12,.0f}{r.agent_steps:14,.0f}"
            print(f"{steps}{r.floats / 1e6:11,.1f}{r.informative / 1e6:12,.1f}  {name}", flush=True)
        return [[results[name] for name in side] for side in sides]

    def lean(self) -> Iterator[str]:
        if not self.args.puffer:
            yield "Left out, for want of --puffer."
            return
        make = partial(contestants.puffer_target, self.args.puffer)
        target = Peer("PufferLib Target", make, {"envs": ENVS}, grid(envs=(128, 1024, 4096)))
        compact = self.hamelin("pipers", pipers=8, rats=4, hold=1)
        ours, others, peers, _ = self.run(
            self.hamelin("pipers", **LEANEST),
            compact,
            self.peer(target, True),
            self.baseline(compact),
            one_core=True,
        )
        for view, results in (("entities", ours), ("compact", others)):
            yield from ratio(f"{view}, on one core, in agent-steps", results, peers, 1.5)
            yield from ratio(f"{view}, in informative floats", results, peers, 1.5, "informative")

    def hold1(self) -> Iterator[str]:
        game = self.hamelin("pipers", hold=1) | self.hamelin("pipers", 2 * ENVS, hold=1)
        ours, peers, baseline = self.run(game, self.peer(VMAS) | self.peer(JAX_SPREAD), self.baseline(game))
        yield from ratio("Against the faster peer", ours, peers, 2.5)
        yield from ratio("Against the baseline", ours, baseline)

    def hold10(self) -> Iterator[str]:
        game = self.hamelin("pipers")
        ours, baseline = self.run(game, self.baseline(game))
        yield from ratio("Against the baseline", ours, baseline, 1.5)

    def rescue(self) -> Iterator[str]:
        """These sizes play whole episodes in the time, and fit the cache."""
        games = self.hamelin("rescue", 16) | self.hamelin("rescue", 64)
        graphs = self.hamelin("rescue", 16, view="graph") | self.hamelin("rescue", 64, view="graph")
        compact, graph, peers, baseline = self.run(games, graphs, self.peer(SMAX), self.baseline(games))
        yield from ratio("compact, against SMAX", compact, peers, 4)
        yield from ratio("graph, against SMAX", graph, peers, 4)
        yield from ratio("compact, against the baseline", compact, baseline)

    def chemotaxis(self) -> Iterator[str]:
        game = self.hamelin("chemotaxis", roles="controller")
        grids = self.hamelin("chemotaxis", 256, **GRID) | self.hamelin("chemotaxis", **GRID)
        compact, grid, peers, baseline = self.run(game, grids, self.peer(OVERCOOKED), self.baseline(game))
        yield from ratio("compact, against the baseline", compact, baseline, 3)
        yield from ratio("grid, in informative values", grid, peers, 2, "informative")
        yield from ratio("grid, in all values", grid, peers, 2, "floats")

    def python(self) -> Iterator[str]:
        for game, settings, target in (("pipers", {"hold": 1}, 50), ("rescue", {}, 150)):
            batch = self.hamelin(game, **settings)
            ours, baseline = self.run(batch, self.baseline(batch))
            for side, r in zip(("", " in the baseline"), ours + baseline, strict=False):
                yield f"{game}{side}: {r.outside_seconds * 1e6:.0f} us outside Batch.Step; target {target}"

    def classics(self) -> Iterator[str]:
        mpe2 = {"MPE2 simple_spread": Contestant(contestants.mpe2_spread)}
        ours, envpool, mpe, vmas = self.run(
            self.hamelin("pipers", hold=1), self.peer(ENVPOOL), mpe2, VMAS.at({"envs": ENVS})
        )
        yield from ratio("Against EnvPool", ours, envpool, 2)
        yield from ratio("Against EnvPool, in env-steps", ours, envpool, 2, "env_steps")
        yield from ratio("Against MPE2", ours, mpe, 100)
        yield from ratio("Against VMAS at the same size", ours, vmas, 2)

    def adapters(self) -> Iterator[str]:
        steppers = {"gymnasium.make_vec": timing.gymnasium_vector, "hamelin.sb3.VecEnv": timing.sb3}
        game = self.hamelin("pipers", hold=1)
        wrapped = (
            {name: Contestant(partial(contestants.adapter, stepper, ENVS), paced_by=next(iter(game)))}
            for name, stepper in steppers.items()
        )
        plain, gymnasium, sb3 = self.run(game, *wrapped)
        yield from ratio("Gymnasium, against make", gymnasium, plain, 0.8)
        yield from ratio("Stable-Baselines3, against make", sb3, plain)

    def trips(self) -> Iterator[str]:
        ours, peers = self.run(
            self.hamelin("pipers", 1, hold=1), {"OpenEnv, an idle env": Contestant(contestants.idle_openenv)}
        )
        yield from ratio("Round trips", ours, peers, 10, "env_steps")


ROWS = ["lean", "hold1", "hold10", "rescue", "chemotaxis", "python", "classics", "adapters", "trips"]


def ratio(
    title: str, ours: list[Result], theirs: list[Result], target: float = 0, rate: str = "agent_steps"
) -> Iterator[str]:
    """Compares the best of each side. Without any of theirs, there is no verdict."""
    if theirs:
        times = max(getattr(r, rate) for r in ours) / max(getattr(r, rate) for r in theirs)
        verdict = f"; target {target}x{', missed' if times < target else ''}" if target else ""
        yield f"{title}: {times:.2f}x{verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--seconds", type=float, default=3, help="for each contestant")
    parser.add_argument("--baseline", type=Path, help="another checkout of Hamelin, after its `make binary`")
    parser.add_argument("--puffer", type=Path, help="PufferLib 3.0.0's source distribution, unpacked")
    parser.add_argument(
        "--search", action="store_true", help="find each peer's best settings again; it is slow"
    )
    args = parser.parse_args()
    for folder, needed in (
        (args.baseline, "python/hamelin/bin/hamelin"),
        (args.puffer, "pufferlib/ocean/target"),
    ):
        if folder and not (folder / needed).exists():
            parser.error(f"{folder} lacks {needed}")

    print(f"{'env-steps/s':>12}{'agent-steps/s':>14}{'M floats/s':>11}{'informative':>12}")
    for row in args.rows:
        print(f"\n{row}")
        for verdict in getattr(Bench(args), row)():
            print(f"  {verdict}", flush=True)


if __name__ == "__main__":
    main()
