"""Reads the maps and checkpoints that a user names, since a server never opens a client's path."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hamelin import _output
from hamelin.errors import RequestError

PolicySpec = str | os.PathLike[str] | Mapping[str, str | os.PathLike[str]]

_MAX_FILE_BYTES = 128 << 20


def with_maps(game: Mapping[str, Any] | None, params: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces each map's path or text by its files. The server judges everything else."""
    sent = dict(params)
    for param in game["params"] if game else ():
        value = sent.get(param["name"])
        if param["kind"] == "map" and isinstance(value, str | bytes | os.PathLike):
            sent[param["name"]] = value if value in param["choices"] else _read_map(param, value)
    return sent


def _read_map(param: Mapping[str, Any], value: str | bytes | os.PathLike[str]) -> dict[str, Any]:
    if isinstance(value, str) and len(value.splitlines()) > 1:
        value = value.encode()
    if isinstance(value, bytes):
        return {"name": "text", "files": {"text": value}}
    path, wanted = Path(value).expanduser(), param.get("files")
    if wanted:
        files = {name: _read(path / name) for name in wanted if os.path.isfile(path / name)}
    else:
        files = {path.name: _read(path)} if os.path.isfile(path) else {}
    if not files:
        missing = f"no folder with any of {', '.join(wanted)}" if wanted else "no file"
        raise RequestError(
            f"parameter {param['name']}: {str(value)!r} is {missing}; allowed: {param['allowed']}"
        )
    return {"name": str(value), "files": files}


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
        loaded = cls(spec_text(spec))
        loaded.files = checkpoints(game, str(loaded))
        return loaded


def _read(path: Path) -> bytes:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise RequestError(f"{path} is larger than the limit of {_MAX_FILE_BYTES >> 20} MB")
    _output.inputs.add(path.resolve())
    return path.read_bytes()
