"""The TorchRL env's rate as a share of the native batch's, with and without the critic's state."""

from typing import Any

import timing
import torch

import hamelin
from hamelin.torchrl import Env

BATCHES = [("pipers", 1024), ("chemotaxis", 256), ("rescue", 64)]


def native_with_state(envs: hamelin.Envs) -> timing.Stepper:
    step = timing.native(envs)
    return lambda: (step(), envs.state())


def collecting(env: Env) -> timing.Stepper:
    """Steps and resets as TorchRL's collectors do."""
    now = env.reset()

    def step(actions: Any) -> None:
        nonlocal now
        _, now = env.step_and_maybe_reset(now.update(actions))

    return timing.cycling(step, (env.full_action_spec.rand() for _ in range(timing.DRAWS)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for game, size in BATCHES:
        steppers = {
            "make": timing.native(hamelin.make(game, size)),
            "make with state": native_with_state(hamelin.make(game, size)),
            "Env": collecting(Env(game, size, state=False, seed=0)),
            "Env with state": collecting(Env(game, size, seed=0)),
        }
        seconds = timing.in_turn(steppers, 3, rounds=15)
        pairs = [("Env", "make"), ("Env with state", "make with state"), ("Env with state", "make")]
        shares = (f"{ours} is {seconds[base] / seconds[ours]:.0%} of {base}" for ours, base in pairs)
        print(f"{game} x{size}:", "; ".join(shares))
