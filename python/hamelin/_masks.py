"""Action masks: an empty slot's, and the form that Gymnasium's `Space.sample` takes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hamelin.step import Array

Split = Callable[[Array], tuple[Array, ...]]


def empty_mask(choices: Iterable[int]) -> Array:
    """The mask of a slot that does not act, in which each part allows choice 0 alone."""
    return np.array([choice == 0 for count in choices for choice in range(count)], bool)


class MaskFormat:
    """An int8 array for a Discrete space, and a tuple of them for a MultiDiscrete one."""

    def __init__(self, slot_choices: Sequence[int], slots: int) -> None:
        choices = list(slot_choices) * slots
        self._runs = [slice(*ends) for ends in pairwise(accumulate(choices, initial=0))]
        self._size, self._slots, self._parts = sum(choices), slots, len(slot_choices)
        self._split: Split | None = itemgetter(*self._runs) if len(choices) > 1 else None

    def unfilled(self) -> tuple[Array, Array | tuple[Array, ...]]:
        """Room for one env's flat mask, and the same memory in this format."""
        flat = np.empty(self._size, np.int8)
        return flat, PartMasks(self._split(flat)) if self._split else flat

    def of_one(self, by_slot: Array, in_use: int) -> Array | tuple[Array, ...]:
        """For an env whose slots from `in_use` on are empty. They share arrays, as there can be many."""
        distinct = min(in_use + 1, self._slots)
        flat = by_slot[:distinct].astype(np.int8).ravel()
        if not self._split:
            return flat
        parts = [flat[run] for run in self._runs[: distinct * self._parts]]
        return PartMasks(parts + parts[-self._parts :] * (self._slots - distinct))

    def of_many(self, masks: Array) -> Array:
        rows = masks.reshape(len(masks), -1).view(np.int8)
        if not self._split:
            return rows
        batched = rows.view(BatchedMasks)
        batched.split = self._split
        return batched


class PartMasks(tuple[Array, ...]):
    """A mask for each part. As an array they lie end to end, so that TorchRL and Minari can stack them."""

    __slots__ = ()
    dtype = np.dtype(np.int8)

    @property
    def shape(self) -> tuple[int]:
        return (sum(map(len, self)),)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.concatenate(self).astype(dtype or self.dtype, copy=False)


class BatchedMasks(np.ndarray[Any, Any]):
    """An int8 array of [envs, choices], in which `masks[env]` is that env's tuple of masks.

    An array of tuples would take longer to build than the step itself, and could not become a tensor.
    """

    split: Split | None = None

    def __array_finalize__(self, source: Any) -> None:
        # Copies keep the tuples. Anything else that is computed from the masks is indexed as usual.
        if isinstance(source, BatchedMasks) and (self.shape, self.dtype) == (source.shape, source.dtype):
            self.split = source.split

    def __getitem__(self, index: Any) -> Any:
        found = np.asarray(self)[index]
        one_env = isinstance(index, int | np.integer)
        return PartMasks(self.split(found)) if self.split and one_env else found
