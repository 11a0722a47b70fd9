"""Stable-Baselines3's VecEnv."""

import inspect
import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from hamelin._adapters import RENDER_METADATA, Adapter, check_render_mode, make_for_role, numeric_score
from hamelin._rows import AgentRows, Endings, SlotRows
from hamelin.envs import Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step


class VecEnv(Adapter, vec_env.VecEnv):
    """A row for each slot of one role, so that the slots share a policy.

    `num_envs` games give `num_envs * slots` rows, and a row's episode is one agent's. Besides `role` and
    `render_mode` it takes the arguments of `hamelin.make`.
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
        packed = _has_open_roster(game, role, settings)
        self.batch, self.role = make_for_role(
            game, role, settings, num_envs=num_envs, autoreset="same_step", packed=packed
        )
        self._slots = self.batch.slots[self.role]
        super().__init__(
            num_envs * self._slots,
            self.batch.observation_space[self.role],
            self.batch.action_space[self.role],
        )
        self.metadata = dict(RENDER_METADATA)
        self._started = time.time()
        self._restarts: int | None = None

    def reset(self) -> Array:
        step = self.batch.reset_as_library(self._seeds[0], self._options_of_games())
        self._reset_seeds()
        self._reset_options()
        return self._current_rows().from_batch(step.obs[self.role])

    def _options_of_games(self) -> dict[str, Any]:
        """`set_options` may have given a dict for each game, or one for each row."""
        games, given = self.batch.num_envs, self._options
        if len(given) not in (games, self.num_envs):
            raise RequestError(
                f"set_options gave {len(given)} dicts; allowed: {games} (games) or {self.num_envs} (rows)"
            )
        params: list[Any] = [None] * games
        for index, options in enumerate(given):
            game, own = index * games // len(given), self.batch.params_in(options)
            if own and params[game] not in (None, own):
                raise RequestError(f"set_options gave the rows of game {game} different params")
            params[game] = own or params[game]
        return {"params": params[0] if params.count(params[0]) == games else params}

    def _current_rows(self) -> SlotRows | AgentRows:
        """Starts the rows' episodes afresh after a reset or a restore of the batch."""
        if self._restarts != self.batch.restarts:
            if not self.batch.restarts:
                raise RequestError("the envs have not been reset yet")
            self._rows = (AgentRows if self.batch.packed else SlotRows)(self.batch, self.role)
            self._returns = np.zeros(self.num_envs)
            self._restarts = self.batch.restarts
        return self._rows

    def step_async(self, actions: Array) -> None:
        actions = np.asarray(actions)
        if actions.shape[:1] != (self.num_envs,):
            raise RequestError(f"actions have the shape {actions.shape}; allowed: {self.num_envs} rows")
        self.batch.send({self.role: self._current_rows().to_batch(actions)})
        # The server is stepping meanwhile.
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def step_wait(self) -> VecEnvStepReturn:
        step, infos, rows = self.batch.recv(), self._infos, self._rows
        rewards, dones = rows.results(step.reward[self.role]), np.zeros(self.num_envs, bool)
        self._returns += rewards
        if "refused" in step.info:
            codes = rows.results(step.info["refused"][self.role])
            for row in np.flatnonzero(codes).tolist():
                infos[row]["refused"] = self.batch.refusals[codes[row]]
        if endings := rows.advance(step):
            dones[endings.rows] = True
            self._report_endings(step, endings, infos)
        if step.ticks is not None:
            self._report_holds(step.ticks, rows.from_batch(step.active[self.role]), infos)
        return rows.from_batch(step.obs[self.role]), rewards, dones, infos

    def _report_holds(self, ticks: Array, active: Array, infos: list[dict[str, Any]]) -> None:
        by_row = zip(infos, ticks.repeat(self._slots).tolist(), active.ravel().tolist(), strict=True)
        for info, passed, acts in by_row:
            info["ticks"], info["active"] = passed, acts

    def _report_endings(self, step: Step, endings: Endings, infos: list[dict[str, Any]]) -> None:
        """Adds what DummyVecEnv and Monitor would, and the result of a game that is over."""
        games = {
            episode["env"]: (_result(episode), not episode["finished"], final_obs)
            for episode, final_obs in zip(step.episodes, step.final_obs.get(self.role, ()), strict=True)
        }
        space, elapsed = self.batch.observation_space[self.role], round(time.time() - self._started, 6)
        columns = (column.tolist() for column in (*endings, self._returns[endings.rows].round(6)))
        for row, slot, length, left, total in zip(*columns, strict=True):
            result, truncated, final_obs = games.get(slot // self._slots, ({}, False, None))
            info = infos[row]
            info.update(result)
            info["episode"] = {"r": total, "l": length, "t": elapsed}
            info["TimeLimit.truncated"] = truncated and not left
            # An agent that left has no last observation, and needs none: nothing is bootstrapped.
            gone = left or final_obs is None
            info["terminal_observation"] = np.zeros_like(space.low) if gone else final_obs[slot % self._slots]
        self._returns[endings.rows] = 0

    def action_masks(self) -> Array:
        """Each row's mask, under the name that sb3-contrib's MaskablePPO looks for."""
        masked = self.batch.masked_roles.get(self.role)
        blank = masked.empty_mask if masked else np.array(True)
        return self._current_rows().from_batch(self.batch.mask_of(self.role), blank)

    def get_images(self) -> Sequence[Array]:
        """One picture for each game."""
        return [self.batch.render(env) for env in range(self.batch.num_envs)]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """A parameter of the game, or else an attribute of this object."""
        rows = self._get_indices(indices)
        if attr_name not in self.batch.parameter_names:
            return [getattr(self, attr_name) for _ in rows]
        values = [self.batch.params_of(game).get(attr_name) for game in range(self.batch.num_envs)]
        return [values[row // self._slots] for row in rows]

    def _games_of(self, indices: VecEnvIndices) -> Array:
        """A mask of the games that have any of those rows."""
        chosen = np.zeros(self.batch.num_envs, bool)
        chosen[[row // self._slots for row in self._get_indices(indices)]] = True
        return chosen

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Sets a parameter from the next episode of those rows' games, or else this object's attribute."""
        if attr_name in self.batch.parameter_names:
            self.set_params({attr_name: value}, mask=self._games_of(indices))
            return
        if attr_name in inspect.signature(Envs).parameters or attr_name == "role":
            raise RequestError(f"neither set_attr nor set_options can change {attr_name}; make a new VecEnv")
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise RequestError(
                f"set_attr cannot set {attr_name} for some rows only; they share all attributes"
            )
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "set_params":
            self.set_params(*args, mask=self._games_of(indices), **kwargs)
            return [None for _ in self._get_indices(indices)]
        if method_name != "action_masks":
            raise AttributeError(f"the rows of a Hamelin VecEnv have no method {method_name!r}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """The rows report as if in a Monitor, so `evaluate_policy` takes true returns from their infos."""
        return [issubclass(Monitor, wrapper_class) for _ in self._get_indices(indices)]


def _result(episode: Episode) -> dict[str, Any]:
    kept = "seed", "reason", "params", "others", "task", "normalised"
    described = {key: value for key, value in episode.items() if key in kept}
    return described | {"score": numeric_score(episode)}


def _has_open_roster(game: str, role: str | None, settings: dict[str, Any]) -> bool:
    """Asks a batch of one env, since a batch must be packed or dense from the start."""
    settings = {name: value for name, value in settings.items() if name != "others"}
    probe, role = make_for_role(game, role, settings | {"shared_memory": False}, num_envs=1)
    with probe:
        return probe.open_roster[role]
