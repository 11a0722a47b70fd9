"""Times pipers=8 rats=4 beside PufferLib's Target env, both from Python and on one core.

PufferLib's installer builds all its envs and its trainer. This compiles Target alone, with the same flags.
"""

import argparse
import importlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import timing

import hamelin

AGENTS, GOALS, TARGET_FLOATS = 8, 4, 28


def compile_target(source: Path) -> Any:
    raylib = source / "raylib-5.5_linux_amd64"
    includes = [
        f"-I{folder}" for folder in (raylib / "include", np.get_include(), sysconfig.get_path("include"))
    ]
    inputs = [source / "pufferlib/ocean/target/binding.c", raylib / "lib/libraylib.a"]
    with tempfile.TemporaryDirectory() as folder:
        flags = [
            "-shared",
            "-fPIC",
            "-O2",
            "-flto",
            "-DNDEBUG",
            "-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION",
        ]
        subprocess.run(["cc", *flags, *includes, *map(str, inputs), "-o", f"{folder}/binding.so"], check=True)
        sys.path.insert(0, folder)
        return importlib.import_module("binding")


def target(binding: Any, envs: int) -> tuple[timing.Stepper, Any]:
    """What PufferLib's own Target class does, less its logging. Every step overwrites the same arrays."""
    obs = np.zeros((envs, AGENTS, TARGET_FLOATS), np.float32)
    actions = np.zeros((envs, AGENTS, 2), np.int32)
    arrays = obs, actions, np.zeros((envs, AGENTS), np.float32), *np.zeros((2, envs, AGENTS), bool)
    settings = {"width": 1080, "height": 720, "num_agents": AGENTS, "num_goals": GOALS}
    batch = binding.vectorize(*(binding.env_init(*rows, 0, **settings) for rows in zip(*arrays, strict=True)))
    binding.vec_reset(batch, 0)

    def step(chosen: Any) -> object:
        actions[:] = chosen
        binding.vec_step(batch)
        return arrays  # the C envs hold no references

    draws = np.random.default_rng(0).integers([9, 5], size=(timing.DRAWS, *actions.shape), dtype=np.int32)
    return timing.cycling(step, draws), obs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="PufferLib 3.0.0's source distribution, unpacked")
    parser.add_argument("--envs", type=int, nargs="+", default=[128, 1024, 4096])
    parser.add_argument("--seconds", type=float, default=3, help="for each contestant")
    args = parser.parse_args()
    binding = compile_target(args.source)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # the server inherits it

    print(f"{'':10}{'envs':>6}{'agent-steps/s':>16}{'floats/s':>16}{'non-zero floats/s':>20}")
    for envs in args.envs:
        theirs, their_obs = target(binding, envs)
        with hamelin.make("pipers", envs, pipers=AGENTS, rats=GOALS, hold=1) as ours:
            times = timing.in_turn({"Hamelin": timing.native(ours), "PufferLib": theirs}, args.seconds)
            last_obs = {"Hamelin": ours.step(ours.sample_actions()).obs["piper"], "PufferLib": their_obs}
        for name, obs in last_obs.items():
            steps, floats, non_zero = np.array([envs * AGENTS, obs.size, np.count_nonzero(obs)]) / times[name]
            print(f"{name:10}{envs:6}{steps:16,.0f}{floats:16,.0f}{non_zero:20,.0f}")


if __name__ == "__main__":
    main()
