"""Turns the server's bytes into a Step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hamelin._connection import Reply
from hamelin._role import Role
from hamelin._shared import SharedMemory
from hamelin._socket import REUSED_BYTES
from hamelin._sparse import SparseStep
from hamelin.step import Array, Step

# The arrays of a frame.
_FIELDS = (
    "obs",
    "reward",
    "active",
    "slot_done",
    "action_mask",
    "terminated",
    "truncated",
    "env",
    "slot",
    "refused",
    "first_result",
    "info",
    "ticks",
)
_INFO = ("seed", "length", "score")
# Anything else is copied: it is cheaper, and a kept reward must not hold a whole frame.
_WORTH_LENDING = ("obs", "action_mask")
_LEAST_LOAN_BYTES = 32 << 10

# An array in a frame: its index in _FIELDS, its role or info key, a view, and its offset if it is lent.
_Source = tuple[int, str, Array, int | None]
# A Step whose arrays are yet to be filled, the views to fill them from, and any role's first_result.
Draft = tuple[Step, list[tuple[Array, Array]], dict[str, Array]]


def arrays(reply: Reply, name: str | None = None) -> dict[str, Array]:
    """The arrays that a reply lists, or those with one name, by role, for the user to keep."""
    found, data = {}, reply["data"]
    for a in reply.get("arrays", ()):
        if name not in (None, a["name"]):
            continue
        view: Array = np.ndarray(a["shape"], a["dtype"], data, a["offset"])
        found[a["role"]] = view if view.nbytes >= max(REUSED_BYTES, len(data) // 2) else view.copy()
    return found


class _OpenMasks(dict[str, Array]):
    """Masks by role. That of a role with no void choices is made only if it is asked for."""

    __slots__ = ("shapes",)
    shapes: Mapping[str, tuple[int, ...]]

    def __missing__(self, role: str) -> Array:
        return self.setdefault(role, np.ones(self.shapes[role], bool))


class FrameReader:
    def __init__(self, roles: Sequence[Role], shared: SharedMemory | None) -> None:
        self._roles, self._shared = roles, shared
        self._slots = {role.name: role.slots for role in roles}
        self._layout: Sequence[Mapping[str, Any]] = ()
        self._sources: dict[int, list[_Source]] = {}
        self._mask_shapes: dict[str, tuple[int, ...]] = {}
        self.rows: dict[str, tuple[int, ...]] = {}
        """The leading dimensions of each role's observations, and so of its actions."""

    def set_layout(self, layout: Sequence[Mapping[str, Any]]) -> None:
        self._layout, self._sources = layout, {}
        self.rows = {a["role"]: tuple(a["shape"][:-1]) for a in layout if a["name"] == "obs"}
        self._mask_shapes = {r.name: (*self.rows[r.name], r.mask_size) for r in self._roles if r.discrete}

    def set_memory(self, shared: SharedMemory | None) -> None:
        self._shared, self._sources = shared, {}

    def _locate(self, memory: Any, start: int, lending: bool) -> list[_Source]:
        sources = []
        for a in self._layout:
            view: Array = np.ndarray(a["shape"], a["dtype"], memory, start + a["offset"])
            lent = lending and a["name"] in _WORTH_LENDING and view.nbytes >= _LEAST_LOAN_BYTES
            field, key = ("info", a["name"]) if a["name"] in _INFO else (a["name"], a["role"])
            sources.append((_FIELDS.index(field), key, view, start + a["offset"] if lent else None))
        return sources

    def _draft(self, sources: list[_Source], frame: int) -> Draft:
        shared, masks, copies = self._shared, _OpenMasks(), []
        masks.shapes = self._mask_shapes
        # A dict for each of _FIELDS. A literal is quicker than a loop, and this runs on every step.
        found: tuple[dict[str, Any], ...] = ({}, {}, {}, {}, masks, {}, {}, {}, {}, {}, {}, {}, {})
        for field, role, view, offset in sources:
            if offset:
                found[field][role] = shared.lend(frame, offset, view) if shared else view
            else:
                found[field][role] = array = np.empty(view.shape, view.dtype)
                copies.append((array, view))
        obs, reward, active, slot_done, _, terminated, truncated = found[:7]
        env, slot, refused, first, info, ticks = found[7:]
        if refused:
            info["refused"] = refused
        ends = terminated[""], truncated[""]
        kind = SparseStep if first else Step
        step = kind(obs, reward, active, slot_done, masks, *ends, [], {}, info, env, slot, ticks.get(""))
        return step, copies, first

    def draft(self, frame: int) -> Draft | None:
        """Makes a Step while the server is still writing that frame, if its layout is known."""
        sources = self._sources.get(frame)
        return self._draft(sources, frame) if sources else None

    def read(self, reply: Reply, frame: int, draft: Draft | None) -> Step:
        """Reads the given frame of shared memory or, without any, the reply's data."""
        if self._shared is None:
            data = reply["data"]
            draft = self._draft(self._locate(data, 0, lending=len(data) >= REUSED_BYTES), frame)
        elif draft is None or "layout" in reply:
            shared = self._shared
            self._sources[frame] = self._locate(shared.memory, shared.offsets[frame], shared.lends(frame))
            draft = self._draft(self._sources[frame], frame)
        step, copies, first_results = draft
        for array, view in copies:
            array[...] = view
        if "episodes" in reply:
            step.episodes, step.final_obs = reply["episodes"], arrays(reply, "final_obs")
            if masks := arrays(reply, "final_action_mask"):
                step.info["final_action_mask"] = masks
            if reasons := {e["env"]: e["reason"] for e in step.episodes if e["reason"]}:
                step.info["reason"] = reasons
        if first_results and isinstance(step, SparseStep):
            step.defer(first_results, self._slots)
        return step
