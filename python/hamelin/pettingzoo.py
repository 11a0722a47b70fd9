"""PettingZoo's ParallelEnv."""

from collections.abc import Iterator, Mapping
from copy import copy
from operator import itemgetter
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.spaces import Space
from gymnasium.utils import EzPickle

from hamelin._adapters import RENDER_METADATA, check_render_mode, curriculum, make_batch
from hamelin._role import checked_actions
from hamelin.envs import Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step

Infos = dict[str, dict[str, Any]]


def _non_zero(names: list[str], values: Array) -> Iterator[tuple[str, Any]]:
    """The agents whose value in the only env is not zero, each with that value."""
    return filter(itemgetter(1), zip(names, values.tolist()[0], strict=True))


class ParallelEnv(pettingzoo.ParallelEnv, EzPickle):  # type: ignore[misc]
    """One game, with an agent named role_slot for each slot.

    The roster is fixed and all agents end together, which is what RLlib and TorchRL need. An agent's
    info says whether it is "active"; the actions of the others are ignored and may be left out.
    """

    def __init__(
        self, game: str, render_mode: str | None = None, max_cycles: int | None = None, **settings: Any
    ):
        EzPickle.__init__(self, game, render_mode, max_cycles, **settings)
        self.metadata = {**RENDER_METADATA, "name": f"hamelin_{game}", "is_parallelizable": True}
        self.render_mode = check_render_mode(render_mode)
        self.max_cycles = max_cycles
        self._game, self._settings = game, settings
        self._changes: dict[str, Any] = {}
        self.batch, self._batch_cycles = self._make_batch(), max_cycles
        self._names = {role: [f"{role}_{slot}" for slot in range(n)] for role, n in self.batch.slots.items()}
        roles = {name: role for role, names in self._names.items() for name in names}
        self.possible_agents = list(roles)
        self.agents: list[str] = []
        # Copies, so that seeding one agent's space leaves the others alone.
        self.observation_spaces = {
            name: copy(self.batch.observation_space[role]) for name, role in roles.items()
        }
        self.action_spaces = {name: copy(self.batch.action_space[role]) for name, role in roles.items()}
        self._actions = {
            role: np.zeros((1, self.batch.slots[role], *(space.shape or ())))
            for role, space in self.batch.action_space.items()
        }
        # Copying a dict takes a tenth of the time of building one.
        self._no_rewards, self._no_ends = dict.fromkeys(roles, 0.0), dict.fromkeys(roles, False)
        self._active: dict[str, Array] = {}
        self.episode: Episode | None = None
        """The episode that has just ended, with its score and seed."""

    def _make_batch(self) -> Envs:
        settings = self._settings | ({"max_steps": self.max_cycles} if self.max_cycles else {})
        return make_batch(self._game, settings, num_envs=1, autoreset="disabled")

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
        if self.max_cycles != self._batch_cycles:  # PettingZoo's users assign to it
            self.batch.close()
            self.batch, self._batch_cycles = self._make_batch(), self.max_cycles
            self.batch.reset(params=self._changes)
        step = self.batch.reset(seed, params=curriculum(options))
        self._changes.update(curriculum(options) or {})
        self.agents, self.episode = list(self.possible_agents), None
        infos = self._blank_infos()
        return self._observe(step, infos), infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RequestError("no episode is under way; call reset")
        self.batch.send({role: self._gather(role, actions) for role in self._names})
        # The server is stepping meanwhile.
        infos = self._blank_infos()
        rewards, terminated, truncated = self._no_rewards.copy(), self._no_ends.copy(), self._no_ends.copy()
        step = self.batch.recv()
        for role, names in self._names.items():
            rewards.update(_non_zero(names, step.reward[role]))
        if step.episodes:
            self.agents, self.episode = [], step.episodes[0]
            for name, info in infos.items():
                terminated[name], truncated[name] = step.terminated.item(), step.truncated.item()
                info["score"] = self.episode["score"]
        return self._observe(step, infos), rewards, terminated, truncated, infos

    def _gather(self, role: str, actions: Mapping[str, Any]) -> Array:
        names, active, rows = self._names[role], self._active[role], self._actions[role]
        try:
            given = [actions[names[slot]] for slot in active.tolist()]
        except KeyError as missing:
            raise RequestError(f"actions lacks the active agent {missing}") from None
        rows[0][active] = checked_actions(role, given, (len(active), *rows.shape[2:]))
        return rows

    def _blank_infos(self) -> Infos:
        """Every info has the same keys on every step, since TorchRL takes its specs from the first."""
        blank = {"active": False, "slot_done": False, "score": 0.0} | (
            {"refused": 0} if self.batch.refusals else {}
        )
        return {name: blank.copy() for name in self.possible_agents}

    def _observe(self, step: Step, infos: Infos) -> dict[str, Array]:
        """Fills in what is not blank, which is little where most slots are empty."""
        obs: dict[str, Array] = {}
        for role, names in self._names.items():
            obs.update(zip(names, step.obs[role][0], strict=True))
            self._active[role] = step.active[role][0].nonzero()[0]
            for slot in self._active[role].tolist():
                infos[names[slot]]["active"] = True
            for name, left in _non_zero(names, step.slot_done[role]):
                infos[name]["slot_done"] = left
            if self.batch.refusals:
                for name, code in _non_zero(names, step.info["refused"][role]):
                    infos[name]["refused"] = code
            if role in step.action_mask:
                # For several parts PettingZoo reads "action_mask" as a tuple, which TorchRL cannot take.
                key = "action_mask" if len(self.batch.action_parts[role]) == 1 else "action_masks"
                for name, mask in zip(names, step.action_mask[role][0].view(np.int8), strict=True):
                    infos[name][key] = mask
        return obs

    def state(self) -> Array:
        state: Array = self.batch.state()[0]
        return state

    def render(self) -> Array | None:
        return self.batch.render() if self.render_mode else None

    def close(self) -> None:
        self.batch.close()
