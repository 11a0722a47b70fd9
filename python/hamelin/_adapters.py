"""What the adapters share."""

from collections.abc import Mapping
from typing import Any

from hamelin.envs import Envs
from hamelin.errors import RequestError

RENDER_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise RequestError(f"render_mode is {mode!r}; allowed: 'rgb_array' or None")
    return mode


def make_batch(game: str, settings: Mapping[str, Any], **fixed: Any) -> Envs:
    """A batch with the user's settings, which must agree with those that a library's contract fixes."""
    fixed["packed"] = False
    for name, value in fixed.items():
        if settings.get(name, value) != value:
            raise RequestError(f"{name}={settings[name]!r} needs hamelin.make; here {name} is {value!r}")
    return Envs(game, **{**settings, **fixed})


def make_for_role(game: str, role: str | None, settings: Mapping[str, Any], **fixed: Any) -> tuple[Envs, str]:
    """A batch in which the caller plays one role, which need not be named if the game has no other."""
    envs = make_batch(game, {"roles": role, **settings}, **fixed)
    if len(envs.roles) > 1:
        envs.close()
        raise RequestError(f"{game} needs role=; allowed: {', '.join(envs.roles)}")
    return envs, envs.roles[0]


def curriculum(options: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """The parameters in a reset's options. Other keys are left for wrappers."""
    return options.get("params") if options else None
