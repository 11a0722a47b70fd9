"""Turns a map's path or text into what the server takes: a name, and the contents of its files."""

import glob
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hamelin import _files
from hamelin.errors import RequestError


def read(param: Mapping[str, Any], value: str | bytes | os.PathLike[str]) -> dict[str, Any]:
    if isinstance(value, str) and len(value.splitlines()) > 1:
        value = value.encode()
    if isinstance(value, bytes):
        return {"name": _text_name(value), "files": {"text": value}}
    paths = _map_paths(param, value)
    if sum(path.stat().st_size for path in paths.values()) > _files.MAX_BYTES:
        raise RequestError(f"{value} is larger than the limit of {_files.MAX_BYTES >> 20} MB")
    return {"name": str(value), "files": {name: _files.read(path) for name, path in paths.items()}}


def text_of(value: object) -> bytes | None:
    """The text that `read` was given, if that is where the value came from."""
    if not isinstance(value, dict):
        return None
    text = value.get("files", {}).get("text")
    return text if text is not None and value.get("name") == _text_name(text) else None


def _text_name(text: bytes) -> str:
    return f"text-{zlib.crc32(text):08x}"


def _map_paths(param: Mapping[str, Any], value: str | os.PathLike[str]) -> dict[str, Path]:
    """Finds a map's files by the rules of catalog/maps.go."""
    target = Path(os.path.abspath(os.path.expanduser(value)))
    if patterns := param.get("files"):
        paths = _folder_paths(target, patterns)
        fault = f"no map; a map's folder holds {', '.join(p for p in patterns if '/' not in p)}"
    else:
        paths = {target.name: target} if os.path.isfile(target) else {}
        fault = "no file"
    if not paths:
        raise RequestError(
            f"parameter {param['name']}: {str(value)!r} is {fault}; allowed: {param['allowed']}"
        )
    return paths


def _folder_paths(target: Path, patterns: list[str]) -> dict[str, Path]:
    """A file stands for its folder, less the other files that match its pattern."""
    if not os.path.exists(target):
        return {}
    root = target if target.is_dir() else target.parent
    nested = [pattern for pattern in patterns if "/" in pattern]
    if parent := _enclosing_folder(root, nested):
        root, patterns = parent, nested
    paths: list[Path] = []
    for pattern in patterns:
        found = _glob_any_case(root, pattern)
        named = [path for path in found if path.samefile(target)]
        paths += named[:1] or found
    if not target.is_dir() and not any(path.samefile(target) for path in paths):
        return {}
    return {path.relative_to(root).as_posix(): path for path in paths}


def _enclosing_folder(folder: Path, nested: list[str]) -> Path | None:
    """The parent of a folder that a pattern names, such as map/, unless it holds such folders itself."""
    if any(_glob_any_case(folder, pattern) for pattern in nested):
        return None
    names = {pattern.split("/")[0] for pattern in nested}
    for path in (folder, folder.resolve()):
        if path.name.lower() in names:
            return path.parent
    return None


def _glob_any_case(root: Path, pattern: str) -> list[Path]:
    any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", pattern)
    return [root / name for name in glob.glob(any_case, root_dir=root) if os.path.isfile(root / name)]
