"""Recurrent MAPPO on Pied Pipers' entities view, in plain PyTorch.

The pipers share one actor, which attends to the tables of rats and mates and remembers with a GRU. The critic
also sees the whole game's state. It runs on a GPU if there is one; `--help` lists the settings.
"""

import argparse
import dataclasses
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import hamelin
from hamelin.layers import Table

ROLE = "piper"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class Settings:
    field: int = 50
    rats: int = 20
    pipers: int = 2
    limit: int = 3000  # ticks
    hold: int = 10  # ticks for each decision, so that all pipers act together
    seed: int = 0
    updates: int = 300
    num_envs: int = 128
    rollout_steps: int = 16  # also how far gradients reach back through the GRU
    epochs: int = 2
    minibatches: int = 4
    width: int = 64
    learning_rate: float = 3e-3  # falls to 0 over the run
    gamma: float = 0.99
    gae_lambda: float = 0.9
    clip: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.01
    max_grad_norm: float = 0.5
    threads: int = 1  # PyTorch's; more do not speed up so small a network

    def game(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("field", "rats", "pipers", "limit")}


class TableReader(nn.Module):
    """Sums up a table's rows by attention, with the agent's own features as the query."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.attention = nn.MultiheadAttention(width, num_heads=4, batch_first=True)

    def forward(self, own: Tensor, table: Table) -> Tensor:
        rows = self.embed(table.rows)
        summary: Tensor = self.attention(own[:, None], rows, rows, table.padding, need_weights=False)[0]
        return summary[:, 0]


class ActorCritic(nn.Module):
    """Its inputs and outputs are [steps, envs, pipers, ...], and its memory is [envs, pipers, width]."""

    def __init__(self, envs: hamelin.Envs, width: int) -> None:
        super().__init__()
        self.unpack, self.width = envs.unpack, width
        self.choices = [part["choices"] for part in envs.action_parts[ROLE]]
        features = {field["name"]: field["shape"][-1] for field in envs.observation_fields[ROLE]}
        half = width // 2
        self.own = nn.Sequential(nn.Linear(features["self"], half), nn.Tanh())
        self.rats, self.mates = TableReader(features["rats"], half), TableReader(features["mates"], half)
        self.mix = nn.Sequential(nn.Linear(3 * half, width), nn.LayerNorm(width), nn.ReLU())
        self.gru = nn.GRUCell(width, width)
        self.actor = nn.Linear(width, sum(self.choices))
        nn.init.orthogonal_(self.actor.weight, gain=0.01)
        self.state = nn.Sequential(nn.Linear(envs.state_space.shape[0], half), nn.Tanh())
        self.critic = nn.Sequential(nn.Linear(width + half, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, obs: Tensor, active: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Each piper's features on each step, and its memory after the last."""
        fields = self.unpack(ROLE, obs, layers=True)
        own = self.own(fields["self"])
        seen = self.mix(
            torch.cat([own, self.rats(own, fields["rats"]), self.mates(own, fields["mates"])], -1)
        )
        features = []
        for now, playing in zip(seen.view(len(obs), -1, self.width), active, strict=True):
            recalled = self.gru(now, memory.flatten(0, 1))
            features.append((now + recalled).view_as(memory))
            memory = recalled.view_as(memory) * playing[..., None]  # cleared between episodes
        return torch.stack(features), memory

    def policy(self, features: Tensor, mask: Tensor) -> list[Categorical]:
        """A distribution for each part of the action."""
        logits = self.actor(features).masked_fill(~mask, -1e9)
        return [Categorical(logits=part, validate_args=False) for part in logits.split(self.choices, -1)]

    def value(self, features: Tensor, state: Tensor) -> Tensor:
        shared = self.state(state)[..., None, :].expand(*features.shape[:-1], -1)
        value: Tensor = self.critic(torch.cat([features, shared], -1))
        return value[..., 0]


def sample(policy: list[Categorical]) -> Tensor:
    return torch.stack([part.sample() for part in policy], -1)


def log_prob(policy: list[Categorical], actions: Tensor) -> Tensor:
    return torch.stack([part.log_prob(actions[..., i]) for i, part in enumerate(policy)]).sum(0)


def tensors(*arrays: np.ndarray[Any, Any]) -> list[Tensor]:
    return [torch.from_numpy(array).to(DEVICE) for array in arrays]


class Rollout(NamedTuple):
    """Each is [steps, envs, ...]."""

    obs: Tensor
    active: Tensor
    mask: Tensor
    state: Tensor
    actions: Tensor
    log_prob: Tensor
    value: Tensor
    reward: Tensor
    terminated: Tensor


class Collector:
    """Plays on from where the last rollout stopped.

    Under next-step autoreset an episode's last observation and state come as a step with no active piper.
    That step gives the value to bootstrap from, clears the memory, and is left out of the loss.
    """

    def __init__(self, envs: hamelin.Envs, model: ActorCritic, seed: int) -> None:
        self.envs, self.model, self.step = envs, model, envs.reset(seed)
        self.memory = torch.zeros(envs.num_envs, envs.slots[ROLE], model.width, device=DEVICE)
        self.scores: list[float | None] = []

    def observe(self) -> list[Tensor]:
        step = self.step
        return tensors(step.obs[ROLE], step.active[ROLE], step.action_mask[ROLE], self.envs.state())

    @torch.no_grad()
    def collect(self, steps: int) -> tuple[Rollout, Tensor]:
        """A rollout, and the value of what follows it."""
        transitions = []
        for _ in range(steps):
            obs, active, mask, state = self.observe()
            (features,), self.memory = self.model(obs[None], active[None], self.memory)
            policy, value = self.model.policy(features, mask), self.model.value(features, state)
            actions = sample(policy)
            self.step = self.envs.step(actions.cpu())
            self.scores += [episode["score"] for episode in self.step.episodes]
            results = tensors(self.step.reward[ROLE], self.step.terminated[:, None])
            transitions.append(
                (obs, active, mask, state, actions, log_prob(policy, actions), value, *results)
            )
        obs, active, _, state = self.observe()
        (features,), _ = self.model(obs[None], active[None], self.memory)
        return Rollout(*map(torch.stack, zip(*transitions, strict=True))), self.model.value(features, state)


def gae(rollout: Rollout, next_value: Tensor, settings: Settings) -> Tensor:
    advantages, advantage = torch.zeros_like(rollout.value), torch.zeros_like(next_value)
    for t in reversed(range(len(advantages))):
        delta = rollout.reward[t] + settings.gamma * next_value * ~rollout.terminated[t] - rollout.value[t]
        advantage = (delta + settings.gamma * settings.gae_lambda * advantage) * rollout.active[t]
        advantages[t], next_value = advantage, rollout.value[t]
    return advantages


def ppo_loss(
    model: ActorCritic, old: Rollout, advantages: Tensor, memory: Tensor, settings: Settings
) -> Tensor:
    features, _ = model(old.obs, old.active, memory)
    policy = model.policy(features, old.mask)
    value_loss = (model.value(features, old.state) - (old.value + advantages)) ** 2
    advantages = (advantages - advantages[old.active].mean()) / (advantages[old.active].std() + 1e-8)
    ratio = (log_prob(policy, old.actions) - old.log_prob).exp()
    gain = torch.min(ratio * advantages, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
    entropy = torch.stack([part.entropy() for part in policy]).sum(0)
    return (settings.value_weight * value_loss - gain - settings.entropy_weight * entropy)[old.active].mean()


class Learner:
    def __init__(self, envs: hamelin.Envs, model: ActorCritic, settings: Settings) -> None:
        self.settings, self.model = settings, model
        self.optimizer = torch.optim.Adam(model.parameters(), settings.learning_rate, eps=1e-5, fused=True)
        self.collector = Collector(envs, model, settings.seed)

    def update(self) -> None:
        """Plays one rollout, and learns from it."""
        settings, memory = self.settings, self.collector.memory
        rollout, next_value = self.collector.collect(settings.rollout_steps)
        advantages = gae(rollout, next_value, settings)
        for _ in range(settings.epochs):
            # A minibatch is whole sequences, which the GRU replays from their first memory.
            for chosen in torch.randperm(settings.num_envs, device=DEVICE).chunk(settings.minibatches):
                minibatch = Rollout(*(column[:, chosen] for column in rollout))
                self.optimizer.zero_grad()
                ppo_loss(self.model, minibatch, advantages[:, chosen], memory[chosen], settings).backward()
                nn.utils.clip_grad_norm_(self.model.parameters(), settings.max_grad_norm)
                self.optimizer.step()


def train(envs: hamelin.Envs, settings: Settings) -> ActorCritic:
    learner = Learner(envs, ActorCritic(envs, settings.width).to(DEVICE), settings)
    schedule = torch.optim.lr_scheduler.LinearLR(learner.optimizer, 1, 0, settings.updates)
    scores, start = learner.collector.scores, time.monotonic()
    for update in range(1, settings.updates + 1):
        learner.update()
        schedule.step()
        if update % 20 == 0 and scores:
            ticks, seconds = np.array(scores).mean(), time.monotonic() - start
            print(f"update {update:4}  {seconds:4.0f} s  {ticks:5.0f} ticks a game", flush=True)
            scores.clear()
    return learner.model


class Trained:
    """The actor, as `hamelin.evaluate` calls it."""

    def __init__(self, model: ActorCritic) -> None:
        self.model = model

    @torch.no_grad()
    def __call__(self, turn: hamelin.Turn) -> Tensor:
        obs, active, mask = tensors(turn.obs[ROLE], turn.active[ROLE], turn.action_mask[ROLE])
        if turn.starts.all():
            self.memory = torch.zeros(*active.shape, self.model.width, device=DEVICE)
        (features,), self.memory = self.model(obs[None], active[None], self.memory)
        return sample(self.model.policy(features, mask)).cpu()


def main(settings: Settings) -> hamelin.Report:
    torch.manual_seed(settings.seed)
    torch.set_num_threads(settings.threads)
    view: dict[str, Any] = {"view": "entities", "hold": settings.hold}
    with hamelin.make("pipers", settings.num_envs, autoreset="next_step", **view, **settings.game()) as envs:
        mappo = hamelin.Player(Trained(train(envs, settings)), **view)
    return hamelin.evaluate(
        "pipers", {"mappo": mappo, "random": "random", "greedy": "greedy"}, **settings.game()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in dataclasses.asdict(Settings()).items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=type(default), default=default, help=str(default)
        )
    print(main(Settings(**vars(parser.parse_args()))))
