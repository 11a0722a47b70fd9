"""Checkpoints as PyTorch modules, and back. docs/networks.md describes the format."""

import json
import os
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from hamelin import _binary, _files, _layouts
from hamelin._networks import Network, register_layer
from hamelin.envs import Envs
from hamelin.errors import RequestError

__all__ = ["Network", "Policy", "blind_observation", "load", "register_layer", "save"]

_FORMAT = "hamelin-policy"
_FORMAT_VERSIONS = ("1", "2")
# How a policy plays. The rest of the metadata tells of its training, which a changed policy has left behind.
_KEPT = ("format", "game", "view", "view_version", "view_params", "hold", "blind", "untrained_value")
# PyTorch raises the last three for a name, a size or a shape that it cannot take.
_UNREADABLE = (safetensors.SafetensorError, ValueError, KeyError, TypeError, RuntimeError)


class Policy(nn.ModuleDict):
    """A Network for each role. `metadata` is the checkpoint's, and names the game and the view."""

    def __init__(self, networks: Mapping[str, nn.Module], metadata: Mapping[str, str]) -> None:
        super().__init__(networks)
        self.metadata = dict(metadata)

    def forward(self, obs: Tensor, state: Tensor | None = None, **flags: Tensor) -> Any:
        """Runs the network of a policy that has one role. See Network.forward."""
        if len(self) != 1:
            raise RequestError(f"the policy plays {', '.join(self)}; choose one, as in policy[role](obs)")
        (network,) = self.values()
        return network(obs, state, **flags)

    def resize(self, envs: Envs) -> Self:
        """Makes the networks read the tables and grids of these envs, or says why they cannot.

        No weight changes. Once saved, the policy plays with the view's parameters of these envs.
        """
        game, view = self.metadata["game"], self.metadata.get("view", "compact")
        if envs.game.partition("/")[0] != game:
            raise RequestError(f"the policy plays {game}, not {envs.game}")
        if self.metadata.get("blind") == "true":
            raise RequestError(
                "a blind policy reads no table or grid; give it blind_observation(ticks, slots)"
            )
        networks: dict[str, Any] = dict(self.items())
        layouts = {}
        for role, network in networks.items():
            if role not in envs.roles:
                raise RequestError(f"the envs do not play {role}; load only one role with role=")
            if envs.views[role] != view:
                raise RequestError(f"the policy plays {role} with view={view}, not {envs.views[role]}")
            try:
                layouts[role] = _layouts.resized(
                    network.layout, envs.observation_fields[role], envs.action_parts[role]
                )
            except ValueError as error:
                raise RequestError(f"the network for {role} does not fit these envs: {error}") from error
        for role, layout in layouts.items():
            networks[role].layout = layout
        trained = json.loads(self.metadata.get("view_params", "{}"))
        # One that is left out follows the game being played, as it does in the envs.
        given = {name: envs.params[name] for name in trained if name in envs.params}
        self.metadata["view_params"] = json.dumps({k: v for k, v in given.items() if not isinstance(v, list)})
        return self


def blind_observation(ticks: Tensor, slots: Tensor) -> Tensor:
    """What a blind policy observes, given each agent's ticks since its episode began, and its slot."""
    ticks, slots = (each[..., None].long() for each in torch.broadcast_tensors(ticks, slots))
    digits = ticks // ticks.new_tensor([1, 10, 100, 1000, 10_000]) % 10
    clock = [one_hot(digits, 10).flatten(-2), ticks / (ticks + ticks.new_tensor([10, 100, 1000, 10_000]))]
    return torch.cat([*clock, one_hot(slots[..., 0] % 16, 16), slots / (slots + 16)], -1)


def load(path: str | os.PathLike[str], *, game: str | None = None, role: str | None = None) -> Policy:
    """Reads a checkpoint or, given "learned" and a game or a task, the shipped weights.

    With `role` the policy has that role alone, and "learned" means the weights with which
    it plays among greedy team-mates.
    """
    data = _shipped(game, role) if path == "learned" else Path(path).expanduser().read_bytes()
    try:
        policy = _decode(data)
    except _UNREADABLE as error:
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
    metadata = {key: policy.metadata[key] for key in _KEPT if key in policy.metadata}
    metadata |= {"format_version": _FORMAT_VERSIONS[-1], "roles": ",".join(policy)}
    metadata |= {f"network.{role}": json.dumps(network.layout) for role, network in policy.items()}
    # Copies, since the format refuses tensors that roles share.
    tensors = {name: t.float().cpu().contiguous().clone() for name, t in policy.state_dict().items()}
    metadata["crc32"] = _checksum(metadata, tensors)
    data = safetensors.torch.save(tensors, metadata)
    try:
        _decode(data)
    except _UNREADABLE as error:
        raise RequestError(f"Hamelin could not play this policy: {error}") from error
    _files.write(path, data, may_be_input=True)  # A loop may play the file and save it by turns.


def _shipped(game: str | None, role: str | None) -> bytes:
    if game is None:
        raise RequestError('name the game, as in load("learned", game="pipers")')
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "learned.safetensors")
        _binary.run("weights", f"--role={role or ''}", f"--out={path}", "--", game)
        return path.read_bytes()


def _decode(data: bytes) -> Policy:
    """Raises one of _UNREADABLE for a file that is no sound checkpoint."""
    tensors = safetensors.torch.load(data)
    header = data[8 : 8 + int.from_bytes(data[:8], "little")]
    metadata = json.loads(header).get("__metadata__") or {}
    if metadata.get("format") != _FORMAT:
        raise ValueError(f"its metadata lacks format={_FORMAT}")
    for name, tensor in tensors.items():
        if tensor.dtype != torch.float32:
            raise ValueError(f"tensor {name} holds {tensor.dtype}; allowed: float32")
    stated = metadata.pop("crc32", None)
    if stated is not None and stated != _checksum(metadata, tensors):
        raise ValueError("it is damaged: its crc32 does not match")
    _check_metadata(metadata)

    policy = Policy({role: _empty_network(metadata, role) for role in metadata["roles"].split(",")}, metadata)
    # A run's latest checkpoint also holds the optimiser's state.
    weights = {name: t for name, t in tensors.items() if name.partition(".")[0] in policy}
    for name, tensor in weights.items():
        if not tensor.isfinite().all():
            raise ValueError(f"tensor {name} holds a number that is not finite")
    policy.load_state_dict(weights, assign=True)
    return policy


def _check_metadata(metadata: Mapping[str, str]) -> None:
    if (version := metadata.get("format_version")) not in _FORMAT_VERSIONS:
        raise ValueError(
            f"it has format version {version!r}, and this Hamelin reads 1 to {_FORMAT_VERSIONS[-1]}"
        )
    for key in ("game", "roles", "view_version", "hold"):
        if not metadata.get(key):
            raise ValueError(f"its metadata lacks {key}")
    if not metadata["view_version"].isdecimal():
        raise ValueError("its view_version is not a whole number")
    if not metadata["hold"].isdecimal() or int(metadata["hold"]) < 1:
        raise ValueError("its hold is not a whole number from 1 up")
    try:
        msgspec.json.decode(metadata.get("view_params", "{}"), type=dict)
    except msgspec.DecodeError:
        raise ValueError("its view_params is not a JSON object") from None


def _empty_network(metadata: Mapping[str, str], role: str) -> Network:
    key = f"network.{role}"
    if key not in metadata:
        raise ValueError(f"its metadata lacks {key}")
    try:
        layout = _layouts.parse(metadata[key])
    except (msgspec.DecodeError, ValueError) as error:
        raise ValueError(f"the layout in {key} is damaged: {error}") from error
    # Without storage, the layers draw nothing from the caller's random generator.
    with torch.device("meta"):
        return Network(layout)


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> str:
    covered = [(key + metadata[key]).encode() for key in sorted(metadata)]
    covered += [name.encode() + tensors[name].numpy().tobytes() for name in sorted(tensors)]
    return f"{zlib.crc32(b''.join(covered)):08x}"
