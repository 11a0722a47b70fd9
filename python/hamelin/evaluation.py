"""Tournaments between Python policies and built-in ones. The server gives the seeds and the statistics."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from hamelin import _configs, _seeds
from hamelin._connection import Connection
from hamelin._entrants import Settings
from hamelin._playing import play_here, play_on_ray, probe
from hamelin._progress import progress_bar
from hamelin._specs import PolicySpec
from hamelin._tournament import Tournament
from hamelin.errors import RequestError
from hamelin.players import AnyPolicy
from hamelin.report import Report
from hamelin.runs import Runs

Method = AnyPolicy | Runs | Sequence[AnyPolicy]


def evaluate(
    game: str | Sequence[str],
    policies: Mapping[str, Method] | Sequence[AnyPolicy | Runs] | AnyPolicy | Runs,
    episodes: int | None = None,
    *,
    seed: int = 0,
    roles: Sequence[str] | str | None = None,
    others: PolicySpec | None = None,
    packed: bool = False,
    num_envs: int = 256,
    suite: str | None = None,
    rows: str | None = None,
    maps: str | os.PathLike[str] | None = None,
    ray: bool = False,
    progress: bool | None = None,
    threads: int | None = None,
    url: str | None = None,
    token: str | None = None,
    timeout: float | None = None,
    **params: Any,
) -> Report:
    """Has every policy play the same fixed seeds to the end, as `hamelin eval` does.

    Args:
        game: A game's name, a task's id, a list of ids, or "all". A task plays its test split.
        policies: By name, or a list, or one. Each is a policy spec, a function from a `Turn` to
            actions, a `Player`, or a dict that has a spec or a function for each role. On tasks, a
            method with several training runs is a `Runs`, or a list under its name.
        episodes: For each policy and configuration; by default 100, or the suite's own number.
        seed: Picks the list of episode seeds.
        roles: The roles of every policy that does not name its own; by default all.
        others: The policy spec that plays the roles that a policy leaves; by default "greedy".
        packed: As in `make`, for the functions that come without a `Player`.
        num_envs: The most episodes in one batch of a Python policy.
        suite: "class" plays the game's class table. A parameter that is one of its columns picks rows.
        rows: The suite's rows, as in "3,10-20,21-99/7".
        maps: The folder of the maps that the suite names.
        ray: Spread the games over the Ray cluster that `ray.init` has joined.
        progress: Show a bar; by default in a terminal or a notebook.
        threads, url, token, timeout: As in `make`.
        **params: The game's parameters. A list makes a grid. Overriding a task's drops its normalised score.

    Raises:
        KeyboardInterrupt: If any game had ended, its `report` is a partial `Report`.
    """
    if num_envs < 1:
        raise RequestError(f"num_envs is {num_envs}; allowed: 1 or more")
    if ray and threads not in (None, 1):
        raise RequestError("threads has no effect with ray=True, whose tasks have one each")
    server: dict[str, Any] = {"url": url, "token": token, "timeout": timeout}
    with closing(Connection(**server)) as connection:
        tournaments, used = [], set[str]()
        for name in _names(connection, game):
            known = probe(connection, name, {})  # first, since it refuses an unknown name
            info = connection.games[name]
            if suite == "class":
                table = connection.call("class_table", game=name, rows=rows)
                configs = _configs.class_rows(info, table["configs"], params, maps)
                episodes = table["episodes"] if episodes is None else episodes
            elif suite is None and rows is None and maps is None:
                configs = _configs.grid(info, params)
            else:
                raise RequestError(f"suite is {suite!r}; allowed: 'class', which rows and maps need")
            settings = Settings(info, known["roles"], known["open_roles"] or [], roles, others, packed, used)
            tournament = Tournament(connection, name, configs, episodes, _seeds.checked(seed))
            tournament.enter(policies, settings, num_envs, threads, server)
            tournaments.append(tournament)
        settings.refuse_unused()
        _request_report(connection, tournaments)

        jobs = [job for tournament in tournaments for job in tournament.jobs]
        played = [blocks for tournament in tournaments for blocks in tournament.played]
        seeds = tournaments[0].seeds
        bar = progress_bar(progress, total=len(jobs) * len(seeds), unit="game", leave=False, delay=1)
        try:
            with bar, closing((play_on_ray if ray else play_here)(jobs, seeds)) as games:
                for index, block in games:
                    played[index].append(block)
                    bar.update(len(block))
        except KeyboardInterrupt as interrupt:
            if any(tournament.has_games() for tournament in tournaments):
                partial = Report(_request_report(connection, tournaments))
                interrupt.report = partial  # type: ignore[attr-defined]
                interrupt.add_note(f"{partial}\n\nThis is the exception's .report.")
            raise
        return Report(_request_report(connection, tournaments))


def _names(connection: Connection, game: str | Sequence[str]) -> list[str]:
    if game == "all" and connection.tasks:
        return [task["id"] for task in connection.tasks]
    if not game:
        raise RequestError("name a game or a task")
    return [name.strip() for name in (game.split(",") if isinstance(game, str) else game)]


def _request_report(connection: Connection, tournaments: Sequence[Tournament]) -> Mapping[str, Any]:
    """Asks for the report on the games so far. Before the first, the server only checks the request."""
    requests = [tournament.request() for tournament in tournaments]
    if len(tournaments) > 1 or tournaments[0].task:
        return connection.call("benchmark", tournaments=requests)
    return connection.call("report" if tournaments[0].has_games() else "tournament", **requests[0])
