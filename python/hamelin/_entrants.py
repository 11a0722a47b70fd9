"""Settles, for each policy given to `evaluate`, its name, its roles and its team-mates."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hamelin._files import LoadedSpec, PolicySpec, with_maps
from hamelin.errors import RequestError
from hamelin.players import ByRole, Player, Policy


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
    _used: set[str] = field(default_factory=set)

    def enter(self, policies: Any) -> dict[str, Entrant]:
        """The entrants by name. It refuses a setting that none of them uses."""
        entrants = {name: self._entrant(policy) for name, policy in _named(policies).items()}
        for name, default in {"roles": None, "others": "greedy", "packed": False}.items():
            value = getattr(self, name)
            if value not in (None, default) and name not in self._used:
                raise RequestError(f"{name}={value!r} has no effect on any of these policies")
        return entrants

    def _entrant(self, policy: Any) -> Entrant:
        if callable(policy):
            policy = Player(policy, packed=self._use("packed"))
        by_role = {} if isinstance(policy, Player) else self._by_role(policy)
        if functions := {role: own for role, own in by_role.items() if callable(own)}:
            mates = {role: spec for role, spec in by_role.items() if role not in functions}
            if mates and self.others:
                mates |= {role: self._other(role) for role in self.all_roles if role not in by_role}
            policy = Player(
                ByRole(functions), roles=list(functions), others=mates, packed=self._use("packed")
            )
        if isinstance(policy, Player):
            roles = _listed(self._use("roles") if policy.roles is None else policy.roles)
            own = with_maps(self.game, {"view": policy.view, "hold": policy.hold})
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
        self._used.add(setting)
        return getattr(self, setting)

    def _mates(self, roles: Sequence[str] | None, own: PolicySpec | None) -> LoadedSpec:
        if roles and not set(roles).issuperset(self.all_roles):
            others = own or self._use("others") or "greedy"
            if not own and (by_role := self._by_role(others)):
                others = {role: spec for role, spec in by_role.items() if role not in roles} or "greedy"
            return LoadedSpec.read(self.game, others)
        if own not in (None, {}, "greedy"):
            raise RequestError(f"a Player's others={own!r} has no effect, since it plays every role")
        return LoadedSpec.read(self.game, "greedy")

    def _other(self, role: str) -> Any:
        others = self._use("others")
        by_role = self._by_role(others)
        return by_role.get(role, "greedy") if by_role else others

    def _by_role(self, spec: Any) -> dict[str, Any]:
        """What a spec gives each role. It is empty for a spec that names one policy."""
        if isinstance(spec, Mapping):
            return dict(spec)
        if not isinstance(spec, str) or os.path.isfile(spec):
            return {}
        start, *parts = re.split(rf"(?:^|,)\s*({'|'.join(map(re.escape, self.all_roles))})\s*=", spec)
        return {} if start else dict(zip(parts[::2], parts[1::2], strict=True))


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
    if isinstance(entrant, Mapping):
        return ",".join(f"{role}={_name_of(policy)}" for role, policy in entrant.items())
    return getattr(entrant, "__name__", type(entrant).__name__) if callable(entrant) else str(entrant)
