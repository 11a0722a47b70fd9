"""Checkpoints as PyTorch modules, and back. docs/training.md describes the format."""

import json
import os
import tempfile
import zlib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from hamelin import _binary, _output
from hamelin.errors import RequestError

_FORMAT = "hamelin-policy"
_FORMAT_VERSIONS = ("1", "2")


class Network(nn.Module):
    """One role's network, built from the layout in a checkpoint's metadata."""

    def __init__(self, layout: dict[str, Any]) -> None:
        super().__init__()
        self.layout = layout
        hidden, scorer, parts = layout["hidden"], layout["scorer"], layout["parts"]
        rest = layout["inputs"] - sum(t["rows"] * t["width"] for t in layout["tables"])
        self.trunk = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([rest, *hidden]))
        self.head = nn.Linear(hidden[-1], sum(part["plain"] for part in parts) + 1)
        self.tables: Any = nn.ModuleList(
            nn.ModuleDict(
                {
                    "embed": nn.Linear(table["width"], scorer),
                    "pool": nn.Linear(scorer, hidden[0], bias=False),
                    "context": nn.Linear(hidden[-1], scorer),
                    "mix": nn.Linear(scorer, scorer, bias=False),
                    "score": nn.Linear(scorer, sum(p["per_row"] for p in parts if p["table"] == i)),
                }
            )
            for i, table in enumerate(layout["tables"])
        )

    def forward(self, obs: Tensor) -> tuple[list[Tensor], Tensor]:
        """Map [batch, inputs] to each part's logits, before masking, and the value."""
        rest, embedded, pooled, end = [], [], [], 0
        for table, layers in zip(self.layout["tables"], self.tables, strict=True):
            rest.append(obs[:, end : table["offset"]])
            end = table["offset"] + table["rows"] * table["width"]
            rows = obs[:, table["offset"] : end].unflatten(1, (table["rows"], -1))
            present = (rows != 0).any(2, keepdim=True)  # a row of zeros is absent
            rows = layers["embed"](rows).tanh() * present
            embedded.append((rows, present))
            pooled.append(layers["pool"](rows.sum(1) / present.sum(1).clamp(min=1)))

        first, *later = self.trunk
        x = sum(pooled, first(torch.cat([*rest, obs[:, end:]], 1) if rest else obs)).tanh()
        for layer in later:
            x = layer(x).tanh()
        scores = [
            layers["score"]((layers["mix"](rows) + layers["context"](x)[:, None]).tanh()) * present
            for layers, (rows, present) in zip(self.tables, embedded, strict=True)
        ]

        parts = self.layout["parts"]
        *logits, value = self.head(x).split([part["plain"] for part in parts] + [1], 1)
        for k, part in enumerate(parts):
            if n := part["per_row"]:
                table = part["table"]
                logits[k] = torch.cat([logits[k], scores[table][..., :n].flatten(1)], 1)
                scores[table] = scores[table][..., n:]
        return logits, value[:, 0]


class Policy(nn.ModuleDict):
    """A Network for each role. `metadata` is the checkpoint's, and names the game and the view."""

    def __init__(self, networks: Mapping[str, nn.Module], metadata: Mapping[str, str]) -> None:
        super().__init__(networks)
        self.metadata = dict(metadata)

    def forward(self, obs: Tensor) -> Any:
        """Runs the network of a policy that has one role."""
        if len(self) != 1:
            raise RequestError(f"the policy plays {', '.join(self)}; choose one, as in policy[role](obs)")
        (network,) = self.values()
        return network(obs)


def load(path: str | os.PathLike[str], *, game: str | None = None, role: str | None = None) -> Policy:
    """Reads a checkpoint or, given "learned" and a game or a task, the shipped weights.

    With `role` the policy has that role alone, and "learned" means the weights with which
    it plays among greedy team-mates.
    """
    data = _shipped(game, role) if path == "learned" else Path(path).expanduser().read_bytes()
    try:
        policy = _decode(data)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise RequestError(f"{path} is not a readable checkpoint: {error}") from error
    if game is not None and game.partition("/")[0] != policy.metadata["game"]:
        raise RequestError(f"{path} plays {policy.metadata['game']}, not {game}")
    if role is None:
        return policy
    if role not in policy:
        raise RequestError(f"{path} has no role {role!r}; allowed: {', '.join(policy)}")
    return Policy({role: policy[role]}, policy.metadata)


def save(path: str | os.PathLike[str], policy: Policy) -> None:
    """Writes a checkpoint that Hamelin plays, and that `train` can start from."""
    kept = ("format", "format_version", "game", "view", "view_version", "view_params", "hold")
    metadata = {key: policy.metadata[key] for key in kept if key in policy.metadata}
    metadata["roles"] = ",".join(policy)
    metadata |= {f"network.{role}": json.dumps(network.layout) for role, network in policy.items()}
    # Copies, since the format refuses tensors that roles share.
    tensors = {name: t.float().cpu().contiguous().clone() for name, t in policy.state_dict().items()}
    metadata["crc32"] = _checksum(metadata, tensors)
    data = safetensors.torch.save(tensors, metadata)
    try:
        _decode(data)
    except (ValueError, RuntimeError) as error:
        raise RequestError(f"Hamelin could not play this policy: {error}") from error
    _output.write(path, data, may_be_input=True)  # A loop may play the file and save it by turns.


def _shipped(game: str | None, role: str | None) -> bytes:
    if game is None:
        raise RequestError('name the game, as in load("learned", game="pipers")')
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "learned.safetensors")
        _binary.run("weights", f"--role={role or ''}", f"--out={path}", "--", game)
        return path.read_bytes()


def _decode(data: bytes) -> Policy:
    tensors = safetensors.torch.load(data)
    header = data[8 : 8 + int.from_bytes(data[:8], "little")]
    metadata = json.loads(header).get("__metadata__") or {}
    if metadata.get("format") != _FORMAT:
        raise ValueError(f"its metadata lacks format={_FORMAT}")
    if (version := metadata["format_version"]) not in _FORMAT_VERSIONS:
        raise ValueError(
            f"it has format version {version}, and this Hamelin reads 1 to {_FORMAT_VERSIONS[-1]}"
        )
    if "crc32" in metadata and metadata.pop("crc32") != _checksum(metadata, tensors):
        raise ValueError("it is damaged: its crc32 does not match")

    roles = metadata["roles"].split(",")
    # Without storage, the layers draw nothing from the caller's random generator.
    with torch.device("meta"):
        policy = Policy({role: Network(json.loads(metadata[f"network.{role}"])) for role in roles}, metadata)
    # A run's latest checkpoint also holds the optimiser's state.
    weights = {name: t for name, t in tensors.items() if name.partition(".")[0] in roles}
    for name, tensor in weights.items():
        if tensor.dtype != torch.float32 or not tensor.isfinite().all():
            raise ValueError(f"tensor {name} holds something other than finite float32 numbers")
    policy.load_state_dict(weights, assign=True)
    return policy


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> str:
    covered = [(key + metadata[key]).encode() for key in sorted(metadata)]
    covered += [name.encode() + tensors[name].numpy().tobytes() for name in sorted(tensors)]
    return f"{zlib.crc32(b''.join(covered)):08x}"
