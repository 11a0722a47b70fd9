"""Plays a policy on a list of seeds, here or on a Ray cluster."""

import dataclasses
import pickle
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from hamelin._connection import Connection
from hamelin._entrants import Entrant
from hamelin._frames import arrays
from hamelin._specs import LoadedSpec
from hamelin.envs import Envs
from hamelin.errors import ConnectionLost, RequestError
from hamelin.players import Policy, Turn
from hamelin.step import Array

# An episode's row holds these columns, the seconds of thinking, and the seconds of the slowest decision.
# The server's rows lack the last.
_COLUMNS = ("seed", "score", "finished", "progress", "bound", "clock")
ROW_SIZE = len(_COLUMNS) + 2
_MAX_SEEDS = 1 << 14  # in one request
_SEEDS_PER_TASK = 32  # of a built-in policy, on Ray

Games = Generator[tuple[int, Array], None, None]


@dataclass(frozen=True)
class Job:
    """One policy in one configuration. It holds the contents of its files, so it can be sent elsewhere."""

    game: str
    params: Mapping[str, Any]
    entrant: Entrant
    num_envs: int
    threads: int | None
    server: Mapping[str, Any]
    """The url, token and timeout."""

    def check(self, connection: Connection) -> tuple[dict[str, Any], list[Any] | None]:
        """Describes the series and its checkpoints. It raises what playing would, short of a policy's bug."""
        if isinstance(self.entrant.policy, LoadedSpec):
            reply = self._request_games(connection, self.entrant.policy, [])
            return dict(reply["series"]), reply["origins"]
        for drawn, _ in self._batches([0]):
            self._make(1, drawn).close()
        limit = probe(connection, self.game, self._own_params())["series"]["limit"]
        return {"limit": limit, "overrides": self._overrides()}, None

    def play(self, seeds: Sequence[int]) -> Iterator[Array]:
        """Yields rows of episodes as they end."""
        policy = self.entrant.policy
        if not isinstance(policy, LoadedSpec):
            for drawn, batch in self._batches(seeds):
                with self._make(len(batch), drawn) as envs:
                    yield from _play_batch(envs, policy, batch)
            return
        with closing(Connection(**self.server)) as connection:
            while seeds:
                reply = self._request_games(connection, policy, seeds[:_MAX_SEEDS])
                rows = arrays(reply)[""]
                yield np.insert(rows, ROW_SIZE - 1, reply["series"]["slowest"], axis=1)
                seeds = seeds[len(rows) :]

    def _batches(self, seeds: Sequence[int]) -> list[tuple[Mapping[str, Any], Sequence[int]]]:
        """Splits the seeds into batches, each with any values that it fixes from the task's lists."""
        draws: list[dict[str, Any]] = [{"params": {}, "seeds": seeds}]
        # Only a task's own view is sure to have the same spaces on all its maps.
        if self._is_task() and "view" in self._own_params():
            with closing(Connection(**self.server)) as connection:
                draws = []
                for some in _chunks(seeds, _MAX_SEEDS):
                    draws += connection.call("draws", game=self.game, params=self.params, seeds=some)["draws"]
        return [(draw["params"], batch) for draw in draws for batch in _chunks(draw["seeds"], self.num_envs)]

    def _is_task(self) -> bool:
        return "/" in self.game

    def _request_games(
        self, connection: Connection, spec: LoadedSpec, seeds: Sequence[int]
    ) -> dict[str, Any]:
        return connection.call(
            "play",
            game=self.game,
            params=self.params,
            policy=str(spec),
            roles=self.entrant.roles,
            others=str(self.entrant.others),
            checkpoints=spec.files | self.entrant.others.files,
            seeds=seeds,
            threads=self.threads,
        )

    def _make(self, num_envs: int, drawn: Mapping[str, Any]) -> Envs:
        return Envs(
            self.game,
            num_envs,
            roles=self.entrant.roles,
            others=self.entrant.others,
            packed=self.entrant.packed,
            flat_actions=self.entrant.flat_actions,
            autoreset="wait",
            split="test" if self._is_task() else None,
            threads=self.threads,
            **self.server,
            **self._own_params(),
            **drawn,
        )

    def _overrides(self) -> dict[str, Any]:
        overrides = dict(self.entrant.overrides)
        if not self.entrant.uses_slots:
            # These are for other entrants, and the server would refuse them here. None is the default.
            overrides |= {name: None for name in ("slots", "roster") if name in self.params}
        return overrides

    def _own_params(self) -> dict[str, Any]:
        return {**self.params, **self._overrides()}


def probe(connection: Connection, game: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Asks for no episodes, to learn a configuration's roles and limit."""
    return connection.call("play", game=game, params=params, policy="idle")


def _play_batch(envs: Envs, policy: Policy, seeds: Sequence[int]) -> Iterator[Array]:
    playing, thinking, slowest = np.ones(len(seeds), bool), np.zeros(len(seeds)), 0.0
    first, seed_array = True, np.array(seeds)
    step = envs.reset(seeds)
    while count := np.count_nonzero(playing):
        turn = Turn.of(step, playing & first, seed_array.copy(), envs)
        start, processor_start = time.perf_counter(), time.process_time()
        actions = policy(turn)
        share = (time.perf_counter() - start) / int(count)
        thinking += playing * share
        # Processor time leaves out the waiting on a busy machine.
        slowest = max(slowest, min(share, (time.process_time() - processor_start) / int(count)))
        step = envs.step(actions)
        first = False
        for episode in step.episodes:
            if reason := episode["reason"]:
                raise RequestError(f"seed {episode['seed']} has no score: {reason}")
            playing[episode["env"]] = False
            row = [episode[column] for column in _COLUMNS]  # type: ignore[literal-required]
            yield np.array([[*row, thinking[episode["env"]], slowest]], np.float64)


def _chunks(seeds: Sequence[int], size: int) -> list[Sequence[int]]:
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def play_here(jobs: Sequence[Job], seeds: Sequence[int]) -> Games:
    """Yields a job's index with rows of its episodes, as they end."""
    for index, job in enumerate(jobs):
        for rows in job.play(seeds):
            yield index, rows


def play_on_ray(jobs: Sequence[Job], seeds: Sequence[int]) -> Games:
    """Like `play_here`. A Python policy gets the same batches as on one machine."""
    import ray
    from ray import cloudpickle

    # Ray repeats the task of a worker that dies. A worker's server may die too.
    task = ray.remote(num_cpus=1, max_retries=3, retry_exceptions=[ConnectionLost])(_play)
    waiting = {}
    try:
        for index, job in enumerate(jobs):
            # Pickled by Ray itself, the arrays that a policy holds would arrive read-only.
            stored = ray.put(cloudpickle.dumps(dataclasses.replace(job, threads=1)))
            size = _SEEDS_PER_TASK if isinstance(job.entrant.policy, LoadedSpec) else job.num_envs
            for block in _chunks(seeds, min(size, job.num_envs)):
                waiting[task.remote(stored, block)] = index
        while waiting:
            (done,), _ = ray.wait(list(waiting))
            yield waiting.pop(done), ray.get(done)
    finally:
        for unwanted in waiting:
            ray.cancel(unwanted)


def _play(job: bytes, seeds: Sequence[int]) -> Array:
    return np.concatenate(list(pickle.loads(job).play(seeds)))
