"""Policy specs: a policy's name, a checkpoint's path, or one of those for each role."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from hamelin import _files, _params
from hamelin.errors import RequestError

PolicySpec = str | os.PathLike[str] | Mapping[str, str | os.PathLike[str]]


def as_text(spec: PolicySpec) -> str:
    """A policy spec as the server takes it."""
    if isinstance(spec, Mapping):
        return ",".join(f"{role}={as_text(policy)}" for role, policy in spec.items())
    if not isinstance(spec, str | os.PathLike):
        raise RequestError(f"{spec!r:.80} is no policy spec; allowed: a name, a path, or one for each role")
    return os.fspath(spec)


def by_role(spec: Any, roles: Sequence[str]) -> dict[str, Any]:
    """What a spec gives each role. It is empty for a spec that names one policy."""
    if isinstance(spec, Mapping):
        return dict(spec)
    if not isinstance(spec, str) or _is_file(_policy_name(spec)):
        return {}
    found = list(re.finditer(rf"(?:^|,)\s*({'|'.join(map(re.escape, roles))})\s*=", spec))
    if not found or found[0].start() > 0:
        return {}
    policies = {}
    while found:
        assignment, *later = found
        role = assignment[1]
        if role in policies:
            raise RequestError(f"{spec!r} names the role {role} twice")
        # A path may itself look like assignments, so the longest text that names a file is taken whole.
        ends = [*(other.start() for other in later), len(spec)]
        texts = [spec[assignment.end() : end] for end in ends]
        longest = max((i for i, text in enumerate(texts) if _is_file(_policy_name(text))), default=0)
        policies[role] = texts[longest]
        found = later[longest:]
    return policies


def _policy_name(text: str) -> str:
    return text.strip().removesuffix(":likeliest")


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))


def checkpoints(game: Mapping[str, Any] | None, spec: str) -> dict[str, bytes]:
    """The contents of each file that a policy spec names."""
    if isinstance(spec, LoadedSpec):
        return spec.files
    return {name: _files.read(path) for name, path in _checkpoint_paths(game, spec).items()}


def checkpoint_stamps(game: Mapping[str, Any] | None, spec: str) -> list[tuple[int, int, int]]:
    """Something that changes when a file that the spec names is written or replaced."""
    found = map(os.stat, _checkpoint_paths(game, spec).values())
    return [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in found]


def _checkpoint_paths(game: Mapping[str, Any] | None, spec: str) -> dict[str, Path]:
    if not game or spec in game["policies"]:
        return {}
    # A path may itself look like assignments, so every run of them is tried.
    found = list(re.finditer(r"(?:^|,)\s*\w+\s*=", spec))
    starts = [0, *(assignment.end() for assignment in found)]
    ends = [*(assignment.start() for assignment in found), len(spec)]
    parts = [spec[start:end] for start in starts for end in ends if start < end]
    names = set(map(_policy_name, parts)) - set(game["policies"])
    return {name: Path(os.path.expanduser(name)) for name in sorted(names) if _is_file(name)}


class LoadedSpec(str):
    """A policy spec that carries its checkpoints, for a machine that lacks their files."""

    files: dict[str, bytes]

    @classmethod
    def read(cls, game: Mapping[str, Any] | None, spec: PolicySpec) -> "LoadedSpec":
        text = as_text(spec)
        result = cls(text)
        result.files = checkpoints(game, text)
        return result


def loaded(
    game: Mapping[str, Any] | None, others: PolicySpec | Sequence[PolicySpec]
) -> LoadedSpec | list[LoadedSpec]:
    """Reads the checkpoints of a policy spec, or of each in a pool."""
    pool = _params.listed("others", others)
    if pool is None:
        return LoadedSpec.read(game, cast(PolicySpec, others))
    return [LoadedSpec.read(game, spec) for spec in pool]
