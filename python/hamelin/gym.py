"""Gymnasium's Env and VectorEnv, in which one policy plays all the slots of one role.

The slots' observations and actions lie end to end in flat vectors, and their rewards are summed.
"""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from hamelin import spaces
from hamelin._adapters import RENDER_METADATA, check_render_mode, curriculum, make_for_role
from hamelin._seeds import Seeds
from hamelin.envs import Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Step

_IDS: dict[str, dict[str, Any]] = {
    "Pipers-v0": {"game": "pipers", "role": "piper", "limit": 6000},
    "ChemotaxisController-v0": {"game": "chemotaxis", "role": "controller"},
    "ChemotaxisAgent-v0": {"game": "chemotaxis", "role": "agent"},
    "RescueFire-v0": {"game": "rescue", "role": "fire"},
    "RescuePolice-v0": {"game": "rescue", "role": "police"},
    "RescueAmbulance-v0": {"game": "rescue", "role": "ambulance"},
    "RescueCentre-v0": {"game": "rescue", "role": "centre"},
}
_AUTORESET = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "disabled",
}
_EPISODE_KEYS = {
    "score": np.float64,
    "seed": np.uint64,
    "length": np.int64,
    "finished": np.bool_,
    "reason": np.object_,
}


def register_ids() -> None:
    for name, kwargs in _IDS.items():
        gymnasium.register(
            f"hamelin/{name}", "hamelin.gym:Env", vector_entry_point="hamelin.gym:VectorEnv", kwargs=kwargs
        )


class _Team:
    """Translates between a role's slots and flat vectors."""

    def __init__(self, envs: Envs, role: str) -> None:
        self.envs, self.role = envs, role
        slots = envs.slots[role]
        self.observation_space = spaces.tiled(envs.observation_space[role], slots)
        self.action_space = spaces.action_space(envs.action_parts[role] * slots)
        self._shape = (envs.num_envs, slots, *(envs.action_space[role].shape or ()))

    def step(self, actions: Any) -> Step:
        actions = np.asarray(actions)
        # Reshaping [slots, envs] would hand each action to the wrong agent.
        envs_first = actions.ndim < 2 or self._shape[0] in (1, len(actions))
        if envs_first and actions.size == math.prod(self._shape):
            actions = actions.reshape(self._shape)
        return self.envs.step({self.role: actions})

    def slot_arrays(self, step: Step) -> dict[str, Array]:
        """What goes into every info, each as [envs, n]."""
        role = self.role
        found = {"active": step.active[role], "slot_done": step.slot_done[role], "rewards": step.reward[role]}
        if role in step.action_mask:
            found["action_mask"] = step.action_mask[role].reshape(self.envs.num_envs, -1)
        if "refused" in step.info:
            found["refused"] = step.info["refused"][role]
        return found


class Env(gymnasium.Env[Array, Any], EzPickle):
    """One game. Besides `role` and `render_mode` it takes the arguments of `hamelin.make`."""

    metadata = RENDER_METADATA

    def __init__(self, game: str, role: str | None = None, render_mode: str | None = None, **settings: Any):
        EzPickle.__init__(self, game, role, render_mode, **settings)
        self.render_mode = check_render_mode(render_mode)
        self.batch, self.role = make_for_role(game, role, settings, num_envs=1, autoreset="disabled")
        self._team = _Team(self.batch, self.role)
        self.observation_space, self.action_space = self._team.observation_space, self._team.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._observe(self.batch.reset(seed, params=curriculum(options)))

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        step = self._team.step(action)
        obs, info = self._observe(step)
        for episode in step.episodes:
            info.update((key, value) for key, value in episode.items() if key in _EPISODE_KEYS)
        reward = sum(info["rewards"].tolist())
        return obs, reward, step.terminated.item(), step.truncated.item(), info

    def _observe(self, step: Step) -> tuple[Array, dict[str, Any]]:
        self._last = step
        return step.obs[self.role].ravel(), {key: a[0] for key, a in self._team.slot_arrays(step).items()}

    def action_masks(self) -> Array:
        """The current mask, under the name that sb3-contrib's MaskablePPO looks for."""
        return self._last.action_mask[self.role].ravel()

    def render(self) -> Any:
        return self.batch.render() if self.render_mode else None

    def close(self) -> None:
        self.batch.close()


class VectorEnv(gymnasium.vector.VectorEnv[Array, Any, Array]):
    """The native batch, as `gymnasium.make_vec` gives it."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: str,
        role: str | None = None,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode)
        if "autoreset" in settings:
            raise RequestError("a VectorEnv takes autoreset_mode= in place of autoreset=")
        settings, autoreset = {"max_steps": max_episode_steps, **settings}, _AUTORESET[self.autoreset_mode]
        self.batch, self.role = make_for_role(game, role, settings, num_envs=num_envs, autoreset=autoreset)
        self._team = _Team(self.batch, self.role)
        self.num_envs = num_envs
        self.single_observation_space = self._team.observation_space
        self.single_action_space = self._team.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._everywhere = np.ones(num_envs, bool)
        self._each_slot = np.ones(self.batch.slots[self.role])

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(seed, int):
            super().reset(seed=seed)
        mask = options.get("reset_mask") if options else None
        if mask is not None and not np.any(mask):
            raise RequestError("reset_mask picks no env")
        return self._observe(self.batch.reset(seed, mask=mask, params=curriculum(options)))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        step = self._team.step(actions)
        obs, infos = self._observe(step)
        if step.episodes:
            infos.update(self._endings(step))
        reward = np.einsum("es,s->e", step.reward[self.role].astype(np.float64), self._each_slot)
        return obs, reward, step.terminated, step.truncated, infos

    def _observe(self, step: Step) -> tuple[Array, dict[str, Any]]:
        infos = self._team.slot_arrays(step)
        infos.update({f"_{key}": self._everywhere.copy() for key in infos})
        return step.obs[self.role].reshape(self.num_envs, -1), infos

    def _endings(self, step: Step) -> dict[str, Any]:
        ended = step.terminated | step.truncated
        infos: dict[str, Any] = {}
        for key, dtype in _EPISODE_KEYS.items():
            infos[key], infos[f"_{key}"] = np.zeros(self.num_envs, dtype), ended.copy()
            infos[key][ended] = [episode[key] for episode in step.episodes]  # type: ignore[literal-required]
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return infos
        final_obs = np.full(self.num_envs, None)
        for episode, obs in zip(step.episodes, step.final_obs[self.role], strict=True):
            final_obs[episode["env"]] = obs.ravel()
        return {"final_obs": final_obs, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def render(self) -> Any:
        return tuple(map(self.batch.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.close()
