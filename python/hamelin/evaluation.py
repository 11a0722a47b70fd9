"""Tournaments between Python policies and built-in ones. The server gives the seeds and the statistics."""

import dataclasses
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
from hamelin._files import LoadedSpec, PolicySpec
from hamelin._playing import Fixture, play_on_ray
from hamelin.errors import RequestError
from hamelin.players import ByRole, Player, Policy
from hamelin.report import Report

Entrant = PolicySpec | Policy | Player | Mapping[str, str | os.PathLike[str] | Policy]
Config = dict[str, Any]

_MAX_GRID = 10_000


def evaluate(
    game: str,
    policies: Mapping[str, Entrant] | Sequence[Entrant] | Entrant,
    episodes: int | None = None,
    *,
    seed: int = 0,
    roles: Sequence[str] | str | None = None,
    others: PolicySpec = "greedy",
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
        roles, others, packed: As in `make`, for the functions that come without a `Player`.
        num_envs: The most episodes in one batch of a Python policy.
        suite: "class" plays the game's class table. A parameter that is one of its columns picks rows.
        rows: The suite's rows, as in "3,10-20,21-99/7".
        maps: The folder of the maps that the suite names.
        ray: Spread the games over the Ray cluster that `ray.init` has joined.
        progress: Show a bar; by default in a terminal or a notebook.
        threads, url, token, timeout: As in `make`.
        **params: The game's parameters. A list makes a grid.
    """
    from tqdm import tqdm  # here, since it takes as long to import as the rest of the package

    if num_envs < 1:
        raise RequestError(f"num_envs is {num_envs}; allowed: 1 or more")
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
        defaults: dict[str, Any] = {"roles": roles, "others": others, "packed": packed}
        entrants = {name: _ready(info, entrant, defaults) for name, entrant in _named(policies).items()}
        tournament = {
            "game": game,
            "configs": [{**config, "params": _with_map_names(config["params"])} for config in configs],
            "policies": [
                {"name": name, "spec": "" if isinstance(entrant, Player) else str(entrant)}
                for name, entrant in entrants.items()
            ],
            "episodes": episodes,
            "seed": _seeds.checked(seed),
        }
        seeds = connection.call("tournament", **tournament)["seeds"]
        fixtures = [
            Fixture(game, config["params"], entrant, num_envs, threads, server)
            for config in configs
            for entrant in entrants.values()
        ]
        for fixture in fixtures:
            fixture.check(connection)
        shown = progress if progress is not None else sys.stderr.isatty() or "ipykernel" in sys.modules
        with tqdm(
            total=len(fixtures) * len(seeds), unit="game", leave=False, delay=1, disable=not shown
        ) as bar:
            if ray:
                played = play_on_ray(fixtures, seeds, bar.update)
            else:
                played = [fixture.play(seeds, bar.update) for fixture in fixtures]
        return Report(connection.call("report", played=np.concatenate(played).tobytes(), **tournament))


def _named(policies: Any) -> dict[str, Any]:
    if isinstance(policies, Mapping):
        return {str(name): entrant for name, entrant in policies.items()}
    entrants = policies if isinstance(policies, list | tuple) else [policies]
    named = {_name_of(entrant): entrant for entrant in entrants}
    if len(named) < len(entrants):
        raise RequestError("two policies have the same name; pass a dict that names each")
    return named


def _name_of(entrant: Any) -> str:
    if isinstance(entrant, Player):
        return _name_of(entrant.policy)
    if isinstance(entrant, Mapping):
        return ",".join(f"{role}={_name_of(policy)}" for role, policy in entrant.items())
    return getattr(entrant, "__name__", type(entrant).__name__) if callable(entrant) else str(entrant)


def _ready(game: Mapping[str, Any] | None, entrant: Any, defaults: Mapping[str, Any]) -> Player | LoadedSpec:
    if callable(entrant):
        entrant = Player(entrant, **defaults)
    elif isinstance(entrant, Mapping) and (own := {r: p for r, p in entrant.items() if callable(p)}):
        others = {role: spec for role, spec in entrant.items() if role not in own} or defaults["others"]
        entrant = Player(ByRole(own), roles=list(own), others=others, packed=defaults["packed"])
    if isinstance(entrant, Player):
        return dataclasses.replace(entrant, others=LoadedSpec.read(game, entrant.others))
    return LoadedSpec.read(game, entrant)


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


def _with_map_names(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _map_name(value) if isinstance(value, dict) else value for name, value in params.items()}


def _map_name(source: Mapping[str, Any]) -> Any:
    # Maps that were given as text all have the same name.
    text = source.get("files", {}).get("text")
    return f"text-{zlib.crc32(text):08x}" if text and source.get("name") == "text" else source.get("name")
