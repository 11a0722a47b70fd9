"""Settles, for each policy given to `evaluate`, its name, its roles and its team-mates."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hamelin import _params, _specs
from hamelin._specs import LoadedSpec, PolicySpec
from hamelin.errors import RequestError
from hamelin.players import ByRole, Player, Policy
from hamelin.runs import Runs


@dataclass(frozen=True)
class Entrant:
    """A Python policy or a spec, with the way in which it plays."""

    policy: Policy | LoadedSpec
    roles: list[str] | None
    others: LoadedSpec
    packed: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    uses_slots: bool = True
    flat_actions: bool = False

    def describe(self, name: str) -> dict[str, Any]:
        """The policy as the server's report takes it."""
        spec = str(self.policy) if isinstance(self.policy, LoadedSpec) else ""
        others = str(self.others) if self.roles else ""
        return {"name": name, "spec": spec, "roles": self.roles, "others": others}


@dataclass
class Settings:
    """Applies a tournament's settings to its policies, and notes those that take effect."""

    game: Mapping[str, Any]
    all_roles: Sequence[str]
    open_roles: Sequence[str]
    """Those whose agents come and go."""
    roles: Sequence[str] | str | None
    others: PolicySpec | None
    packed: bool
    used: set[str]
    """The names of those settings, shared among the tasks."""

    def enter(self, policies: Any, task: str) -> list[tuple[dict[str, Any], Entrant]]:
        """An entrant for each policy or training run, after its description for the server."""
        entries = []
        for name, method in _named(policies).items():
            runs = Runs(method) if isinstance(method, list | tuple) else method
            for run, policy in _runs_on(task, name, runs).items():
                entrant = self._entrant(policy)
                described = entrant.describe(name) | {"run": run, "transfer": bool(run and runs.transfer)}
                entries.append((described, entrant))
        return entries

    def refuse_unused(self) -> None:
        """Raises if a setting took effect on no entrant."""
        for name, default in {"roles": None, "others": "greedy", "packed": False}.items():
            value = getattr(self, name)
            if value not in (None, default) and name not in self.used:
                raise RequestError(f"{name}={value!r} has no effect on any of these policies")

    def _entrant(self, policy: Any) -> Entrant:
        if callable(policy):
            policy = Player(policy, packed=self._use("packed"))
        by_role = {} if isinstance(policy, Player) else _specs.by_role(policy, self.all_roles)
        if functions := {role: own for role, own in by_role.items() if callable(own)}:
            mates = {role: spec for role, spec in by_role.items() if role not in functions}
            if mates and self.others:
                mates |= {role: self._other(role) for role in self.all_roles if role not in by_role}
            policy = Player(
                ByRole(functions), roles=list(functions), others=mates, packed=self._use("packed")
            )
        if isinstance(policy, Player):
            roles = _listed(self._use("roles") if policy.roles is None else policy.roles)
            own = _params.for_wire(self.game, {"view": policy.view, "hold": policy.hold})
            overrides = {name: value for name, value in own.items() if value is not None}
            uses_slots = not set(roles or self.all_roles).isdisjoint(self.open_roles)
            others = self._mates(roles, policy.others)
            return Entrant(
                policy.policy, roles, others, policy.packed, overrides, uses_slots, policy.flat_actions
            )
        roles = list(by_role) or _listed(self._use("roles"))
        if by_role and not self.others:
            roles = None  # the spec itself leaves the rest to greedy
        return Entrant(LoadedSpec.read(self.game, policy), roles, self._mates(roles, None))

    def _use(self, setting: str) -> Any:
        self.used.add(setting)
        return getattr(self, setting)

    def _mates(self, roles: Sequence[str] | None, own: PolicySpec | None) -> LoadedSpec:
        if roles and not set(roles).issuperset(self.all_roles):
            rest = [role for role in self.all_roles if role not in roles]
            return LoadedSpec.read(self.game, own or self._others_in(rest))
        if own not in (None, {}, "greedy"):
            raise RequestError(f"a Player's others={own!r} has no effect, since it plays every role")
        return LoadedSpec.read(self.game, "greedy")

    def _others_in(self, roles: Sequence[str]) -> PolicySpec:
        """The part of `others` that plays these roles."""
        others = self.others
        if by_role := _specs.by_role(others, self.all_roles):
            if unknown := [role for role in by_role if role not in self.all_roles]:
                allowed = ", ".join(self.all_roles)
                raise RequestError(f"others has the unknown role {unknown[0]!r}; allowed: {allowed}")
            others = {role: spec for role, spec in by_role.items() if role in roles}
        if not others:
            return "greedy"
        self.used.add("others")
        return others

    def _other(self, role: str) -> Any:
        others = self._others_in([role])
        return others[role] if isinstance(others, Mapping) else others


def _runs_on(task: str, name: str, method: Any) -> Mapping[str, Any]:
    """A method's policies by their runs' names. A fixed policy's is empty."""
    if not isinstance(method, Runs):
        return {"": method}
    if not task:
        raise RequestError(f"{name!r} has training runs, which need a task with no overridden parameter")
    try:
        return method.on(task)
    except RequestError as error:
        raise RequestError(f"{name}: {error}") from None


def _listed(roles: Sequence[str] | str | None) -> list[str] | None:
    if roles is None:
        return None
    if not roles:
        raise RequestError("roles is empty; allowed: one role or more, or None for all")
    return [roles] if isinstance(roles, str) else list(roles)


def _named(policies: Any) -> dict[str, Any]:
    if isinstance(policies, Mapping):
        return {str(name): entrant for name, entrant in policies.items()}
    entrants = policies if isinstance(policies, list | tuple) else [policies]
    named = {_name_of(entrant): entrant for entrant in entrants}
    if len(named) < len(entrants):
        raise RequestError("two policies have the same name; pass a dict that names each")
    return named


def _name_of(entrant: Any) -> str:
    if isinstance(entrant, Player):
        return _name_of(entrant.policy)
    if isinstance(entrant, Runs):
        return str(entrant.source) if isinstance(entrant.source, str | os.PathLike) else "runs"
    if isinstance(entrant, Mapping):
        return ",".join(f"{role}={_name_of(policy)}" for role, policy in entrant.items())
    return getattr(entrant, "__name__", type(entrant).__name__) if callable(entrant) else str(entrant)
