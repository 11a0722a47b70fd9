"""Seeds as users give them, and as the server takes them."""

import hashlib
import numbers
from collections.abc import Iterable

from hamelin.errors import RequestError

Seeds = int | Iterable[int | None] | None


def checked(seed: object) -> int:
    if not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise RequestError(f"seed is {seed!r}; allowed: a non-negative integer")
    return int(seed)


def for_wire(seed: object) -> int | None:
    """The server takes 64 bits. A longer seed is hashed to below 2^52, where those of evaluation begin."""
    if seed is None:
        return None
    number = checked(seed)
    if number < 1 << 64:
        return number
    return int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:8]) >> 12
