"""Reads the files that a user names, since a server never opens a client's path, and writes results."""

import os
import shutil
import tempfile
from pathlib import Path

from hamelin.errors import RequestError

MAX_BYTES = 128 << 20

_inputs: set[Path] = set()
"""The maps and checkpoints that this process has read, resolved. No output replaces one."""


def read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise RequestError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    _inputs.add(path.resolve())
    return path.read_bytes()


def write(path: str | os.PathLike[str], data: bytes, *, may_be_input: bool = False) -> None:
    """Replaces the file once all the data is on the disk. It follows links and keeps permissions."""
    path = Path(path).expanduser()
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        path.write_bytes(data)  # A pipe takes the data. A folder or a read-only file raises.
        return
    target = path.resolve()
    if target in _inputs and not may_be_input:
        raise RequestError(f"cannot write {path}: it is also an input")
    try:
        with tempfile.TemporaryDirectory(prefix=".tmp-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
