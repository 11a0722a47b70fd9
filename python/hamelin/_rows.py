"""Which of Stable-Baselines3's rows plays which agent. Slots are numbered through all the games."""

from collections import deque
from typing import NamedTuple

import numpy as np

from hamelin._adapters import AdapterBatch
from hamelin.step import Array, Step


class Endings(NamedTuple):
    """The agents whose episodes ended on a step."""

    rows: Array
    slots: Array
    lengths: Array
    left: Array
    """True if the agent left the game, and False if it was there when the game ended."""


class SlotRows:
    """For a fixed roster: each slot has its row for the whole game, so a dead agent's rewards still count.

    A team that is smaller than the slots leaves rows empty, and those are not done. `evaluate_policy` wants
    episodes from every row, so a game's next team starts at the row after its last one.
    """

    def __init__(self, batch: AdapterBatch, role: str) -> None:
        self._role, self._slots = role, batch.slots[role]
        self._shape = batch.num_envs, self._slots
        self._count = batch.num_envs * self._slots
        self._steps = 0
        self._began = np.zeros(batch.num_envs, np.int64)
        self._in_team = batch.active[role].copy()
        self._row_of_slot = np.arange(self._count).reshape(self._shape)
        self._slot_of_row: Array | None = None  # while they are the same

    def to_batch(self, actions: Array) -> Array:
        if self._slot_of_row is None:
            return actions.reshape(*self._shape, *actions.shape[1:])
        by_slot: Array = actions[self._row_of_slot]
        return by_slot

    def results(self, by_slot: Array) -> Array:
        """By row. Call it before `advance`."""
        return self._by_row(by_slot.ravel())

    def _by_row(self, by_slot: Array) -> Array:
        return by_slot if self._slot_of_row is None else by_slot[self._slot_of_row]

    def advance(self, step: Step) -> Endings | None:
        self._steps += 1
        # After a restore, an agent that is dead or holding shows only by its rewards.
        self._in_team |= step.reward[self._role] != 0
        endings = self._end_teams(step.terminated | step.truncated) if step.episodes else None
        self._in_team |= step.active[self._role]
        return endings

    def _end_teams(self, ended: Array) -> Endings:
        slots = np.flatnonzero(self._in_team & ended[:, None])
        lengths = self._steps - self._began[slots // self._slots]
        endings = Endings(self._row_of_slot.ravel()[slots], slots, lengths, np.zeros(len(slots), bool))
        for game in np.flatnonzero(ended & ~self._in_team.all(axis=1)):
            self._row_of_slot[game] = np.roll(self._row_of_slot[game], -self._in_team[game].sum())
        if not self._in_team[ended].all():
            self._slot_of_row = self._row_of_slot.argsort(axis=None)
        self._began[ended], self._in_team[ended] = self._steps, False
        return endings

    def from_batch(self, vectors: Array, blank: Array | None = None) -> Array:
        return self._by_row(vectors.reshape(self._count, -1))


class AgentRows:
    """For an open roster, in a packed batch: a newcomer takes the row that has been free the longest.

    `evaluate_policy` wants equally many episodes from every row, and any remainder from the last rows.
    So all rows are used in turn, starting from the last, and only a row that holds an agent is ever done.
    """

    def __init__(self, batch: AdapterBatch, role: str) -> None:
        self._role, self._slots = role, batch.slots[role]
        self._count = batch.num_envs * self._slots
        self._steps = 0
        self._began = np.zeros(self._count, np.int64)
        self._free = deque(reversed(range(self._count)))
        self._row_of_slot = np.full(self._count, -1)
        self._assign(batch.packed_rows[role])

    def _assign(self, packed_rows: tuple[Array, Array]) -> None:
        self._games, slots = packed_rows
        self._held = self._games * self._slots + slots
        self._rows = self._row_of_slot[self._held]
        newcomers = (self._rows < 0).nonzero()[0]
        if len(newcomers):
            rows = np.array([self._free.popleft() for _ in range(len(newcomers))])
            self._rows[newcomers] = self._row_of_slot[self._held[newcomers]] = rows
            self._began[rows] = self._steps

    def to_batch(self, actions: Array) -> Array:
        packed: Array = actions[self._rows]
        return packed

    def results(self, by_slot: Array) -> Array:
        """What the agents that acted got, by row. Call it before `advance`."""
        by_row = np.zeros(self._count, by_slot.dtype)
        by_row[self._rows] = by_slot.ravel()[self._held]
        return by_row

    def advance(self, step: Step) -> Endings | None:
        """Frees the rows of the agents that have gone, and gives rows to the newcomers."""
        self._steps += 1
        over = left = step.slot_done[self._role].ravel()[self._held]
        if step.episodes:
            over = left | (step.terminated | step.truncated)[self._games]
        endings = None
        if over.any():
            rows, slots = self._rows[over], self._held[over]
            endings = Endings(rows, slots, self._steps - self._began[rows], left[over])
            self._row_of_slot[slots] = -1
            self._free.extend(rows.tolist())
        self._assign((step.env[self._role], step.slot[self._role]))
        return endings

    def from_batch(self, vectors: Array, blank: Array | None = None) -> Array:
        """Puts each packed vector in its agent's row. The other rows are blank, by default zeros."""
        by_row = np.zeros((self._count, vectors.shape[-1]), vectors.dtype)
        if blank is not None:
            by_row[...] = blank
        by_row[self._rows] = vectors
        return by_row
