"""Finds and runs the Go binary that comes with the package."""

import os
import subprocess
import sys
from pathlib import Path

BINARY = Path(__file__).with_name("bin") / ("hamelin.exe" if sys.platform == "win32" else "hamelin")


def main() -> None:
    """The `hamelin` command."""
    command = [str(BINARY), *sys.argv[1:]]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(BINARY, command)
