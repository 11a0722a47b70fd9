"""Memory shared with a server on this machine."""

import ctypes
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
_MAP_FIXED = 0x10  # on Linux, macOS and the BSDs

_Loans = list[list[weakref.ref[Array]]]


class SharedMemory:
    """A place for actions, and a few frames that the server writes results into.

    Large arrays are lent to the user straight from a frame, which is not used again while any of them
    or any view of them is alive. So they behave as fresh arrays do, without the copy. The last frame is
    never lent: it serves, with a copy, when the user holds all the others.
    """

    def __init__(self, descriptor: int, offer: dict[str, Any]) -> None:
        self.memory = mmap.mmap(descriptor, 0)
        descriptor = os.dup(descriptor)  # for mapping lent frames again before a fork
        weakref.finalize(self.memory, os.close, descriptor)
        self.offsets: list[int] = offer["frames"]
        count = (self.offsets[0] - offer["actions"]) // 8
        self.actions: Array = np.ndarray(count, np.float64, self.memory, offer["actions"])
        self._loans: _Loans = [[] for _ in self.offsets[:-1]]
        self._retired: set[int] = set()
        _mappings[self.memory] = descriptor, self.offsets, self._loans, self._retired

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


def _retire_lent_frames(
    memory: mmap.mmap, descriptor: int, offsets: list[int], loans: _Loans, retired: set[int]
) -> None:
    """Makes the lent frames copy-on-write where they lie, and keeps the server from using them again."""
    for frame, arrays in enumerate(loans):
        if frame in retired or all(array() is None for array in arrays):
            continue
        retired.add(frame)
        start, size = offsets[frame], offsets[frame + 1] - offsets[frame]
        address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(memory, start)))
        remap = ctypes.CDLL(None, use_errno=True).mmap
        remap.restype = ctypes.c_void_p
        access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
        mapped = remap(address, ctypes.c_size_t(size), access, flags, descriptor, ctypes.c_int64(start))
        if mapped != address.value:
            raise OSError(ctypes.get_errno(), "cannot make Hamelin's arrays private before a fork")


def share(connection: Connection) -> SharedMemory | None:
    """Agrees on shared memory if that can be done; the socket serves otherwise."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    try:
        offer = connection.call("share", nonce=nonce)
    except RequestError:
        return None
    shared = None
    try:
        with open(offer["path"], "r+b", buffering=0) as file:
            # Only the file that the server has just made for us can hold the nonce.
            if file.read(_NONCE_BYTES) == nonce:
                shared = SharedMemory(file.fileno(), offer)
    except OSError:
        pass  # another user's server, or one behind a tunnel
    connection.call("attach", mapped=shared is not None)
    return shared


# By mapping, since lent arrays keep that alive after their batch has been closed.
_mappings: weakref.WeakKeyDictionary[mmap.mmap, tuple[int, list[int], _Loans, set[int]]] = (
    weakref.WeakKeyDictionary()
)


def _before_fork() -> None:
    # The child will hold the lent arrays too. Either side may write to them, and we cannot see when
    # the child lets go.
    for memory, state in list(_mappings.items()):
        _retire_lent_frames(memory, *state)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
