"""Tournaments between Python policies and built-in ones. The server gives the seeds and the statistics."""

import itertools
import math
import os
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from hamelin import _files, _seeds
from hamelin._connection import Connection
from hamelin._entrants import Settings
from hamelin._files import PolicySpec
from hamelin._playing import ROW_SIZE, Fixture, play_here, play_on_ray, probe
from hamelin.errors import RequestError
from hamelin.players import Player, Policy
from hamelin.report import Report
from hamelin.step import Array

AnyPolicy = PolicySpec | Policy | Player | Mapping[str, str | os.PathLike[str] | Policy]
Config = dict[str, Any]

_MAX_GRID = 10_000


def evaluate(
    game: str,
    policies: Mapping[str, AnyPolicy] | Sequence[AnyPolicy] | AnyPolicy,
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
        game: "pipers", "chemotaxis" or "rescue".
        policies: By name, or a list, or one. Each is a policy spec, a function from a `Turn` to
            actions, a `Player`, or a dict that has a spec or a function for each role.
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
        **params: The game's parameters. A list makes a grid.

    Raises:
        KeyboardInterrupt: If any game had ended, its `report` is a partial `Report`.
    """
    from tqdm import tqdm  # here, since it takes as long to import as the rest of the package

    if num_envs < 1:
        raise RequestError(f"num_envs is {num_envs}; allowed: 1 or more")
    if ray and threads not in (None, 1):
        raise RequestError("threads has no effect with ray=True, whose tasks have one each")
    server: dict[str, Any] = {"url": url, "token": token, "timeout": timeout}
    with closing(Connection(**server)) as connection:
        info = connection.games.get(game)
        if suite == "class":
            table = connection.call("class_table", game=game, rows=rows)
            configs = _class_rows(info, table["configs"], params, maps)
            episodes = table["episodes"] if episodes is None else episodes
        elif suite is None and rows is None and maps is None:
            configs = _grid(info, params)
        else:
            raise RequestError(f"suite is {suite!r}; allowed: 'class', which rows and maps need")
        known = probe(connection, game, {})
        settings = Settings(
            connection.games[game], known["roles"], known["open_roles"] or [], roles, others, packed
        )
        entrants = settings.enter(policies)
        tournament: dict[str, Any] = {
            "game": game,
            "configs": _with_map_names(configs),
            "policies": [entrant.describe(name) for name, entrant in entrants.items()],
            "episodes": episodes,
            "seed": _seeds.checked(seed),
        }
        plan = connection.call("tournament", **tournament)
        seeds = plan["seeds"]
        configs = [_with_only(configs[kept["index"]], kept["params"] or []) for kept in plan["kept"]]
        tournament["configs"] = _with_map_names(configs)
        fixtures = [
            Fixture(game, config["params"], entrant, num_envs, threads, server)
            for config in configs
            for entrant in entrants.values()
        ]
        tournament["series"] = [fixture.check(connection) for fixture in fixtures]
        connection.call("tournament", **tournament)  # now it can refuse a parameter that no policy uses

        played: list[list[Array]] = [[] for _ in fixtures]
        shown = progress if progress is not None else sys.stderr.isatty() or "ipykernel" in sys.modules
        bar = tqdm(total=len(fixtures) * len(seeds), unit="game", leave=False, delay=1, disable=not shown)
        try:
            with bar, closing((play_on_ray if ray else play_here)(fixtures, seeds)) as games:
                for index, block in games:
                    played[index].append(block)
                    bar.update(len(block))
        except KeyboardInterrupt as interrupt:
            if any(played):
                partial = _report(connection, tournament, seeds, played)
                interrupt.report = partial  # type: ignore[attr-defined]
                interrupt.add_note(f"{partial}\n\nThis is the exception's .report.")
            raise
        return _report(connection, tournament, seeds, played)


def _report(
    connection: Connection, tournament: Mapping[str, Any], seeds: Sequence[int], played: list[list[Array]]
) -> Report:
    places = {seed: place for place, seed in enumerate(seeds)}
    ordered = []
    for series, blocks in zip(tournament["series"], played, strict=True):
        rows = np.concatenate([np.empty((0, ROW_SIZE)), *blocks])
        series |= {"slowest": float(rows[:, -1].max(initial=0)), "missing": len(seeds) - len(rows)}
        ordered.append(rows[np.argsort([places[seed] for seed in rows[:, 0].tolist()]), :-1])
    return Report(connection.call("report", played=np.concatenate(ordered).tobytes(), **tournament))


def _listed(value: Any) -> Sequence[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return value if isinstance(value, list | tuple | range) else [value]


def _grid(game: Mapping[str, Any] | None, params: Mapping[str, Any]) -> list[Config]:
    if (size := math.prod(len(_listed(values)) for values in params.values())) > _MAX_GRID:
        raise RequestError(f"the grid has {size} configurations; the limit is {_MAX_GRID}")
    axes = [
        [_files.with_maps(game, {name: value})[name] for value in _listed(params[name])] for name in params
    ]
    return [{"params": dict(zip(params, values, strict=True))} for values in itertools.product(*axes)]


def _class_rows(
    game: Any, table: list[Config], params: Mapping[str, Any], maps: str | os.PathLike[str] | None
) -> list[Config]:
    whole, columns = table, table[0]["params"].keys()
    if maps is not None and not any(p["kind"] == "map" and p["name"] in columns for p in game["params"]):
        raise RequestError("maps has no effect: the class table names no maps")
    shared = _grid(game, {name: value for name, value in params.items() if name not in columns})
    if len(shared) != 1:
        raise RequestError("a parameter that is not in the class table takes one value, not a list")
    for name in params.keys() & columns:
        wanted = {str(value) for value in _listed(params[name])}
        for value in wanted.difference(*(_spellings(row, name) for row in whole)):
            raise RequestError(f"no row of the class table or of rows= has {name}={value!r}")
        table = [row for row in table if _spellings(row, name) & wanted]
    for row, param in itertools.product(table, game["params"]):
        name = param["name"]
        if param["kind"] == "map" and name in columns and row["params"][name] not in param["choices"]:
            if maps is None:
                raise RequestError("the class table names maps; give their folder as maps=")
            row["params"] |= _files.with_maps(game, {name: Path(maps, row["params"][name])})
    if not table:
        raise RequestError("no row of the class table fits the selection")
    return [{**row, "params": row["params"] | shared[0]["params"]} for row in table]


def _spellings(row: Config, column: str) -> set[str]:
    cell = str(row["params"][column])
    return {cell, PurePosixPath(cell).name}


def _with_only(config: Config, names: Sequence[str]) -> Config:
    return {**config, "params": {name: config["params"][name] for name in names}}


def _with_map_names(configs: Sequence[Config]) -> list[Config]:
    return [{**c, "params": {name: _map_name(value) for name, value in c["params"].items()}} for c in configs]


def _map_name(source: Any) -> Any:
    if not isinstance(source, dict):
        return source
    # Maps that were given as text all have the same name.
    text = source.get("files", {}).get("text")
    return f"text-{zlib.crc32(text):08x}" if text and source.get("name") == "text" else source.get("name")
