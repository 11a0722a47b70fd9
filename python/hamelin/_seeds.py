"""Seeds as users give them, and as the server takes them."""

import hashlib
import numbers
from collections.abc import Iterable

from hamelin.errors import RequestError

Seeds = int | Iterable[int | None] | None


def per_env(seed: Seeds, num_envs: int) -> list[int | None] | None:
    """An integer s means s + i for env i, as in Gymnasium."""
    if seed is None:
        return None
    if isinstance(seed, Iterable) and not isinstance(seed, str):
        return [None if each is None else _folded(checked(each)) for each in seed]
    first = checked(seed)
    return [_folded(first + i) for i in range(num_envs)]


def checked(seed: object) -> int:
    if not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise RequestError(f"seed is {seed!r}; allowed: a non-negative integer")
    return int(seed)


def _folded(seed: int) -> int:
    if seed < 1 << 64:
        return seed
    return int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:8]) >> 12
