"""Builds the Go binary into the wheel."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building Hamelin needs Go 1.26 or later on the PATH: https://go.dev/dl/")
        folder = Path(self.root, "python", "hamelin", "bin")
        subprocess.run(
            ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", f"{folder}{os.sep}", "./cmd/hamelin"],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["artifacts"].append("/python/hamelin/bin")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
