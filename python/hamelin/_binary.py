"""Finds and runs the Go binary."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from hamelin.errors import HamelinError, RequestError

BINARY = Path(__file__).with_name("bin") / ("hamelin.exe" if sys.platform == "win32" else "hamelin")
"""The binary that comes with the package."""


def binary() -> Path:
    """The binary to run: the one at $HAMELIN_BINARY, which may hold other games, or else the package's."""
    if chosen := os.environ.get("HAMELIN_BINARY"):
        path = Path(chosen).expanduser().absolute()
        if not shutil.which(path):
            raise HamelinError(f"HAMELIN_BINARY is {chosen!r}, but {path} is not an executable file")
        return path
    if not BINARY.exists():
        raise HamelinError(f"{BINARY} is missing; install the package again, or run `make binary` in a clone")
    return BINARY


def run(*args: str) -> str:
    """Runs a short command and returns what it prints, or raises its error."""
    done = subprocess.run([binary(), *args], capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise RequestError(done.stderr.strip().removeprefix("hamelin: "))
    return done.stdout


def main() -> None:
    """The `hamelin` command."""
    try:
        command = [str(binary()), *sys.argv[1:]]
    except HamelinError as error:
        sys.exit(f"hamelin: {error}")
    # If the variable names this very script, it would otherwise run itself for ever.
    os.environ.pop("HAMELIN_BINARY", None)
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
