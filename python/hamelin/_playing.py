"""Plays a policy on a list of seeds, here or on a Ray cluster."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from hamelin._connection import Connection
from hamelin._files import LoadedSpec
from hamelin._frames import arrays
from hamelin.envs import Envs
from hamelin.errors import ConnectionLost
from hamelin.players import Player, Turn
from hamelin.step import Array, Step

# An episode's row on the wire is these, and then the seconds of thinking.
_COLUMNS = ("seed", "score", "finished", "progress", "bound", "clock")
_STEP_FIELDS = [field.name for field in dataclasses.fields(Step)]
_MOST_SEEDS = 1 << 14  # in one request
_SEEDS_PER_TASK = 32  # of a built-in policy, on Ray
_ROSTER_GROWTH = 4

Progress = Callable[[int], object]


@dataclass(frozen=True)
class Fixture:
    """One policy in one configuration. It holds the contents of its files, so it can travel."""

    game: str
    params: Mapping[str, Any]
    policy: Player | LoadedSpec
    num_envs: int
    threads: int | None
    server: Mapping[str, Any]
    """The url, token and timeout."""

    def check(self, connection: Connection) -> None:
        """Raises what playing would, short of a mistake in a Python policy."""
        if isinstance(self.policy, Player):
            self._make(self.policy, 1, 1).close()
        else:
            self._ask(connection, self.policy, [])

    def play(self, seeds: Sequence[int], progress: Progress = int) -> Array:
        """A row for each seed."""
        if isinstance(self.policy, Player):
            return self._play_in_python(self.policy, seeds, progress)
        played: list[Array] = []
        with closing(Connection(**self.server)) as connection:
            while seeds:
                played.append(self._ask(connection, self.policy, seeds[:_MOST_SEEDS]))
                progress(len(played[-1]))
                seeds = seeds[len(played[-1]) :]
        return np.concatenate(played)

    def _ask(self, connection: Connection, spec: LoadedSpec, seeds: Sequence[int]) -> Array:
        team = {"policy": str(spec), "checkpoints": spec.files}
        reply = connection.call(
            "play", game=self.game, params=self.params, seeds=seeds, threads=self.threads, **team
        )
        return arrays(reply)[""]

    def _make(self, player: Player, num_envs: int, roster_factor: int) -> Envs:
        own = {"view": player.view, "hold": player.hold}
        params = {**self.params, **{name: value for name, value in own.items() if value is not None}}
        return Envs(
            self.game,
            num_envs,
            roles=player.roles,
            others=player.others,
            packed=player.packed,
            autoreset="wait",
            roster_factor=roster_factor,
            threads=self.threads,
            **self.server,
            **params,
        )

    def _play_in_python(self, player: Player, seeds: Sequence[int], progress: Progress) -> Array:
        rows: dict[int, list[float]] = {}
        for block in _chunks(seeds, self.num_envs):
            roster_factor = 1
            # An episode that outgrew its slots has no row, and is played again with more.
            while left := [seed for seed in block if seed not in rows]:
                for batch in _chunks(left, max(self.num_envs // roster_factor, 1)):
                    with self._make(player, len(batch), roster_factor) as envs:
                        for seed, row in _play_batch(envs, player, batch):
                            rows[seed] = row
                            progress(1)
                roster_factor *= _ROSTER_GROWTH
        return np.array([rows[seed] for seed in seeds], np.float64)


def _play_batch(envs: Envs, player: Player, seeds: Sequence[int]) -> Iterator[tuple[int, list[float]]]:
    playing, thinking = np.ones(len(seeds), bool), np.zeros(len(seeds))
    step, first, seed_array = envs.reset(seeds), True, np.array(seeds)
    while count := np.count_nonzero(playing):
        fields = {name: getattr(step, name) for name in _STEP_FIELDS}
        turn = Turn(**fields, starts=playing & first, seeds=seed_array.copy(), envs=envs)
        start = time.perf_counter()
        actions = player.policy(turn)
        thinking += playing * ((time.perf_counter() - start) / count)
        step, first = envs.step(actions), False
        for episode in step.episodes:
            playing[episode["env"]] = False
            if not episode["reason"]:
                row = [episode[column] for column in _COLUMNS]  # type: ignore[literal-required]
                yield episode["seed"], [*row, thinking[episode["env"]]]


def _chunks(seeds: Sequence[int], size: int) -> list[Sequence[int]]:
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def play_on_ray(fixtures: Sequence[Fixture], seeds: Sequence[int], progress: Progress) -> list[Array]:
    """The rows of each fixture in turn. A Python policy gets the same batches as on one machine."""
    import ray

    # Ray repeats the task of a worker that dies. A worker's server may die too.
    task = ray.remote(num_cpus=1, max_retries=3, retry_exceptions=[ConnectionLost])(_play)
    tasks = []
    for fixture in fixtures:
        stored = ray.put(dataclasses.replace(fixture, threads=1))
        size = fixture.num_envs if isinstance(fixture.policy, Player) else _SEEDS_PER_TASK
        tasks += [task.remote(stored, block) for block in _chunks(seeds, min(size, fixture.num_envs))]
    waiting, played = tasks, {}
    try:
        while waiting:
            (done,), waiting = ray.wait(waiting)
            played[done] = ray.get(done)
            progress(len(played[done]))
    finally:
        for unwanted in waiting:
            ray.cancel(unwanted)
    return [played[done] for done in tasks]


def _play(fixture: Fixture, seeds: Sequence[int]) -> Array:
    return fixture.play(seeds)
