"""The steps of a packed batch, whose arrays of [envs, slots] are made only when they are read."""

import math
import mmap
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from hamelin.step import Array, Results, Step

_PADDED = ("reward", "slot_done", "active", "final_obs")
# From this many bytes an env, a page fault for each env costs less than clearing all the slots.
_WORTH_FRESH_PAGES = 32 << 10


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    row_bytes = math.prod(shape[1:]) * dtype.itemsize
    if row_bytes < _WORTH_FRESH_PAGES:
        return np.zeros(shape, dtype)
    return np.ndarray(shape, dtype, mmap.mmap(-1, shape[0] * row_bytes, access=mmap.ACCESS_COPY))


class SparseRole:
    """One role's results as the server sends them: each env's slots in use, end to end."""

    def __init__(self, step: Step, role: str, first: Array, slots: int) -> None:
        self._first, self._shape = first, (len(first) - 1, slots)
        self._reward, self._slot_done = step.reward[role], step.slot_done[role]
        self._rows = step.env[role].copy(), step.slot[role].copy()  # the user may change the step's

    @cached_property
    def _places(self) -> Array:
        """Where each result lies in a flattened [envs, slots]."""
        envs, slots = self._shape
        shifts = np.arange(0, envs * slots, slots) - self._first[:-1]
        places: Array = np.arange(self._first[-1]) + shifts.repeat(self._first[1:] - self._first[:-1])
        return places

    def results(self) -> Results:
        chosen = ((self._reward != 0) | self._slot_done).nonzero()[0]
        env, slot = np.divmod(self._places[chosen], self._shape[1])
        return Results(env, slot, self._reward[chosen], self._slot_done[chosen])

    def padded(self, results: Array) -> Array:
        by_slot = _zeros(self._shape, results.dtype)
        by_slot.ravel()[self._places] = results
        return by_slot

    def padded_obs(self, obs: Array) -> Array:
        by_slot = _zeros((len(obs), self._shape[1], obs.shape[2]), obs.dtype)
        by_slot[:, : obs.shape[1]] = obs
        return by_slot

    def active(self) -> Array:
        by_slot = _zeros(self._shape, np.dtype(bool))
        by_slot[self._rows] = True
        return by_slot


class SparseStep(Step):
    """A Step that lacks the attributes in _PADDED until they are asked for."""

    __slots__ = ("_received", "_sparse")
    _received: dict[str, dict[str, Array]]
    _sparse: dict[str, SparseRole]

    def defer(self, first_results: Mapping[str, Array], slots: Mapping[str, int]) -> None:
        self._sparse = {
            role: SparseRole(self, role, first, slots[role]) for role, first in first_results.items()
        }
        self._received = {name: getattr(self, name) for name in _PADDED}
        del self.reward, self.slot_done, self.active, self.final_obs
        if refused := self.info.get("refused"):
            refused.update({role: sparse.padded(refused[role]) for role, sparse in self._sparse.items()})

    def __getattr__(self, name: str) -> dict[str, Array]:
        if name not in _PADDED:
            raise AttributeError(f"'Step' object has no attribute {name!r}")
        arrays = self._received[name]
        for role, sparse in self._sparse.items():
            if name == "active":
                arrays = arrays | {role: sparse.active()}
            elif arrays:
                pad = sparse.padded_obs if name == "final_obs" else sparse.padded
                arrays = arrays | {role: pad(arrays[role])}
        in_order = {role: arrays[role] for role in self.obs if role in arrays}
        setattr(self, name, in_order)
        return in_order

    def results(self, role: str) -> Results:
        sparse: SparseRole | None = getattr(self, "_sparse", {}).get(role)
        return sparse.results() if sparse else Step.results(self, role)
