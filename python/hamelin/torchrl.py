"""TorchRL's batched multi-agent env, laid out as its VmasEnv is."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, MultiCategorical, TensorSpec, Unbounded
from torchrl.envs import EnvBase

from hamelin._adapters import Adapter, make_batch, numeric_score
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step

_ENDS = ("done", "terminated", "truncated")


class Env(Adapter, EnvBase):  # type: ignore[misc]
    """`num_envs` games, with a group for each role that you play.

    A group holds "observation", "mask" (who acts), "reward" and "action", and "action_mask" if its actions
    are choices. The root holds the done flags, "state", and "score", which is 0 until the episode ends.
    Where agents choose their holds, it also has the step's "ticks".

    Args:
        game: As in `hamelin.make`.
        num_envs: How many games.
        state: False leaves out "state", which only a central critic needs.
        seed: For the first reset, as `set_seed` gives it.
        device: Where the tensors are put. The games run on the CPU.
        **settings: The other arguments of `hamelin.make`.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        state: bool = True,
        seed: int | None = None,
        device: torch.device | str | None = None,
        **settings: Any,
    ) -> None:
        batch = make_batch(game, settings, num_envs=num_envs, autoreset="wait")
        super().__init__(device=device, batch_size=(num_envs,))
        self.batch, self._with_state, self._next_seed = batch, state, seed
        self.group_map = {role: [f"{role}_{i}" for i in range(n)] for role, n in batch.slots.items()}
        self._group_sizes = {role: torch.Size((num_envs, n)) for role, n in batch.slots.items()}
        # TorchRL shows an ended env as done until it is reset; the batch does so for one step.
        self._terminated, self._truncated = np.zeros(num_envs, bool), np.zeros(num_envs, bool)
        self._scores = np.zeros(num_envs, np.float32)
        self._restarts = batch.restarts
        self._episodes: list[Episode] = []
        self._make_specs()
        self.is_closed = False

    @property
    def episodes(self) -> list[Episode]:
        """Those that ended on the last step, even if TorchRL has reset their envs since."""
        return self._episodes

    def _make_specs(self) -> None:
        batch, size = self.batch, self.batch_size
        observation, action, reward, done = (Composite(shape=size) for _ in range(4))
        for role, shape in self._group_sizes.items():
            group = Composite(shape=shape)
            group["observation"], group["mask"] = _box(batch.observation_space[role], shape), _flags(shape)
            if discrete := batch.discrete_roles.get(role):
                group["action_mask"] = Binary(shape=(*shape, discrete.mask_size), dtype=torch.bool)
            if batch.open_roster[role]:
                # Losses read these flags. They are not in the done spec, since they call for no reset.
                group.update({key: _flags((*shape, 1)) for key in _ENDS})
            observation[role] = group
            action[role] = Composite(action=_action_spec(batch.action_space[role], shape), shape=shape)
            reward[role] = Composite(reward=Unbounded((*shape, 1)), shape=shape)
        for key in _ENDS:
            done[key] = _flags((*size, 1))
        observation["score"] = Unbounded((*size, 1))
        if batch.chosen_holds:
            observation["ticks"] = Unbounded((*size, 1), dtype=torch.int32)
        if self._with_state:
            observation["state"] = _box(batch.state_space, size)
        self.full_observation_spec, self.full_action_spec = observation, action
        self.full_reward_spec, self.full_done_spec = reward, done

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: TensorDictBase | None = None, **options: Any) -> TensorDictBase:
        """Takes the options of `Envs.reset`, such as `params`."""
        chosen = None if tensordict is None else tensordict.get("_reset", None)
        mask = None if chosen is None else chosen.numpy(force=True).reshape(-1)
        self._follow_batch()
        step = self.batch.reset(options.pop("seed", self._next_seed), mask=mask, **options)
        self._next_seed = None
        self._clear_ends(... if mask is None else mask)
        return self._observe(step, rewards=False)

    def _follow_batch(self) -> None:
        """If the user has reset or restored the batch itself, an env in which agents act is not done."""
        if self._restarts != self.batch.restarts:
            self._clear_ends(np.hstack(list(self.batch.active.values())).any(axis=1))

    def _clear_ends(self, envs: Any) -> None:
        for array in (self._terminated, self._truncated, self._scores):
            array[envs] = 0
        self._restarts = self.batch.restarts

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        self._follow_batch()
        chosen = tensordict.get("_step", None)
        if chosen is not None and not all(
            chosen.numpy(force=True).ravel() | self._terminated | self._truncated
        ):
            raise RequestError("_step may leave out only the envs whose episodes have ended")
        step = self.batch.step(
            {role: tensordict[role]["action"].numpy(force=True) for role in self.group_map}
        )
        self._episodes = step.episodes
        if step.episodes:
            self._scores[step.terminated | step.truncated] = list(map(numeric_score, step.episodes))
            self._terminated |= step.terminated
            self._truncated |= step.truncated
        return self._observe(step, rewards=True)

    def _observe(self, step: Step, rewards: bool) -> TensorDictBase:
        terminated, truncated = self._terminated[:, None].copy(), self._truncated[:, None].copy()
        root = _ends(terminated, truncated) | {"score": self._scores[:, None].copy()}
        if step.ticks is not None:
            root["ticks"] = step.ticks[:, None]
        if self._with_state:
            root["state"] = self.batch.state()
        tensors = _tensors(root)
        for role, size in self._group_sizes.items():
            group = {"observation": step.obs[role], "mask": step.active[role]}
            if role in self.batch.discrete_roles:
                group["action_mask"] = step.action_mask[role]
            if rewards:
                group["reward"] = step.reward[role][..., None]
            if self.batch.open_roster[role]:
                # A newcomer may already hold the slot, so no value is carried over from it.
                left = (step.slot_done[role][..., None] & rewards) | terminated[:, None]
                group |= _ends(left, truncated[:, None] & ~left)
            tensors[role] = _unchecked(_tensors(group), size)
        result = _unchecked(tensors, self.batch_size)
        return result if self.device is None else result.to(self.device)

    def render(self, mode: str = "rgb_array") -> Array:
        """A picture of the first game."""
        if mode != "rgb_array":
            raise RequestError(f"mode is {mode!r}; allowed: 'rgb_array'")
        return self.batch.render()

    def close(self, *, raise_if_closed: bool = True) -> None:
        self.batch.close()
        super().close(raise_if_closed=raise_if_closed)


def _ends(terminated: Array, truncated: Array) -> dict[str, Array]:
    return {"done": terminated | truncated, "terminated": terminated, "truncated": truncated}


def _tensors(arrays: Mapping[str, Array]) -> dict[str, Any]:
    return {key: torch.from_numpy(array) for key, array in arrays.items()}


def _unchecked(tensors: dict[Any, Any], size: torch.Size) -> TensorDict:
    """As TorchRL's own envs do, since checking the shapes takes longer than a small batch's step."""
    return TensorDict._new_unsafe(tensors, batch_size=size)


def _flags(shape: tuple[int, ...]) -> TensorSpec:
    return Categorical(2, shape, dtype=torch.bool)


def _box(space: spaces.Box, shape: tuple[int, ...], dtype: torch.dtype | None = None) -> TensorSpec:
    low, high = torch.tensor(space.low, dtype=dtype), torch.tensor(space.high, dtype=dtype)
    return Bounded(low, high, space.shape, dtype=low.dtype).expand(*shape, *space.shape)


def _action_spec(space: spaces.Space[Any], shape: tuple[int, ...]) -> TensorSpec:
    if isinstance(space, spaces.Discrete):
        return Categorical(int(space.n), shape)
    if isinstance(space, spaces.MultiDiscrete):
        return MultiCategorical(space.nvec.tolist(), (*shape, *space.shape))
    assert isinstance(space, spaces.Box)
    return _box(space, shape, torch.float32)
