"""PPO's update in PyTorch, with its fused GRU and its fused Adam."""

from typing import Any

import torch
from torch import Tensor, nn
from update_case import RATE, Case, Peer, Rollout

import hamelin.torch


def outputs(network: Any, batch: Rollout) -> tuple[list[Tensor], Tensor]:
    features, rows = network.encode(batch.obs.flatten(0, 1))
    if network.state_size:
        inputs = features.unflatten(0, batch.obs.shape[:2])
        # What nn.GRU calls: with biases, one layer, no dropout, in training, one way, batch first.
        states, _ = torch.gru(
            inputs, batch.memory[None], network.core.stacked(), True, 1, 0, True, False, True
        )
        features = states.flatten(0, 1)
    logits, value = network.decode(features, rows)
    return logits, value


def ppo_loss(network: Any, batch: Rollout, case: Case) -> Tensor:
    logits, value = outputs(network, batch)
    mask, action, old_log_prob, advantage, target = (field.flatten(0, 1) for field in batch[1:-1])
    if mask.numel():
        masks = mask.split([part.shape[1] for part in logits], 1)
        logits = [part.where(allowed, -1e9) for part, allowed in zip(logits, masks, strict=True)]
    log_ratio, entropy = -old_log_prob, torch.zeros(())
    for k, part in enumerate(logits):
        log_probs = part.log_softmax(1)
        log_ratio = log_ratio + log_probs.gather(1, action[:, k, None])[:, 0]
        entropy = entropy - (part.softmax(1) * log_probs).sum(1)
    ratio, clip = log_ratio.exp(), case.settings["clip"]
    gain = torch.min(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
    value_loss = case.settings["value-weight"] * (value - target).square()
    loss: Tensor = (value_loss - gain - case.hamelin["entropy"] * entropy).mean()
    return loss


def prepare(case: Case) -> Peer:
    network = hamelin.torch.load(case.checkpoint)[case.role]
    weights, rollout = list(network.parameters()), Rollout(*map(torch.from_numpy, case.rollout()))
    adam = torch.optim.Adam(weights, RATE, eps=1e-5, fused=True)

    def step(chosen: Tensor) -> tuple[Tensor, Tensor]:
        adam.zero_grad()
        loss = ppo_loss(network, Rollout(*(field.index_select(0, chosen) for field in rollout)), case)
        loss.backward()
        norm = nn.utils.clip_grad_norm_(weights, case.settings["max-norm"], foreach=True)
        adam.step()
        return loss, norm

    def epoch() -> None:
        for chosen in torch.randperm(len(rollout.obs)).split(case.sequences_per_minibatch):
            step(chosen)

    loss, norm = step(torch.arange(case.sequences_per_minibatch))
    return Peer(loss.item(), norm.item(), epoch)
