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


def make_for_role(game: str, num_envs: int, role: str | None, **settings: Any) -> tuple[Envs, str]:
    """A batch in which the caller plays one role, which need not be named if the game has no other."""
    if settings.get("packed"):
        raise RequestError("packed=True needs hamelin.make, since this library wants arrays of a fixed shape")
    settings.setdefault("roles", role)
    envs = Envs(game, num_envs, **settings)
    if len(envs.roles) > 1:
        envs.close()
        raise RequestError(f"{game} needs role=; allowed: {', '.join(envs.roles)}")
    return envs, envs.roles[0]


def curriculum(options: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """The parameters in a reset's options. Other keys are left for wrappers."""
    return options.get("params") if options else None
