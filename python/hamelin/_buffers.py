"""Memory for large replies."""

import weakref

import numpy as np

from hamelin.step import Array

_KEPT = 3


class Buffers:
    """Lends buffers, and lends one again once no view of it is alive.

    Fresh memory would do, but faulting its pages in takes longer than receiving into them.
    """

    def __init__(self) -> None:
        self._loans: list[tuple[bytearray, weakref.ref[Array]]] = []

    def lend(self, size: int) -> memoryview:
        free = (memory for memory, loan in self._loans if loan() is None and size <= len(memory) <= 2 * size)
        memory = next(free, None) or bytearray(size + size // 8)
        # Made from the memory itself, so that numpy makes it the base of all its views.
        loan: Array = np.ndarray(size, np.uint8, memory)
        others = [pair for pair in self._loans if pair[0] is not memory]
        self._loans = [(memory, weakref.ref(loan)), *others[: _KEPT - 1]]
        return loan.data
