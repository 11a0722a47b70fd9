"""PettingZoo's ParallelEnv."""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import compress
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.spaces import Space

from hamelin import _adapters
from hamelin._adapters import RENDER_METADATA, Adapter, check_render_mode, make_batch, step_limit
from hamelin._role import checked_actions
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step

Infos = dict[str, dict[str, Any]]


def _non_zero(names: list[str], by_slot: Array) -> Iterator[tuple[str, Any]]:
    """The agents whose value in the only env is not zero, each with that value."""
    values = by_slot.tolist()[0]
    return zip(compress(names, values), filter(None, values), strict=True)


class ParallelEnv(Adapter, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """One game, with an agent named role_slot for each slot.

    The roster is fixed and all agents end together, which is what RLlib and TorchRL need. An agent's
    info says whether it is "active"; the actions of the others are ignored and may be left out.
    """

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        max_steps: int | None = None,
        **settings: Any,
    ) -> None:
        name = "hamelin_" + game.replace("/", "_")  # Libraries name files after it.
        self.metadata = {**RENDER_METADATA, "name": name, "is_parallelizable": True}
        self.render_mode = check_render_mode(render_mode)
        self.max_cycles, self._max_steps = max_cycles, max_steps
        self._batch_limit = step_limit(max_cycles, max_steps)
        self.batch = make_batch(game, settings, num_envs=1, autoreset="disabled", max_steps=self._batch_limit)
        self._names = {role: [f"{role}_{slot}" for slot in range(n)] for role, n in self.batch.slots.items()}
        roles = {name: role for role, names in self._names.items() for name in names}
        self.possible_agents, self._roster = list(roles), list(roles)
        # Copies, so that seeding one agent's space leaves the others alone.
        self.observation_spaces = {
            name: copy(self.batch.observation_space[role]) for name, role in roles.items()
        }
        self.action_spaces = {name: copy(self.batch.action_space[role]) for name, role in roles.items()}
        self._actions = {
            role: np.zeros((1, self.batch.slots[role], *(space.shape or ())))
            for role, space in self.batch.action_space.items()
        }
        self._masked = self.batch.discrete_roles if self.batch.flat_actions else self.batch.masked_roles
        # For several parts PettingZoo reads "action_mask" as a tuple, which TorchRL cannot take.
        self._mask_keys = {
            name: "action_mask" if len(role.parts) == 1 else "action_masks"
            for name, role in self._masked.items()
        }
        # Copying a dict takes a tenth of the time of building one.
        self._no_rewards, self._no_ends = dict.fromkeys(roles, 0.0), dict.fromkeys(roles, False)
        self._blank_info: dict[str, Any] = {"active": False, "slot_done": False, "score": 0.0, "reason": 0}
        if self.batch.refusals:
            self._blank_info["refused"] = 0

    @property
    def agents(self) -> list[str]:
        return self._roster if self.batch.under_way else []

    @property
    def episode(self) -> Episode | None:
        """The episode that has just ended, with its score and seed."""
        return self.batch.episodes[0] if self.batch.episodes else None

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    @property
    def state_space(self) -> Space[Any]:
        return self.batch.state_space

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], Infos]:
        limit = step_limit(self.max_cycles, self._max_steps)
        if limit != self._batch_limit:  # PettingZoo's users assign to max_cycles
            outdated = self.batch
            self.batch = outdated.clone(max_steps=limit)
            outdated.close()
            self._batch_limit = limit
        step = self.batch.reset_as_library(seed, options)
        self._roster, infos = list(self.possible_agents), self._blank_infos()
        return self._observe(step, infos), infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.batch.under_way:
            raise RequestError("no episode is under way; call reset")
        self.batch.send({role: self._gather(role, actions) for role in self._names})
        # The server is stepping meanwhile.
        infos = self._blank_infos()
        rewards, terminated, truncated = self._no_rewards.copy(), self._no_ends.copy(), self._no_ends.copy()
        step = self.batch.recv()
        for role, names in self._names.items():
            rewards.update(_non_zero(names, step.reward[role]))
        for episode in step.episodes:
            terminated = dict.fromkeys(infos, step.terminated.item())
            truncated = dict.fromkeys(infos, step.truncated.item())
            result = {"score": _adapters.numeric_score(episode), "reason": _adapters.reason_code(episode)}
            for info in infos.values():
                info.update(result)
        return self._observe(step, infos), rewards, terminated, truncated, infos

    def _gather(self, role: str, actions: Mapping[str, Any]) -> Array:
        names, active, rows = self._names[role], self.batch.active[role].nonzero()[1], self._actions[role]
        try:
            given = [actions[names[slot]] for slot in active.tolist()]
        except KeyError as missing:
            raise RequestError(f"actions lacks the active agent {missing}") from None
        rows[0][active] = checked_actions(role, given, (len(active), *rows.shape[2:]))
        return rows

    def _blank_infos(self) -> Infos:
        """Every info has the same keys on every step, since TorchRL takes its specs from the first."""
        infos = {}
        for role, names in self._names.items():
            blank = self._blank_info
            if key := self._mask_keys.get(role):
                blank = blank | {key: self._masked[role].empty_mask.astype(np.int8)}
            for name in names:
                infos[name] = blank.copy()
        return infos

    def _observe(self, step: Step, infos: Infos) -> dict[str, Array]:
        """Fills in what is not blank. Inactive slots share one array, since there can be thousands."""
        obs: dict[str, Array] = {}
        for role, names in self._names.items():
            rows, active = step.obs[role][0], step.active[role].nonzero()[1].tolist()
            shown = range(len(names)) if step.episodes else active
            if len(shown) < len(names):
                obs.update(dict.fromkeys(names, np.zeros(rows.shape[1], rows.dtype)))
            for slot in shown:
                obs[names[slot]] = rows[slot]
            for slot in active:
                infos[names[slot]]["active"] = True
            if key := self._mask_keys.get(role):
                masks = step.action_mask[role][0].view(np.int8)
                for slot in shown:
                    infos[names[slot]][key] = masks[slot]
            for name in compress(names, step.slot_done[role].tobytes()):
                infos[name]["slot_done"] = True
            if self.batch.refusals:
                for name, code in _non_zero(names, step.info["refused"][role]):
                    infos[name]["refused"] = code
        if step.ticks is not None:
            for info in infos.values():
                info["ticks"] = step.ticks.item()
        return obs

    def state(self) -> Array:
        state: Array = self.batch.state()[0]
        return state

    def render(self) -> Array | None:
        return self.batch.render() if self.render_mode else None

    def close(self) -> None:
        self.batch.close()
