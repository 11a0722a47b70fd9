"""Load a Hamelin checkpoint into PyTorch, and save one that Hamelin can play.

    python torch_checkpoint.py runs/pipers/policy.safetensors copy.safetensors
    hamelin eval pipers --policy copy.safetensors

Needs torch and safetensors. docs/training.md describes the format.
"""

import json
import sys
import zlib
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn


class Policy(nn.Module):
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


def load(path: str | Path) -> tuple[nn.ModuleDict, dict[str, str]]:
    """Return a Policy for each role, and the metadata."""
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
        roles = metadata["roles"].split(",")
        policies = nn.ModuleDict({r: Policy(json.loads(metadata[f"network.{r}"])) for r in roles})
        policies.load_state_dict({name: file.get_tensor(name) for name in policies.state_dict()})
    return policies, metadata


def save(path: str | Path, policies: nn.ModuleDict, like: dict[str, str]) -> None:
    """Save policies for the game, view and hold that `like` names."""
    kept = ("format", "format_version", "game", "view", "view_version", "hold")
    metadata = {key: like[key] for key in kept if key in like}
    metadata["roles"] = ",".join(policies)
    metadata |= {f"network.{role}": json.dumps(policy.layout) for role, policy in policies.items()}
    tensors = {name: t.float().cpu().contiguous() for name, t in policies.state_dict().items()}
    covered = [(key + metadata[key]).encode() for key in sorted(metadata)]
    covered += [name.encode() + tensors[name].numpy().tobytes() for name in sorted(tensors)]
    save_file(tensors, path, metadata | {"crc32": f"{zlib.crc32(b''.join(covered)):08x}"})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    policies, metadata = load(sys.argv[1])
    print(policies)
    save(sys.argv[2], policies, metadata)
