"""What the adapters share."""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hamelin import _params, _seeds, _specs
from hamelin._params import Changes
from hamelin.envs import Envs
from hamelin.errors import RequestError
from hamelin.step import Array, Episode, Step

RENDER_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}

REASONS = ("", "the episode reached max_steps", "the agents outgrew their slots")
"""What the code in an info's "reason" means. Libraries cannot turn text into tensors."""
NO_REASON, MAX_STEPS, OUTGROWN = range(len(REASONS))


class UnknownArgument(RequestError, TypeError):
    """Worded as Python's own TypeError, which is how TorchRL learns what an env does not take."""


class AdapterBatch(Envs):
    """The batch under an adapter, which can be copied and pickled in mid-episode.

    It keeps what adapters need of the last result. They read it from here, so nothing in them goes stale
    when a user resets or restores the batch directly.
    """

    def __init__(self, game: str, **settings: Any) -> None:
        try:
            super().__init__(game, **settings)
        except RequestError as error:
            if unknown := re.search(r'has no parameter "(\w+)"', str(error)):
                raise UnknownArgument(f"got an unexpected keyword argument {unknown[1]!r}: {error}") from None
            raise
        assert self._game is not None
        self.parameter_names = {param["name"] for param in self._game["params"]}
        self.masked_roles = {name: role for name, role in self._roles.items() if role.masked}
        self.discrete_roles = {name: role for name, role in self._roles.items() if role.discrete}
        self.chosen_holds = any("holds" in part for role in self._roles.values() for part in role.wire_parts)
        """Whether agents choose how long to hold an action, so that steps report their ticks."""
        # A copy must not depend on files, which may have changed or be on another machine.
        self._settings = _params.for_wire(self._game, settings)
        if "others" in settings:
            self._settings["others"] = _specs.loaded(self._game, settings["others"])
        self._has_state = False
        self._early_changes: list[tuple[Any, Any, dict[str, Any]]] = []
        self.active: Mapping[str, Array] = {}
        """Empty if the batch is packed."""
        self.masks: Mapping[str, Array] = {}
        self.episodes: list[Episode] = []
        self.packed_rows: dict[str, tuple[Array, Array]] = {}
        """Each role's `env` and `slot` at the last reset or restore, if the batch is packed."""
        self.under_way = False
        """Whether a batch of one env is in mid-episode."""
        self.restarts = 0
        """Counts the resets and restores."""

    def recv(self) -> Step:
        step = Envs.recv(self)
        self.active, self.masks, self.episodes = self._active, step.action_mask, step.episodes
        self.under_way = not step.episodes
        return step

    def reset(self, seed: _seeds.Seeds = None, **options: Any) -> Step:
        return self._restarted(super().reset(seed, **options))

    def set_params(
        self, params: Changes | None = None, /, *, mask: ArrayLike | None = None, **named: Any
    ) -> None:
        super().set_params(params, mask=mask, **named)
        if not self._has_state:  # so there is no snapshot to carry them into a copy
            self._early_changes.append(deepcopy((params, mask, named)))

    def restore(self, snapshot: bytes) -> Step:
        step = super().restore(snapshot)
        if self.num_envs == 1 and not any(active.any() for active in step.active.values()):
            # The episode is over, or all the agents are dead. Only in the first case is a step refused.
            try:
                self.step({})
                step = super().restore(snapshot)
            except RequestError:
                self.under_way = False
        return self._restarted(step)

    def _restarted(self, step: Step) -> Step:
        self._has_state = True
        self.restarts += 1
        self.packed_rows = {role: (step.env[role], step.slot[role]) for role in step.env}
        return step

    def mask_of(self, role: str) -> Array:
        if role not in self.discrete_roles:
            raise RequestError(f"role {role} has no action mask, since its actions hold real numbers")
        if not self.restarts:
            raise RequestError("the envs have not been reset yet")
        return self.masks[role]

    def reset_as_library(
        self, seed: _seeds.Seeds, options: Mapping[str, Any] | None, mask: ArrayLike | None = None
    ) -> Step:
        """Gives env i the seed + i for its first episode only, and takes parameters from the options."""
        streams = None
        if isinstance(seed, int | np.integer):
            streams = int(seed)
            seed = range(streams, streams + self.num_envs)
        return self.reset(seed, streams=streams, mask=mask, params=self.params_in(options))

    def params_in(self, options: Mapping[str, Any] | None) -> Any:
        options = options or {}
        if misplaced := options.keys() & self.parameter_names:
            name = min(misplaced)
            raise RequestError(f"the option {name} would do nothing; give {{'params': {{{name!r}: ...}}}}")
        return options.get("params")

    def close(self) -> None:
        super().close()
        self._has_state = self.under_way = False

    def clone(self, **changes: Any) -> "AdapterBatch":
        """A copy with other settings, which must leave the spaces alone."""
        game, settings, *rest = self.__getstate__()
        clone = AdapterBatch.__new__(AdapterBatch)
        clone.__setstate__((game, settings | changes, *rest))
        return clone

    def __getstate__(self) -> tuple[Any, ...]:
        names = "episodes", "under_way", "restarts", "_random", "_param_codec"
        kept = {name: getattr(self, name) for name in names}
        saved = self.snapshot() if self._has_state else self._early_changes
        return self.game, self._settings, saved, kept

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        game, settings, saved, kept = state
        AdapterBatch.__init__(self, game, **settings)
        if isinstance(saved, bytes):
            self.restore(saved)
        else:
            for params, mask, named in saved:
                self.set_params(params, mask=mask, **named)
        vars(self).update(kept)


class Adapter:
    """What every adapter offers beside its library's interface."""

    batch: AdapterBatch
    reasons = REASONS

    @property
    def episodes(self) -> list[Episode]:
        """Those that ended on the last step, each with its score, seed and parameters."""
        return self.batch.episodes

    def set_params(self, *changes: Any, **params: Any) -> None:
        """As `Envs.set_params`: each game takes them up at its next episode."""
        self.batch.set_params(*changes, **params)


def make_batch(game: str, settings: Mapping[str, Any], packed: bool = False, **fixed: Any) -> AdapterBatch:
    """A batch with the user's settings, which must agree with those that a library's contract fixes."""
    for name, value in ({"packed": False, "episode_info": False} | fixed).items():
        if settings.get(name, value) != value:
            raise RequestError(f"{name}={settings[name]!r} needs hamelin.make; here {name} is {value!r}")
    return AdapterBatch(game, **{**settings, **fixed, "packed": packed})


def make_for_role(
    game: str, role: str | None, settings: Mapping[str, Any], **fixed: Any
) -> tuple[AdapterBatch, str]:
    """A batch in which the caller plays one role, which need not be named if the game has no other."""
    roles = settings.get("roles")
    if role is not None and roles not in (None, role, [role], (role,)):
        raise RequestError(f"roles={roles!r} contradicts role={role!r}; this env plays one role")
    batch = make_batch(game, {**settings, "roles": role if roles is None else roles}, **fixed)
    if len(batch.roles) > 1:
        batch.close()
        raise RequestError(f"{game} needs role=; allowed: {', '.join(batch.roles)}")
    return batch, batch.roles[0]


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise RequestError(f"render_mode is {mode!r}; allowed: 'rgb_array' or None")
    return mode


def step_limit(*limits: int | None) -> int | None:
    """The smallest of those that are given."""
    return min((limit for limit in limits if limit is not None), default=None)


def reason_code(episode: Episode) -> int:
    if episode["score"] is None:
        return OUTGROWN
    return MAX_STEPS if episode["reason"] else NO_REASON


def numeric_score(episode: Episode) -> float:
    """NaN for an episode that has no score."""
    return float("nan") if episode["score"] is None else episode["score"]
