"""A network and a rollout that Hamelin's trainer has exported, for its peers to learn from."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

# As in Hamelin's benchmark: so small that the same rollout serves for any number of epochs.
RATE = 1e-7


class Rollout(NamedTuple):
    """Each is [sequences, steps, ...], but memory, which is that before each sequence."""

    obs: Any
    mask: Any
    action: Any
    log_prob: Any
    advantage: Any
    target: Any
    memory: Any


class Peer(NamedTuple):
    loss: float
    gradient_norm: float
    """Both are the first minibatch's."""
    epoch: Callable[[], object]


def metadata(checkpoint: Path) -> dict[str, str]:
    with safetensors.safe_open(checkpoint, "np") as file:
        return dict(file.metadata())


@dataclass
class Case:
    folder: Path
    settings: dict[str, Any]
    """What `hamelin train --show` prints."""

    def __post_init__(self) -> None:
        self.checkpoint = self.folder / "policy.safetensors"
        self.role = metadata(self.checkpoint)["roles"]
        self.layout = json.loads(metadata(self.checkpoint)[f"network.{self.role}"])
        self.hamelin = json.loads((self.folder / "loss.json").read_text())
        self.samples = len(self._field("target"))
        self.sequences_per_minibatch = self.settings["minibatch"] // self.hamelin["sequence"]

    def _field(self, name: str) -> Any:
        return np.fromfile(self.folder / name, np.float32)

    def rollout(self) -> Rollout:
        axes = self.samples // self.hamelin["sequence"], self.hamelin["sequence"]
        fields = (self._field(name) for name in Rollout._fields)
        obs, mask, action, *scalars, memory = (f.reshape(*axes, len(f) // self.samples) for f in fields)
        log_prob, advantage, target = (scalar[..., 0] for scalar in scalars)
        return Rollout(
            obs, mask > 0, action.astype(np.int64), log_prob, advantage, target, memory[:, 0].copy()
        )

    def weights(self) -> dict[str, Any]:
        tensors = safetensors.numpy.load_file(self.checkpoint)
        return {name.removeprefix(f"{self.role}."): tensor for name, tensor in tensors.items()}

    def share_of_rows_in_use(self) -> float | None:
        """None if the network reads no table or grid."""
        obs, present = self._field("obs").reshape(self.samples, -1), []
        for table in self.layout["tables"]:
            field = obs[:, table["offset"] :][:, : table["rows"] * table["width"]]
            if table.get("kind") == "grid":
                rows = field.reshape(self.samples, table["width"], -1).swapaxes(1, 2)
            else:
                rows = field.reshape(self.samples, -1, table["width"])
            present.append((rows != table.get("empty", 0)).any(2))
        return float(np.hstack(present).mean()) if present else None
