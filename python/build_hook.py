"""Builds the Go binary into the wheel."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so on Linux it runs beside any C library. Go itself needs macOS 12.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
}


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._require_go()
        system, processor = self._go("env", "GOOS", "GOARCH").stdout.split()
        binary = "python/hamelin/bin/hamelin" + (".exe" if system == "windows" else "")
        # Without -buildvcs=false, Go asks git, which refuses a checkout that another user owns.
        built = self._go(
            "build", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/hamelin"
        )
        if built.returncode:
            raise SystemExit(f"Go could not build Hamelin:\n{built.stderr}")
        platform = PLATFORM_TAGS.get(f"{system}/{processor}", re.sub(r"[-.]", "_", sysconfig.get_platform()))
        build_data["artifacts"].append(f"/{binary}")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def _require_go(self) -> None:
        needed = re.findall(r"^go (\d+\.\d+)", Path(self.root, "go.mod").read_text(), re.MULTILINE)[0]
        advice = f"Hamelin needs Go {needed} or later on the PATH: https://go.dev/dl/"
        if shutil.which("go") is None:
            raise SystemExit(f"Go was not found. {advice}")
        # An older Go fails here, unless it can fetch the version that go.mod asks for.
        module = self._go("list", "-m")
        if module.returncode:
            raise SystemExit(f"{module.stderr}This Go cannot build the module. {advice}")

    def _go(self, *args: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"CGO_ENABLED": "0"}
        return subprocess.run(["go", *args], cwd=self.root, env=environment, capture_output=True, text=True)
