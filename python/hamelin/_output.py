"""Writes a file whole or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from hamelin.errors import RequestError

inputs: set[Path] = set()
"""The maps and checkpoints that this process has read, resolved. No output replaces one."""


def write(path: str | os.PathLike[str], data: bytes, *, may_be_input: bool = False) -> None:
    """Replaces the file once all the data is on the disk. It follows links and keeps permissions."""
    path = Path(path).expanduser()
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        path.write_bytes(data)  # A pipe takes the data. A folder or a read-only file raises.
        return
    target = path.resolve()
    if target in inputs and not may_be_input:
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
