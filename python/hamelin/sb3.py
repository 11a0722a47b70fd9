"""Stable-Baselines3's VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from hamelin._adapters import RENDER_METADATA, check_render_mode, curriculum, make_for_role
from hamelin.errors import RequestError
from hamelin.step import Array, Step


class VecEnv(vec_env.VecEnv):
    """A row for each slot of one role, so that the slots share a policy.

    `num_envs` games give `num_envs * slots` rows. A row is done when its game ends or its agent leaves.
    Besides `role` and `render_mode` it takes the arguments of `hamelin.make`.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        role: str | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.batch, self.role = make_for_role(game, role, settings, num_envs=num_envs, autoreset="same_step")
        self._slots = self.batch.slots[self.role]
        super().__init__(
            num_envs * self._slots,
            self.batch.observation_space[self.role],
            self.batch.action_space[self.role],
        )
        self.metadata = dict(RENDER_METADATA)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.time()

    def reset(self) -> Array:
        seeds = self._seeds[: self.batch.num_envs]
        step = self.batch.reset(seeds, params=curriculum(self._options[0]))
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return self._observe(step)

    def _observe(self, step: Step) -> Array:
        self._last = step
        return step.obs[self.role].reshape(self.num_envs, -1)

    def step_async(self, actions: Array) -> None:
        actions = np.asarray(actions)
        if actions.shape[:1] != (self.num_envs,):
            raise RequestError(f"actions have the shape {actions.shape}; allowed: {self.num_envs} rows")
        self.batch.send(actions.reshape(self.batch.num_envs, self._slots, *actions.shape[1:]))
        # The server is stepping meanwhile.
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def step_wait(self) -> VecEnvStepReturn:
        step, infos = self.batch.recv(), self._infos
        self._lengths += self._last.active[self.role].ravel()
        obs, rewards = self._observe(step), step.reward[self.role].ravel()
        self._returns += rewards
        dones = step.slot_done[self.role].ravel()
        if step.episodes or dones.any():
            self._end_rows(step, dones, infos)
        if "refused" in step.info:
            codes = step.info["refused"][self.role].ravel()
            for row in np.flatnonzero(codes).tolist():
                infos[row]["refused"] = self.batch.refusals[codes[row]]
        return obs, rewards, dones, infos

    def _end_rows(self, step: Step, dones: Array, infos: list[dict[str, Any]]) -> None:
        # An agent that left has no last observation, and needs none: nothing is bootstrapped.
        left = np.flatnonzero(dones).tolist()
        blanks = np.zeros((len(left), *step.obs[self.role].shape[2:]), step.obs[self.role].dtype)
        for row, blank in zip(left, blanks, strict=True):
            infos[row].update({"terminal_observation": blank, "TimeLimit.truncated": False})
        for episode, final_obs in zip(step.episodes, step.final_obs.get(self.role, ()), strict=True):
            first = episode["env"] * self._slots
            result = {"score": episode["score"], "seed": episode["seed"], "reason": episode["reason"]}
            result["TimeLimit.truncated"] = not episode["finished"]
            for row, obs in enumerate(final_obs, first):
                infos[row] = {**result, "terminal_observation": obs, **infos[row]}
            dones[first : first + self._slots] = True
        # What Monitor would add, for the rows that held an agent.
        rows, elapsed = np.flatnonzero(dones & (self._lengths > 0)), time.time() - self._started
        for row, total, length in zip(
            rows.tolist(), self._returns[rows].tolist(), self._lengths[rows].tolist(), strict=True
        ):
            infos[row]["episode"] = {"r": total, "l": length, "t": elapsed}
        self._returns[dones], self._lengths[dones] = 0, 0

    def action_masks(self) -> Array:
        """Each row's mask, under the name that sb3-contrib's MaskablePPO looks for."""
        return self._last.action_mask[self.role].reshape(self.num_envs, -1)

    def get_images(self) -> Sequence[Array]:
        """One picture for each game."""
        return [self.batch.render(env) for env in range(self.batch.num_envs)]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Sets an attribute of this object, since the rows have none of their own."""
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the rows of a Hamelin VecEnv have no method {method_name!r}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
