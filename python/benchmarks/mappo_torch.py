"""Times python/examples/mappo.py, as it is or with the critic of Hamelin's trainer."""

import sys
from pathlib import Path
from typing import Any

import torch
from timing import seconds_per_call
from torch import Tensor
from torch.distributions import Categorical

import hamelin.torch
from hamelin._layouts import Layout

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import mappo


class SeparateCritic(mappo.ActorCritic):
    """Its features end with the observation, which the critic reads before the state."""

    def __init__(self, envs: hamelin.Envs, width: int, critic: Layout) -> None:
        super().__init__(envs, width)
        self.separate = hamelin.torch.Network(critic | {"parts": []})

    def forward(self, obs: Tensor, active: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        features, memory = super().forward(obs, active, memory)
        return torch.cat([features, obs], -1), memory

    def policy(self, features: Tensor, mask: Tensor) -> list[Categorical]:
        return super().policy(features[..., : self.width], mask)

    def value(self, features: Tensor, state: Tensor) -> Tensor:
        obs = features[..., self.width :].detach()
        value: Tensor = self.separate(torch.cat([obs, state[..., None, :].expand(*obs.shape[:-1], -1)], -1))[
            1
        ]
        return value


def rate(game: dict[str, Any], ours: dict[str, Any], critic: Layout | None, seconds: float) -> float:
    """Samples a second, with the batch sizes of our settings."""
    mappo.DEVICE = torch.device("cpu")
    width, minibatches = ours["hidden"][0], ours["rollout"] // ours["minibatch"]
    steps = ours["rollout"] // ours["envs"] // game["pipers"]
    settings = mappo.Settings(
        num_envs=ours["envs"], rollout_steps=steps, epochs=ours["epochs"], minibatches=minibatches
    )
    with hamelin.make("pipers", settings.num_envs, autoreset="next_step", **game) as envs:
        model = SeparateCritic(envs, width, critic) if critic else mappo.ActorCritic(envs, width)
        learner = mappo.Learner(envs, model, settings)
        learner.update()
        return int(ours["rollout"]) / seconds_per_call(learner.update, seconds)
