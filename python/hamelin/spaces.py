"""Gymnasium spaces, built from what the server says."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from hamelin.errors import RequestError
from hamelin.step import Array

Field = Mapping[str, Any]

KINDS = ("vector", "entities", "grid", "edges")


def _size(field: Field) -> int:
    return math.prod(field["shape"] or ())


def box(fields: Sequence[Field], dtype: str) -> spaces.Box:
    """The space of a vector of fields. It includes zero, which is how an empty slot is observed.

    Its attribute `fields` gives each field's name, kind, shape and bounds.
    """
    sizes = [_size(field) for field in fields]
    low = np.repeat([min(field["low"], 0) for field in fields], sizes).astype(dtype)
    high = np.repeat([max(field["high"], 0) for field in fields], sizes).astype(dtype)
    space = spaces.Box(low, high, dtype=low.dtype.type)
    vars(space)["fields"] = fields  # no subclass, so that saved models load without Hamelin
    return space


def unpack(fields: Sequence[Field], vectors: Array, kind: str | None = None) -> dict[str, Array]:
    """Views of each named field along the last axis, or only of those of one kind."""
    if kind is not None and kind not in KINDS:
        raise RequestError(f"kind is {kind!r}; allowed: {', '.join(KINDS)}")
    width = sum(map(_size, fields))
    if vectors.shape[-1:] != (width,):
        raise RequestError(f"obs has the shape {tuple(vectors.shape)}; allowed: (..., {width})")
    views, start = {}, 0
    for field in fields:
        run = vectors[..., start : start + _size(field)]
        if kind in (None, field["kind"]):
            views[field["name"]] = run.reshape((*run.shape[:-1], *(field["shape"] or ())))
        start += _size(field)
    return views


def action_space(parts: Sequence[Field]) -> spaces.Space[Any]:
    """Discrete for one choice, MultiDiscrete for several, and a Box if any part is a real number."""
    choices = [part["choices"] for part in parts]
    if all(choices):
        return spaces.Discrete(choices[0]) if len(parts) == 1 else spaces.MultiDiscrete(choices)
    bounds = [(0, part["choices"] - 1) if part["choices"] else (part["low"], part["high"]) for part in parts]
    low, high = np.array(bounds, np.float64).T
    return spaces.Box(low, high, dtype=np.float64)


def tiled(space: spaces.Box, slots: int) -> spaces.Box:
    """The vectors of all slots, end to end."""
    return spaces.Box(np.tile(space.low, slots), np.tile(space.high, slots), dtype=space.low.dtype.type)
