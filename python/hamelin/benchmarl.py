"""Any game as a task of BenchMARL."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from benchmarl.environments import TaskClass
from gymnasium.spaces import Box
from tensordict import TensorDictBase
from torchrl.data import Composite
from torchrl.envs import EnvBase

from hamelin.envs import make
from hamelin.torchrl import Env


class Task(TaskClass):  # type: ignore[misc]
    """A game with the arguments of `hamelin.make`. Actions that are choices are made flat.

    `max_steps` truncates episodes, and is also how long BenchMARL's evaluations run.
    """

    def __init__(self, game: str, *, max_steps: int, **settings: Any) -> None:
        super().__init__(game.replace("/", "_"), {"game": game, "max_steps": max_steps, **settings})
        with make(**self.config) as envs:
            self._continuous = any(isinstance(space, Box) for space in envs.action_space.values())

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: torch.device | str
    ) -> Callable[[], EnvBase]:
        settings = {"flat_actions": not continuous_actions} | self.config
        return partial(Env, num_envs=num_envs, seed=seed, device=device, **settings)

    def supports_continuous_actions(self) -> bool:
        return self._continuous

    def supports_discrete_actions(self) -> bool:
        return not self._continuous

    def max_steps(self, env: EnvBase) -> int:
        return int(self.config["max_steps"])

    def has_render(self, env: EnvBase) -> bool:
        return False  # BenchMARL saves films with a function that torchvision has removed

    def group_map(self, env: EnvBase) -> dict[str, list[str]]:
        return dict(env.group_map)

    def observation_spec(self, env: EnvBase) -> Composite:
        return _of_each_group(env, "observation")

    def action_mask_spec(self, env: EnvBase) -> Composite | None:
        return None if self._continuous else _of_each_group(env, "action_mask")

    def state_spec(self, env: EnvBase) -> Composite:
        return Composite(state=env.full_observation_spec_unbatched["state"])

    def action_spec(self, env: EnvBase) -> Composite:
        return env.full_action_spec_unbatched

    def info_spec(self, env: EnvBase) -> None:
        return None

    @staticmethod
    def log_info(batch: TensorDictBase) -> dict[str, float]:
        scores = batch["next", "score"][batch["next", "done"]]
        return {"collection/score": scores.nanmean().item()} if len(scores) else {}

    @staticmethod
    def env_name() -> str:
        return "hamelin"


def _of_each_group(env: EnvBase, key: str) -> Composite:
    specs = env.full_observation_spec_unbatched
    groups = {role: Composite({key: specs[role, key]}, shape=specs[role].shape) for role in env.group_map}
    return Composite(groups)
