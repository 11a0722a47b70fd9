"""One role that the caller plays: its spaces, and the shape of its actions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hamelin import spaces
from hamelin._flat import FlatActions
from hamelin._masks import empty_mask
from hamelin.errors import RequestError
from hamelin.step import Array, Step


def checked_actions(role: str, actions: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Checks the type and the shape of actions; the server checks their values."""
    try:
        given = np.asarray(actions)
    except (TypeError, ValueError, RuntimeError) as error:
        raise RequestError(f"actions for role {role} are not an array: {error}") from error
    if given.dtype.kind not in "iufb":
        raise RequestError(f"actions for role {role} have the type {given.dtype}; allowed: numbers")
    if given.shape == shape:
        return given
    if given.shape != (*shape, 1) and (given.size or all(shape)):
        raise RequestError(f"actions for role {role} have the shape {given.shape}; allowed: {shape}")
    return given.reshape(shape)


class Role:
    def __init__(self, info: Mapping[str, Any], flat_actions: bool = False) -> None:
        if flat_actions not in (True, False):
            raise RequestError(f"flat_actions is {flat_actions!r}; allowed: True or False")
        self.name: str = info["name"]
        self.slots: int = info["slots"]
        self._open_roster: bool = info["open_roster"]
        self.fields: list[spaces.Field] = info["observation"]
        self.wire_parts: list[spaces.Field] = info["action"]["parts"]
        self.wire_shape: tuple[int, ...] = spaces.action_space(self.wire_parts).shape or ()
        """That of one slot's action, as the server takes it."""
        self._flat = FlatActions(self.name, self.wire_parts) if flat_actions and self.wire_shape else None
        self.parts = [self._flat.part] if self._flat else self.wire_parts
        self.observation_space = spaces.box(self.fields, info["dtype"])
        self.action_space = spaces.action_space(self.parts)
        self._choices = np.array([part["choices"] for part in self.parts])
        self.discrete = bool(self._choices.all())
        self.mask_size = int(self._choices.sum()) if self.discrete else 0
        self.masked: bool = info["action"]["masked"]
        self.empty_mask = empty_mask(self._choices)
        self.action_shape: tuple[int, ...] = self.action_space.shape or ()

    def for_wire(self, actions: ArrayLike, wire_shape: tuple[int, ...]) -> Array:
        if self._flat:
            return self._flat.to_parts(checked_actions(self.name, actions, wire_shape[:-1]))
        return checked_actions(self.name, actions, wire_shape)

    def from_wire(self, actions: Array) -> Array:
        if self.discrete:
            actions = actions.astype(np.int64)
        return self._flat.from_parts(actions) if self._flat else actions

    def flatten_masks(self, step: Step) -> None:
        for masks in (step.action_mask, step.info.get("final_action_mask")):
            if masks and self._flat and self.masked:
                masks[self.name] = self._flattened(self._flat, masks[self.name])

    def _flattened(self, flat: FlatActions, by_part: Array) -> Array:
        has_spare_slots = self._open_roster and by_part.ndim == 3
        return flat.sparse_mask(by_part) if has_spare_slots else flat.mask(by_part)

    def sample(self, random: np.random.Generator, wire_shape: tuple[int, ...]) -> Array:
        shape = wire_shape[:-1] if self._flat else wire_shape
        if self.discrete:
            return random.integers(self._choices if self.action_shape else self._choices[0], size=shape)
        actions = random.uniform(self.action_space.low, self.action_space.high, shape)  # type: ignore[attr-defined]
        return np.where(self._choices > 0, np.rint(actions), actions)
