"""Reads the maps and checkpoints that a user names, since a server never opens a client's path."""

import glob
import os
import re
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Any, cast

import numpy as np

from hamelin import _output
from hamelin.errors import RequestError

PolicySpec = str | os.PathLike[str] | Mapping[str, str | os.PathLike[str]]

_MAX_FILE_BYTES = 128 << 20
_MAX_LISTED = 10_000


def with_maps(game: Mapping[str, Any] | None, params: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces each map's path or text by its files, and views by role by text. The server does the rest."""
    declared = {param["name"]: param for param in game["params"]} if game else {}
    sent = {}
    for name, value in params.items():
        param, values = declared.get(name, {}), listed(name, value)
        sent[name] = _for_wire(param, value) if values is None else [_for_wire(param, v) for v in values]
    return sent


def listed(name: str, value: object) -> list[Any] | None:
    """The values of a list, tuple, range or array; None for a single value."""
    if isinstance(value, Set):
        raise RequestError(f"{name} is a set, which has no order for a seed to draw from; give a list")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, range) and value[_MAX_LISTED:]:
        raise RequestError(f"{name} is a range of more than {_MAX_LISTED} values")
    return list(value) if isinstance(value, list | tuple | range) else None


def _for_wire(param: Mapping[str, Any], value: Any) -> Any:
    if param.get("name") == "view" and isinstance(value, Mapping):
        return ",".join(f"{role}={name}" for role, name in value.items())
    if param.get("kind") == "map" and isinstance(value, str | bytes | os.PathLike):
        return value if value in param["choices"] else _read_map(param, value)
    return value


def _read_map(param: Mapping[str, Any], value: str | bytes | os.PathLike[str]) -> dict[str, Any]:
    if isinstance(value, str) and len(value.splitlines()) > 1:
        value = value.encode()
    if isinstance(value, bytes):
        return {"name": "text", "files": {"text": value}}
    paths = _map_paths(param, value)
    if sum(path.stat().st_size for path in paths.values()) > _MAX_FILE_BYTES:
        raise RequestError(f"{value} is larger than the limit of {_MAX_FILE_BYTES >> 20} MB")
    return {"name": str(value), "files": {name: _read(path) for name, path in paths.items()}}


def _map_paths(param: Mapping[str, Any], value: str | os.PathLike[str]) -> dict[str, Path]:
    """Finds a map's files by the rules of catalog/maps.go."""
    target, patterns = Path(os.path.abspath(os.path.expanduser(value))), param.get("files")
    if patterns:
        paths = _folder_paths(target, patterns)
        missing = f"no map; a map's folder holds {', '.join(p for p in patterns if '/' not in p)}"
    else:
        paths, missing = {target.name: target} if os.path.isfile(target) else {}, "no file"
    if not paths:
        raise RequestError(
            f"parameter {param['name']}: {str(value)!r} is {missing}; allowed: {param['allowed']}"
        )
    return paths


def _folder_paths(target: Path, patterns: list[str]) -> dict[str, Path]:
    root = target if os.path.isdir(target) else target.parent
    nested = [pattern for pattern in patterns if "/" in pattern]
    names = {pattern.split("/")[0] for pattern in nested}
    named = [folder for folder in (root, Path(os.path.realpath(root))) if folder.name.lower() in names]
    if named and not any(_glob_any_case(root, pattern) for pattern in nested):
        root, patterns = named[0].parent, nested
    paths: list[Path] = []
    for pattern in patterns if os.path.exists(target) else ():
        found = _glob_any_case(root, pattern)
        paths += [path for path in found if path.samefile(target)][:1] or found
    if not os.path.isdir(target) and not any(path.samefile(target) for path in paths):
        return {}
    return {path.relative_to(root).as_posix(): path for path in paths}


def _glob_any_case(root: Path, pattern: str) -> list[Path]:
    any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", pattern)
    return [root / name for name in glob.glob(any_case, root_dir=root) if os.path.isfile(root / name)]


def spec_text(spec: PolicySpec) -> str:
    """A policy spec as the server takes it."""
    if isinstance(spec, Mapping):
        return ",".join(f"{role}={spec_text(policy)}" for role, policy in spec.items())
    if not isinstance(spec, str | os.PathLike):
        raise RequestError(f"{spec!r:.80} is no policy spec; allowed: a name, a path, or one for each role")
    return os.fspath(spec)


def checkpoints(game: Mapping[str, Any] | None, spec: str) -> dict[str, bytes]:
    """The contents of each file that a policy spec names."""
    if isinstance(spec, LoadedSpec):
        return spec.files
    return {name: _read(path) for name, path in _checkpoint_paths(game, spec).items()}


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
    names = {part.strip().removesuffix(":likeliest") for part in parts}
    paths = {name: os.path.expanduser(name) for name in sorted(names - set(game["policies"]))}
    return {name: Path(path) for name, path in paths.items() if os.path.isfile(path)}


class LoadedSpec(str):
    """A policy spec that carries its checkpoints, for a machine that lacks their files."""

    files: dict[str, bytes]

    @classmethod
    def read(cls, game: Mapping[str, Any] | None, spec: PolicySpec) -> "LoadedSpec":
        text = spec_text(spec)
        result = cls(text)
        result.files = checkpoints(game, text)
        return result


def loaded(
    game: Mapping[str, Any] | None, others: PolicySpec | Sequence[PolicySpec]
) -> LoadedSpec | list[LoadedSpec]:
    """Reads the checkpoints of a policy spec, or of each in a pool."""
    pool = listed("others", others)
    if pool is None:
        return LoadedSpec.read(game, cast(PolicySpec, others))
    return [LoadedSpec.read(game, spec) for spec in pool]


def _read(path: Path) -> bytes:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise RequestError(f"{path} is larger than the limit of {_MAX_FILE_BYTES >> 20} MB")
    _output.inputs.add(path.resolve())
    return path.read_bytes()
