"""Time Hamelin's trainer beside PyTorch and Stable-Baselines3, in turn, on the same cores.

    python python/benchmarks/training.py [--width 64] [--minibatch 512] [--rounds 5]

Every side has the same network, rollout, minibatch and epochs: those of `hamelin train pipers`.
Run it from a checkout, with Go, torch and stable-baselines3 installed.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from stable_baselines3 import PPO
from torch import nn

import hamelin.sb3
from hamelin._binary import BINARY

ROOT = Path(__file__).parents[2]
INPUTS, CHOICES = 96, 18
# By default glibc returns each freed tensor to the system, which costs PyTorch a fifth of its speed.
TUNED_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}

Settings = dict[str, Any]


def trunk(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(INPUTS, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh())


def rate(work: Callable[[], int], seconds: float) -> float:
    """Samples a second, after one run to warm up."""
    work()
    samples, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        samples += work()
    return samples / (time.perf_counter() - start)


def pytorch_update(s: Settings) -> float:
    size = s["rollout"]
    network = nn.Sequential(trunk(s["width"]), nn.Linear(s["width"], CHOICES + 1))
    adam = torch.optim.Adam(network.parameters(), s["rate"], eps=1e-5, fused=True)
    obs, actions = torch.randn(size, INPUTS), torch.randint(CHOICES, (size, 1))
    old, advantages, returns = torch.full((size,), -2.9), torch.randn(size), torch.randn(size)

    def epoch() -> int:
        for rows in torch.randperm(size).split(s["minibatch"]):
            output = network(obs.index_select(0, rows))
            log_probs, advantage = output[:, :-1].log_softmax(1), advantages[rows]
            ratio = (log_probs.gather(1, actions[rows])[:, 0] - old[rows]).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - s["clip"], 1 + s["clip"]) * advantage)
            entropy, miss = -(log_probs.exp() * log_probs).sum(1), output[:, -1] - returns[rows]
            adam.zero_grad()
            (s["value-weight"] * miss.square() - gain - s["entropy"] * entropy).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), s["max-norm"])
            adam.step()
        return int(size)

    return rate(epoch, s["seconds"])


class SharedTrunk(nn.Module):
    """Makes SB3's actor and critic share their layers, as ours do."""

    def __init__(self, _space: Any, width: int) -> None:
        super().__init__()
        self.features_dim, self.layers = width, trunk(width)

    def forward(self, obs: torch.Tensor) -> Any:
        return self.layers(obs)


def sb3_training(s: Settings) -> float:
    envs = hamelin.sb3.VecEnv("pipers", num_envs=s["envs"], threads=torch.get_num_threads())
    network = {
        "net_arch": [],
        "features_extractor_class": SharedTrunk,
        "features_extractor_kwargs": {"width": s["width"]},
    }
    sizes = {"n_steps": s["rollout"] // envs.num_envs, "batch_size": s["minibatch"], "n_epochs": s["epochs"]}
    model = PPO("MlpPolicy", envs, policy_kwargs=network, device="cpu", **sizes)

    def rollout_and_update() -> int:
        model.learn(s["rollout"], reset_num_timesteps=False, log_interval=10**9)
        return int(s["rollout"])

    try:
        return rate(rollout_and_update, s["seconds"])
    finally:
        envs.close()


def ours(test_binary: Path, benchmark: str, s: Settings) -> float:
    flags = {"test.run": "^$", "test.bench": benchmark, "test.benchtime": f"{s['seconds']}s"}
    flags |= {"test.cpu": str(torch.get_num_threads()), "width": s["width"], "minibatch": s["minibatch"]}
    output = subprocess.check_output([test_binary, *(f"-{k}={v}" for k, v in flags.items())], text=True)
    return float(re.findall(r"(\S+) samples/s", output)[0])


def main() -> None:
    if not TUNED_MALLOC.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | TUNED_MALLOC)
    s = json.loads(subprocess.check_output([BINARY, "train", "pipers", "--show"]))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--width", type=int, default=s["hidden"][0])
    parser.add_argument("--minibatch", type=int, default=s["minibatch"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="length of each measurement")
    s |= vars(parser.parse_args())

    print(f"Samples a second, median of {s['rounds']}; width {s['width']}, minibatch {s['minibatch']}\n")
    print(f"{'work':<16}{'cores':>6}{'Hamelin':>12}{'peer':>12}{'ratio':>8}  peer and target")
    with tempfile.TemporaryDirectory() as scratch:
        test_binary = Path(scratch, "training.test")
        subprocess.run(["go", "test", "-c", "-o", test_binary, "./training"], cwd=ROOT, check=True)
        for work, benchmark, peer, target in [
            ("PPO update", "Update", pytorch_update, "PyTorch, 2x"),
            ("whole training", "Training/pipers", sb3_training, "Stable-Baselines3, 3x"),
        ]:
            rates: dict[int, list[tuple[float, float]]] = {1: [], 2: []}
            for _ in range(s["rounds"]):
                for cores, pairs in rates.items():
                    torch.set_num_threads(cores)
                    pairs.append((ours(test_binary, benchmark, s), peer(s)))
            for cores, pairs in rates.items():
                us, them = (statistics.median(side) for side in zip(*pairs, strict=True))
                ratio = statistics.median(a / b for a, b in pairs)
                print(f"{work:<16}{cores:>6}{us:>12,.0f}{them:>12,.0f}{ratio:>7.2f}x  {target}", flush=True)
    scaling = statistics.median(two[0] / one[0] for one, two in zip(rates[1], rates[2], strict=True))
    print(f"\nWhole training on two cores against one: {scaling:.2f}x (target 1.7x)")


if __name__ == "__main__":
    main()
