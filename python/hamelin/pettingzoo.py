"""PettingZoo's ParallelEnv."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.spaces import Space
from gymnasium.utils import EzPickle

from hamelin._adapters import RENDER_METADATA, check_render_mode, curriculum, make_batch
from hamelin.envs import Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step

Infos = dict[str, dict[str, Any]]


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
        self._no_action = {
            role: np.zeros(space.shape) if space.shape else 0
            for role, space in self.batch.action_space.items()
        }
        self._active: dict[str, list[bool]] = {}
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
        return self._observe(step)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RequestError("no episode is under way; call reset")
        step = self.batch.step({role: [self._gather(role, actions)] for role in self._names})
        self.episode = step.episodes[0] if step.episodes else None
        terminated, truncated = step.terminated.item(), step.truncated.item()
        if terminated or truncated:
            self.agents = []
        names = self.possible_agents
        rewards = [reward for role in self._names for reward in step.reward[role][0].tolist()]
        obs, infos = self._observe(step)
        return (
            obs,
            dict(zip(names, rewards, strict=True)),
            dict.fromkeys(names, terminated),
            dict.fromkeys(names, truncated),
            infos,
        )

    def _gather(self, role: str, actions: Mapping[str, Any]) -> list[Any]:
        try:
            return [
                actions[name] if active else self._no_action[role]
                for name, active in zip(self._names[role], self._active[role], strict=True)
            ]
        except KeyError as missing:
            raise RequestError(f"actions lacks the active agent {missing}") from None

    def _observe(self, step: Step) -> tuple[dict[str, Array], Infos]:
        obs: dict[str, Array] = {}
        infos: Infos = {}
        # Every info has the same keys on every step, since TorchRL takes its specs from the first.
        score = self.episode["score"] if self.episode else 0.0
        for role, names in self._names.items():
            obs.update(zip(names, step.obs[role][0], strict=True))
            active = self._active[role] = step.active[role][0].tolist()
            for name, acts, left in zip(names, active, step.slot_done[role][0].tolist(), strict=True):
                infos[name] = {"active": acts, "slot_done": left, "score": score}
            if role in step.action_mask:
                # For several parts PettingZoo reads "action_mask" as a tuple, which TorchRL cannot take.
                key = "action_mask" if len(self.batch.action_parts[role]) == 1 else "action_masks"
                for name, mask in zip(names, step.action_mask[role][0].view(np.int8), strict=True):
                    infos[name][key] = mask
            if "refused" in step.info:
                for name, code in zip(names, step.info["refused"][role][0].tolist(), strict=True):
                    infos[name]["refused"] = code
        return obs, infos

    def state(self) -> Array:
        state: Array = self.batch.state()[0]
        return state

    def render(self) -> Array | None:
        return self.batch.render() if self.render_mode else None

    def close(self) -> None:
        self.batch.close()
