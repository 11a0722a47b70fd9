"""The wheel, the version, and which binary the package runs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hamelin
from hamelin._binary import BINARY

ROOT = Path(__file__).parents[2]


def build_wheel(folder, **variables):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    return subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_the_command_and_the_package_have_one_version():
    assert subprocess.check_output([BINARY, "--version"], text=True) == f"hamelin {hamelin.__version__}\n"


def test_the_wheel_builds_from_a_checkout_that_git_distrusts(tmp_path):
    built = build_wheel(tmp_path, GIT_TEST_ASSUME_DIFFERENT_OWNER="1", GOFLAGS="-buildvcs=auto")
    assert built.returncode == 0, built.stderr
    (wheel,) = tmp_path.iterdir()
    assert ("-py3-none-manylinux_2_17_" in wheel.name) == (sys.platform == "linux")
    with zipfile.ZipFile(wheel) as files:
        assert files.getinfo("hamelin/bin/hamelin").external_attr >> 16 & 0o111


@pytest.mark.parametrize(
    "go", [None, "echo 'go: go.mod requires go >= 1.26.0 (running go 1.22.1)' >&2; exit 1"]
)
def test_a_missing_or_old_go_is_said_plainly(go, tmp_path):
    if go:
        script(tmp_path / "go", go)
    said = build_wheel(tmp_path, PATH=str(tmp_path)).stderr
    assert "Hamelin needs Go 1.26 or later" in said and "Traceback" not in said
    assert ("running go 1.22.1" if go else "not found") in said


def test_the_package_can_be_pointed_at_another_binary(tmp_path, monkeypatch):
    hamelin.make("pipers", 3).close()
    monkeypatch.setenv("HAMELIN_BINARY", str(script(tmp_path / "mine", f'exec "{BINARY}" "$@" --max-envs 2')))
    with pytest.raises(hamelin.RequestError, match="--max-envs"):
        hamelin.make("pipers", 3)
    monkeypatch.setenv("HAMELIN_BINARY", str(tmp_path / "absent"))
    with pytest.raises(hamelin.HamelinError, match=r"HAMELIN_BINARY.*absent"):
        hamelin.make("pipers")
