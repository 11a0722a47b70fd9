"""The configurations that `evaluate` plays: a grid of parameters, or the rows of a class table."""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from hamelin import _params
from hamelin.errors import RequestError

Config = dict[str, Any]

_MAX_GRID = 10_000


def grid(game: Mapping[str, Any] | None, params: Mapping[str, Any]) -> list[Config]:
    axes = {name: _params.values_of(name, value) for name, value in params.items()}
    if (size := math.prod(map(len, axes.values()))) > _MAX_GRID:
        raise RequestError(f"the grid has {size} configurations; the limit is {_MAX_GRID}")
    axes = _params.for_wire(game, axes)
    return [{"params": dict(zip(axes, values, strict=True))} for values in itertools.product(*axes.values())]


def class_rows(
    game: Any, table: list[Config], params: Mapping[str, Any], maps: str | os.PathLike[str] | None
) -> list[Config]:
    whole, columns = table, table[0]["params"].keys()
    if maps is not None and not any(p["kind"] == "map" and p["name"] in columns for p in game["params"]):
        raise RequestError("maps has no effect: the class table names no maps")
    shared = grid(game, {name: value for name, value in params.items() if name not in columns})
    if len(shared) != 1:
        raise RequestError("a parameter that is not in the class table takes one value, not a list")
    for name in params.keys() & columns:
        wanted = {str(value) for value in _params.values_of(name, params[name])}
        if absent := wanted.difference(*(_spellings(row, name) for row in whole)):
            raise RequestError(f"no row of the class table or of rows= has {name}={min(absent)!r}")
        table = [row for row in table if _spellings(row, name) & wanted]
    for row, param in itertools.product(table, game["params"]):
        name = param["name"]
        if param["kind"] == "map" and name in columns and row["params"][name] not in param["choices"]:
            if maps is None:
                raise RequestError("the class table names maps; give their folder as maps=")
            row["params"] |= _params.for_wire(game, {name: Path(maps, row["params"][name])})
    if not table:
        raise RequestError("no row of the class table fits the selection")
    return [{**row, "params": row["params"] | shared[0]["params"]} for row in table]


def _spellings(row: Config, column: str) -> set[str]:
    cell = str(row["params"][column])
    return {cell, PurePosixPath(cell).name}


def with_only(config: Config, names: Sequence[str]) -> Config:
    return {**config, "params": {name: config["params"][name] for name in names}}


def with_map_names(configs: Sequence[Config]) -> list[Config]:
    return [{**c, "params": {name: _map_name(value) for name, value in c["params"].items()}} for c in configs]


def _map_name(source: Any) -> Any:
    return source.get("name") if isinstance(source, dict) else source
