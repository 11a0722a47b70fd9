"""Flat actions: one choice for each combination of an action's parts, in row-major order."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from hamelin._masks import empty_mask
from hamelin.errors import RequestError
from hamelin.spaces import Field
from hamelin.step import Array

MAX_CHOICES = 8192


class FlatActions:
    def __init__(self, role: str, parts: Sequence[Field]) -> None:
        self._role, self._choices = role, [part["choices"] for part in parts]
        self._count = math.prod(self._choices)
        if real := [part["name"] for part in parts if not part["choices"]]:
            raise RequestError(f"flat_actions needs choices, but {real[0]} of role {role} is a real number")
        if self._count > MAX_CHOICES:
            factors = " x ".join(f"{part['choices']} ({part['name']})" for part in parts)
            raise RequestError(
                f"flat_actions would give role {role} {factors} = {self._count:,} choices; "
                f"allowed: up to {MAX_CHOICES:,}"
            )
        name = "+".join(part["name"] for part in parts)
        self.part: Field = {"name": name, "choices": self._count, "low": 0.0, "high": 0.0}
        self._combinations = np.indices(self._choices, np.float64).reshape(len(parts), -1).T.copy()
        self._runs = [slice(*ends) for ends in pairwise(accumulate(self._choices, initial=0))]
        self._empty_part_masks = empty_mask(self._choices)

    def to_parts(self, actions: Array) -> Array:
        wrong = ~((actions >= 0) & (actions < self._count))
        if actions.dtype.kind == "f":
            wrong |= actions != np.floor(actions)
        if wrong.any():
            place = np.argwhere(wrong)[0].tolist()
            raise RequestError(
                f"the action of role {self._role} at {place} is {actions[*place]}; "
                f"allowed: a whole number from 0 to {self._count - 1}"
            )
        return self._combinations.take(actions.astype(np.intp, copy=False), axis=0)

    def from_parts(self, parts: Array) -> Array:
        flat: Array = np.ravel_multi_index(tuple(np.moveaxis(parts, -1, 0)), self._choices)
        return flat

    def sparse_mask(self, part_masks: Array) -> Array:
        """As `mask`, and faster where most slots are empty."""
        empty = self._empty_part_masks
        rows = part_masks.reshape(-1, len(empty))
        in_use = np.zeros(len(rows), bool)
        in_use[np.flatnonzero(rows != empty) // len(empty)] = True
        flat = np.zeros((len(rows), self._count), bool)
        flat[:, 0] = True
        flat[in_use] = self.mask(rows[in_use])
        return flat.reshape(*part_masks.shape[:-1], self._count)

    def mask(self, part_masks: Array) -> Array:
        """A combination is void if any of its choices is."""
        product, *others = (part_masks[..., run] for run in self._runs)
        for part in others:
            # Several times faster than broadcasting, whose inner loops would be short.
            product = product.repeat(part.shape[-1], axis=-1) & np.tile(part, product.shape[-1])
        return product
