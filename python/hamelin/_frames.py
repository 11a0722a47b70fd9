"""Turns the server's bytes into a Step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hamelin._connection import Reply
from hamelin._role import Role
from hamelin._shared import SharedMemory
from hamelin.step import Array, Step

# Only these are lent. A kept reward must not hold a whole frame.
_LARGE = ("obs", "action_mask")


def arrays(reply: Reply) -> dict[str, Array]:
    """Copies of the arrays that a reply lists, by role."""
    return {
        a["role"]: np.ndarray(a["shape"], a["dtype"], reply["data"], a["offset"]).copy()
        for a in reply.get("arrays", ())
    }


class _OpenMasks(dict[str, Array]):
    """Masks by role. That of a role with no void choices is made only if it is asked for."""

    __slots__ = ("shapes",)
    shapes: Mapping[str, tuple[int, ...]]

    def __missing__(self, role: str) -> Array:
        return self.setdefault(role, np.ones(self.shapes[role], bool))


class FrameReader:
    def __init__(self, roles: Sequence[Role], shared: SharedMemory | None) -> None:
        self._roles, self._shared = roles, shared
        self._layout: list[tuple[str, str, tuple[int, ...], np.dtype[Any], int]] = []
        self._mask_shapes: dict[str, tuple[int, ...]] = {}
        self.rows: dict[str, tuple[int, ...]] = {}
        """The leading dimensions of each role's observations, and so of its actions."""

    def learn(self, layout: Sequence[Mapping[str, Any]]) -> None:
        self._layout = [
            (a["name"], a["role"], tuple(a["shape"]), np.dtype(a["dtype"]), a["offset"]) for a in layout
        ]
        self.rows = {role: shape[:-1] for name, role, shape, _, _ in self._layout if name == "obs"}
        self._mask_shapes = {r.name: (*self.rows[r.name], r.mask_size) for r in self._roles if r.discrete}

    def read(self, reply: Reply, frame: int | None) -> Step:
        masks = _OpenMasks()
        masks.shapes = self._mask_shapes
        found: dict[str, dict[str, Array]] = {
            "obs": {}, "reward": {}, "active": {}, "slot_done": {}, "action_mask": masks,
            "terminated": {}, "truncated": {}, "refused": {}, "env": {}, "slot": {},
        }  # fmt: skip
        if frame is None or self._shared is None:
            data = reply["data"]
            for name, role, shape, dtype, offset in self._layout:
                found[name][role] = np.ndarray(shape, dtype, data, offset).copy()
        else:
            shared = self._shared
            for name, role, shape, dtype, offset in self._layout:
                array: Array = np.ndarray(shape, dtype, shared.memory, shared.offsets[frame] + offset)
                found[name][role] = shared.lend(frame, array) if name in _LARGE else array.copy()
        episodes = reply.get("episodes", [])
        info: dict[str, Any] = {"refused": found["refused"]} if found["refused"] else {}
        if episodes and (reasons := {e["env"]: e["reason"] for e in episodes if e["reason"]}):
            info["reason"] = reasons
        return Step(
            found["obs"],
            found["reward"],
            found["active"],
            found["slot_done"],
            masks,
            found["terminated"][""],
            found["truncated"][""],
            episodes,
            arrays(reply) if episodes else {},
            info,
            found["env"],
            found["slot"],
        )
