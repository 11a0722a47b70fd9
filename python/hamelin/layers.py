"""Observations in the forms that attention, convolution and graph layers take.

All leading axes become one, the batch. Arrays give arrays, and tensors give tensors on the same device.
A vector is [batch, values], a grid is [batch, channels, height, width], and the other kinds are below.
"""

import importlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hamelin import spaces


class Table(NamedTuple):
    """A field of the kind "entities"."""

    rows: Any
    """[batch, rows, features], for attention with batch_first=True."""
    present: Any
    """[batch, rows]: False where a row is empty."""
    padding: Any
    """Attention's key_padding_mask: the empty rows, except the first of an empty table, which avoids NaN."""
    columns: Sequence[str]


class Edges(NamedTuple):
    """A field of the kind "edges", without its empty rows: the whole batch as one graph.

    Each edge is listed in both directions, as graph layers expect.
    """

    edge_index: Any
    """[2, edges] of int64: rows of the table `of`, reshaped to [batch * rows, features]."""
    edge_attr: Any
    """[edges, features]."""
    of: str
    columns: Sequence[str]


def unpack_for_layers(fields: Sequence[spaces.Field], obs: Any, kind: str | None = None) -> dict[str, Any]:
    by_name, batch = {field["name"]: field for field in fields}, math.prod(obs.shape[:-1])
    unpacked: dict[str, Any] = {}
    for name, view in spaces.unpack(fields, obs, kind).items():
        field = by_name[name]
        shape, columns = field["shape"] or (), field.get("columns", [])
        match field["kind"]:
            case "vector":
                unpacked[name] = view.reshape(batch, math.prod(shape))
            case "grid":
                unpacked[name] = view.reshape(batch, *shape)
            case "entities":
                unpacked[name] = _table(view.reshape(batch, *shape), columns)
            case "edges":
                unpacked[name] = _edges(view.reshape(batch, *shape), by_name[field["of"]], columns)
    return unpacked


def _table(rows: Any, columns: Sequence[str]) -> Table:
    present = (rows != 0).any(-1)
    padding = ~present
    padding[:, :1] &= present.any(-1)[:, None]
    return Table(rows, present, padding, columns)


def _edges(rows: Any, table: spaces.Field, columns: Sequence[str]) -> Edges:
    library: Any = np if isinstance(rows, np.ndarray) else importlib.import_module("torch")
    nodes = table["shape"][0]
    graph, row = library.where(rows[..., 0] != 0)
    edges = rows[graph, row]
    ends = library.asarray((edges[:, :2].T * nodes).round(), dtype=library.int64, copy=True) - 1
    one_way, features = ends + graph * nodes, edges[:, 2:]
    both_ways = library.hstack([one_way, one_way[[1, 0]]])
    return Edges(both_ways, library.vstack([features, features]), table["name"], columns[2:])
