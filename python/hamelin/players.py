"""Policies written in Python, as `hamelin.evaluate` calls them."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hamelin._specs import PolicySpec
from hamelin.envs import Actions, Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Step


@dataclass(slots=True, eq=False, kw_only=True)
class Turn(Step):
    """A Step on which a policy has to act. An env whose episode has ended has no active slot."""

    starts: Array
    """[envs]: True where this is an episode's first turn, so that any memory of the env is stale."""
    seeds: Array
    """[envs]: each episode's seed. Draw random numbers from it, and the results repeat."""
    envs: Envs
    """The batch, for its spaces, `unpack` and `atlas`. Do not step or reset it."""
    _step: Step | None = dataclasses.field(default=None, repr=False)

    @classmethod
    def of(cls, step: Step, starts: Array, seeds: Array, envs: Envs) -> "Turn":
        """A Turn that reads a step's arrays only when asked, since a packed step builds some on demand."""
        turn = cls.__new__(cls)
        turn._step, turn.starts, turn.seeds, turn.envs = step, starts, seeds, envs
        return turn

    def __getattr__(self, name: str) -> Any:
        if name not in Step.__slots__:
            raise AttributeError(f"'Turn' object has no attribute {name!r}")
        return getattr(self._step, name)

    def advise(self, policy: PolicySpec = "greedy") -> dict[str, Array]:
        """What a built-in policy or a checkpoint would do now."""
        return self.envs.advise(policy)


Policy = Callable[[Turn], Actions]


@dataclass(frozen=True)
class Player:
    """A Python policy, with the way in which it plays.

    Args:
        policy: Takes a Turn, and returns what `Envs.step` takes.
        roles: The roles that it plays; by default the tournament's.
        others: The policy spec that plays the rest; by default the tournament's.
        view: A view's name, or one for each role; by default the tournament's.
        hold: Ticks for each decision, in a game that has this parameter; by default the tournament's.
        packed: Give observations and actions a row for each active slot only.
        flat_actions: Give each slot one choice, and one mask, among all combinations of its action's parts.
    """

    policy: Policy
    _: dataclasses.KW_ONLY
    roles: Sequence[str] | str | None = None
    others: PolicySpec | None = None
    view: str | Mapping[str, str] | None = None
    hold: int | None = None
    packed: bool = False
    flat_actions: bool = False

    def __post_init__(self) -> None:
        if not callable(self.policy):
            raise RequestError(f"a Player's policy is {self.policy!r:.80}; allowed: a function of a Turn")


AnyPolicy = PolicySpec | Policy | Player | Mapping[str, str | os.PathLike[str] | Policy]


@dataclass(frozen=True)
class ByRole:
    """One policy made of one for each role, which is called at the start and whenever its role acts."""

    policies: Mapping[str, Policy]

    def __call__(self, turn: Turn) -> Actions:
        actions = {}
        for role, policy in self.policies.items():
            if turn.active[role].any() or turn.starts.any():
                chosen = policy(turn)
                actions[role] = chosen[role] if isinstance(chosen, Mapping) else chosen
        return actions
