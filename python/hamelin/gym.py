"""Gymnasium's Env and VectorEnv, in which one policy plays all the slots of one role.

The slots' observations and actions lie end to end in flat vectors, and their rewards are summed.
"""

import json
import math
import subprocess
import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from hamelin import _adapters, spaces
from hamelin._adapters import (
    RENDER_METADATA,
    Adapter,
    check_render_mode,
    make_for_role,
    reason_code,
    step_limit,
)
from hamelin._binary import binary
from hamelin._masks import MaskFormat
from hamelin._seeds import Seeds
from hamelin.envs import Envs
from hamelin.errors import HamelinError, RequestError
from hamelin.step import Array, Step

Info = dict[str, Any]

_AUTORESET = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "disabled",
}


def register_ids() -> None:
    """Registers the ids that the binary's games and tasks declare."""
    try:
        games = json.loads(subprocess.check_output([binary(), "list", "--json"]))["games"]
    except (HamelinError, OSError, ValueError, subprocess.CalledProcessError) as error:
        # A client of a remote server needs no binary, so the import goes on.
        warnings.warn(f"Hamelin's Gymnasium ids are not registered: {error}", stacklevel=2)
        return
    for game in games:
        for env in game["gymnasium"]:
            _register(f"hamelin/{env['id']}", {"game": game["name"], "role": env["role"], **env["params"]})
        for task in game.get("tasks", ()):
            if "gymnasium" in task:
                _register(task["gymnasium"], {"game": task["id"], "role": task["role"]})


def _register(name: str, arguments: Info) -> None:
    gymnasium.register(
        name, entry_point="hamelin.gym:Env", vector_entry_point="hamelin.gym:VectorEnv", kwargs=arguments
    )


class _Team:
    """The spaces of all of a role's slots, as one agent's."""

    def __init__(self, batch: Envs, role: str) -> None:
        slots = batch.slots[role]
        parts = batch.action_parts[role] * slots
        self.observation_space = spaces.tiled(batch.observation_space[role], slots)
        self.action_space = spaces.action_space(parts)
        self.masks = MaskFormat([part["choices"] for part in batch.action_parts[role]], slots)
        self._shape = (batch.num_envs, slots, *(batch.action_space[role].shape or ()))
        self._size = math.prod(self._shape)

    def by_slot(self, actions: Any) -> Any:
        """Gives flat actions the batch's shape. The batch refuses any others."""
        actions = np.asarray(actions)
        # Reshaping [slots, envs] would hand each action to the wrong agent.
        envs_first = actions.ndim < 2 or self._shape[0] in (1, len(actions))
        return actions.reshape(self._shape) if envs_first and actions.size == self._size else actions


class Env(Adapter, gymnasium.Env[Array, Any]):
    """One game. Besides `role` and `render_mode` it takes the arguments of `hamelin.make`."""

    metadata = RENDER_METADATA

    def __init__(
        self, game: str, role: str | None = None, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.batch, self.role = make_for_role(
            game, role, settings, num_envs=1, autoreset="disabled", episode_info=True
        )
        self._team = _Team(self.batch, self.role)
        self.observation_space, self.action_space = self._team.observation_space, self._team.action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        # A seed from a vector env's infos is a numpy integer, which Gymnasium refuses.
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        step = self.batch.reset_as_library(seed, options)
        info, mask = self._blank_info()
        self._fill(info, mask, step)
        return step.obs[self.role].ravel(), info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        self.batch.send({self.role: self._team.by_slot(action)})
        # The server is stepping meanwhile.
        info, mask = self._blank_info()
        step = self.batch.recv()
        self._fill(info, mask, step)
        obs, reward = step.obs[self.role].ravel(), sum(info["rewards"].tolist())
        if not step.episodes:
            return obs, reward, False, False, info
        info["finished"], info["reason"] = step.episodes[0]["finished"], reason_code(step.episodes[0])
        return obs, reward, step.terminated.item(), step.truncated.item(), info

    def _blank_info(self) -> tuple[Info, Array | None]:
        """What does not depend on the step, and the array to fill with its mask."""
        info: Info = {"finished": False, "reason": _adapters.NO_REASON}
        mask = None
        if self.role in self.batch.masked_roles and not self.batch.open_roster[self.role]:
            mask, info["action_mask"] = self._team.masks.unfilled()
        return info, mask

    def _fill(self, info: Info, mask: Array | None, step: Step) -> None:
        role, extra = self.role, step.info
        info["active"], info["slot_done"] = step.active[role][0], step.slot_done[role][0]
        info["rewards"], info["seed"] = step.reward[role][0], extra["seed"].view(np.int64).item()
        info["score"], info["length"] = extra["score"].item(), extra["length"].item()
        if mask is not None:
            mask[...] = step.action_mask[role].ravel()
        elif role in self.batch.masked_roles:
            # An episode's last step shows its agents, though none is active.
            in_use = self.batch.slots[role] if step.episodes else info["active"].tobytes().rfind(1) + 1
            info["action_mask"] = self._team.masks.of_one(step.action_mask[role][0], in_use)
        if "refused" in extra:
            info["refused"] = extra["refused"][role][0]
        if step.ticks is not None:
            info["ticks"] = step.ticks.item()

    def action_masks(self) -> Array:
        """The current mask as one flat array, which is what sb3-contrib's MaskablePPO looks for."""
        return self.batch.mask_of(self.role).flatten()

    def render(self) -> Any:
        return self.batch.render() if self.render_mode else None

    def close(self) -> None:
        self.batch.close()


class VectorEnv(Adapter, gymnasium.vector.VectorEnv[Array, Any, Array]):
    """The native batch, as `gymnasium.make_vec` gives it. It reports as a SyncVectorEnv of Envs does."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: str,
        role: str | None = None,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        max_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode)
        if "autoreset" in settings:
            raise RequestError("a VectorEnv takes autoreset_mode= in place of autoreset=")
        self.batch, self.role = make_for_role(
            game,
            role,
            settings,
            num_envs=num_envs,
            autoreset=_AUTORESET[self.autoreset_mode],
            max_steps=step_limit(max_steps, max_episode_steps),
            episode_info=True,
        )
        self._max_steps, self._max_episode_steps = max_steps, max_episode_steps
        self._team = _Team(self.batch, self.role)
        self.num_envs = num_envs
        self.single_observation_space = self._team.observation_space
        self.single_action_space = self._team.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._each_slot = np.ones(self.batch.slots[self.role])
        keys = ["active", "slot_done", "rewards", "score", "seed", "length", "finished", "reason"]
        keys += ["action_mask"] if self.role in self.batch.masked_roles else []
        keys += ["refused"] if self.batch.refusals else []
        keys += ["ticks"] if self.batch.chosen_holds else []
        self._presence_keys = [f"_{key}" for key in keys]
        self._everywhere = np.ones(num_envs, bool)

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Array, Info]:
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        mask = options.get("reset_mask") if options else None
        if mask is not None and not np.any(mask):
            raise RequestError("reset_mask picks no env")
        step = self.batch.reset_as_library(seed, options, mask)
        chosen = self._everywhere if mask is None else np.asarray(mask, bool)
        infos = self._filled(self._blank_infos(chosen), step)
        for array in infos.values():
            array[~chosen] = 0
        return step.obs[self.role].reshape(self.num_envs, -1), infos

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        self.batch.send({self.role: self._team.by_slot(actions)})
        # The server is stepping meanwhile.
        infos = self._blank_infos(self._everywhere)
        step = self.batch.recv()
        infos = self._filled(infos, step)
        reward = np.einsum("es,s->e", infos["rewards"].astype(np.float64), self._each_slot)
        if step.episodes:
            self._report_endings(step, infos)
        return step.obs[self.role].reshape(self.num_envs, -1), reward, step.terminated, step.truncated, infos

    def _blank_infos(self, present: Array) -> Info:
        """What does not depend on the step. Each `_key` says for which envs `key` holds a value."""
        infos = {key: present.copy() for key in self._presence_keys}
        infos["finished"], infos["reason"] = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, np.int64)
        return infos

    def _filled(self, infos: Info, step: Step) -> Info:
        role, extra = self.role, step.info
        infos["active"], infos["slot_done"] = step.active[role], step.slot_done[role]
        # Seeds are signed, since PyTorch cannot index into uint64.
        infos["rewards"], infos["seed"] = step.reward[role], extra["seed"].view(np.int64)
        infos["score"], infos["length"] = extra["score"], extra["length"]
        if role in self.batch.masked_roles:
            infos["action_mask"] = self._team.masks.of_many(step.action_mask[role])
        if "refused" in extra:
            infos["refused"] = extra["refused"][role]
        if step.ticks is not None:
            infos["ticks"] = step.ticks.astype(np.int64)
        return infos

    def _report_endings(self, step: Step, infos: Info) -> None:
        ended = step.terminated | step.truncated
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        last = self._split_off_final_infos(step, infos, ended) if same_step else infos
        last["finished"][...] = step.terminated
        if "reason" in step.info:
            last["reason"][ended] = [reason_code(episode) for episode in step.episodes]
        if self._max_episode_steps:
            last_obs = step.final_obs[self.role] if same_step else step.obs[self.role][ended]
            self._report_as_time_limit(step, last, ended, last_obs)

    def _split_off_final_infos(self, step: Step, infos: Info, ended: Array) -> Info:
        """Moves what speaks of the ended episodes into `final_info`, and returns that."""
        final = self._blank_infos(ended)
        for key in infos.keys() - final.keys():
            final[key] = np.zeros_like(infos[key])
        for key in infos.keys() & ("rewards", "slot_done", "refused", "ticks"):
            final[key][ended] = infos[key][ended]
            infos[key][ended] = 0
        final["score"][ended] = [_adapters.numeric_score(episode) for episode in step.episodes]
        final["length"][ended] = [episode["length"] for episode in step.episodes]
        final["seed"].view(np.uint64)[ended] = [episode["seed"] for episode in step.episodes]
        if "action_mask" in final:
            final["action_mask"][ended] = self._team.masks.of_many(step.info["final_action_mask"][self.role])
        final_obs = np.full(self.num_envs, None)
        for episode, obs in zip(step.episodes, step.final_obs[self.role], strict=True):
            final_obs[episode["env"]] = obs.ravel()
        infos.update(final_obs=final_obs, _final_obs=ended.copy(), final_info=final, _final_info=ended.copy())
        return final

    def _report_as_time_limit(self, step: Step, infos: Info, ended: Array, last_obs: Array) -> None:
        """Gymnasium's TimeLimit only sets `truncated`; the env under it reports an ordinary step."""
        step.truncated[ended & (infos["length"] >= self._max_episode_steps)] = True
        stopped = (infos["reason"] == _adapters.MAX_STEPS) & (infos["length"] < (self._max_steps or math.inf))
        infos["reason"][stopped] = _adapters.NO_REASON
        infos["active"][stopped] = last_obs[stopped[ended]].any(axis=-1)

    def render(self) -> Any:
        return tuple(map(self.batch.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.close()
