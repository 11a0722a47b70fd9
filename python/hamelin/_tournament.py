"""What `evaluate` plays of one game or task, and the request that reports on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hamelin import _configs
from hamelin._connection import Connection
from hamelin._entrants import Entrant, Settings
from hamelin._playing import ROW_SIZE, Job
from hamelin._specs import LoadedSpec
from hamelin.step import Array

_SEED, _SCORE, _SLOWEST = 0, 1, -1  # columns of an episode's row


class Tournament:
    """Plans the games with the server, and collects their rows in `played`, a list for each job."""

    def __init__(
        self,
        connection: Connection,
        game: str,
        configs: Sequence[_configs.Config],
        episodes: int | None,
        seed: int,
    ) -> None:
        self._connection, self._game = connection, game
        self._fields: dict[str, Any] = {"game": game, "episodes": episodes, "seed": seed}
        named = _configs.with_map_names(configs)
        plan = connection.call("tournament", configs=named, policies=[{}], **self._fields)
        self._configs = [_configs.with_only(configs[k["index"]], k["params"] or []) for k in plan["kept"]]
        self._fields["configs"] = _configs.with_map_names(self._configs)
        self._needs_idle: bool = plan["needs_idle"]
        self.task: str = plan["task"]
        self.seeds: list[int] = plan["seeds"]
        self.jobs: list[Job] = []
        self.played: list[list[Array]] = []

    def enter(
        self, policies: Any, settings: Settings, num_envs: int, threads: int | None, server: Mapping[str, Any]
    ) -> None:
        """Makes and checks a job for each configuration and policy, after one for idle if scores need it."""
        entries = settings.enter(policies, self.task)
        self._fields["policies"] = [described for described, _ in entries]
        self._connection.call("tournament", **self._fields)  # refuses too many games before the slow checks
        self._fields["series"] = []
        for config in self._configs:
            for described, entrant in entries:
                job = Job(self._game, config["params"], entrant, num_envs, threads, server)
                series, origins = job.check(self._connection)
                self.jobs.append(job)
                self._fields["series"].append(series)
                if self.task:
                    described["origins"] = origins
        if self._needs_idle:
            idle = LoadedSpec.read(None, "idle")
            self.jobs.insert(0, Job(self._game, {}, Entrant(idle, None, idle), num_envs, threads, server))
        self.played = [[] for _ in self.jobs]

    def has_games(self) -> bool:
        """Whether any policy has a game that can be scored."""
        if self._needs_idle:
            return sum(map(len, self.played[0])) == len(self.seeds) and any(self.played[1:])
        return any(self.played)

    def request(self) -> dict[str, Any]:
        """The tournament as the server takes it, with the games so far."""
        if not self.has_games():
            return self._fields
        places = {seed: place for place, seed in enumerate(self.seeds)}
        ordered = []
        for blocks in self.played:
            rows = np.concatenate([np.empty((0, ROW_SIZE)), *blocks])
            ordered.append(rows[np.argsort([places[seed] for seed in rows[:, _SEED].tolist()])])
        request = dict(self._fields)
        if self._needs_idle:
            request["idle"] = ordered.pop(0)[:, _SCORE].tolist()
        request["series"] = [
            series | {"slowest": float(rows[:, _SLOWEST].max(initial=0)), "missing": len(places) - len(rows)}
            for series, rows in zip(self._fields["series"], ordered, strict=True)
        ]
        return request | {"played": np.concatenate(ordered)[:, :_SLOWEST].tobytes()}
