"""Memory shared with a server on this machine."""

import mmap
import os
import secrets
import weakref
from typing import Any

import numpy as np

from hamelin._connection import Connection
from hamelin.errors import RequestError
from hamelin.step import Array

_NONCE_BYTES = 64


class SharedMemory:
    """A place for actions, and a few frames that the server writes results into.

    Large arrays are lent to the user straight from a frame, which is not used again while any of them
    or any view of them is alive. So they behave as fresh arrays do, without the copy. The last frame is
    never lent: it serves, with a copy, when the user holds all the others.
    """

    def __init__(self, memory: mmap.mmap, offer: dict[str, Any]) -> None:
        self.memory = memory
        self.offsets: list[int] = offer["frames"]
        count = (self.offsets[0] - offer["actions"]) // 8
        self.actions: Array = np.ndarray(count, np.float64, memory, offer["actions"])
        self._loans: list[list[weakref.ref[Array]]] = [[] for _ in self.offsets[:-1]]
        self._retired: set[int] = set()
        _all.add(self)

    def free_frame(self) -> int:
        for frame, loans in enumerate(self._loans):
            while loans and loans[-1]() is None:
                loans.pop()
            if not loans and frame not in self._retired:
                return frame
        return len(self._loans)

    def lends(self, frame: int) -> bool:
        return frame < len(self._loans)

    def lend(self, frame: int, offset: int, like: Array) -> Array:
        # Made from the memory itself, so that numpy makes it the base of all its views.
        array: Array = np.ndarray(like.shape, like.dtype, self.memory, offset)
        self._loans[frame].append(weakref.ref(array))
        return array

    def retire_lent_frames(self) -> None:
        self._retired.update(i for i, loans in enumerate(self._loans) if any(a() is not None for a in loans))


def share(connection: Connection) -> SharedMemory | None:
    """Agrees on shared memory if that can be done; the socket serves otherwise."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    try:
        offer = connection.call("share", nonce=nonce)
    except RequestError:
        return None
    memory = None
    try:
        with open(offer["path"], "r+b", buffering=0) as file:
            # Only the file that the server has just made for us can hold the nonce.
            if file.read(_NONCE_BYTES) == nonce:
                memory = mmap.mmap(file.fileno(), 0)
    except OSError:
        pass  # another user's server, or one behind a tunnel
    connection.call("attach", mapped=memory is not None)
    return None if memory is None else SharedMemory(memory, offer)


_all: weakref.WeakSet[SharedMemory] = weakref.WeakSet()


def _before_fork() -> None:
    # The child will hold the lent arrays too, and we cannot see when it lets go.
    for shared in list(_all):
        shared.retire_lent_frames()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
