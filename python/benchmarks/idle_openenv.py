"""An OpenEnv server whose env does nothing. It serves on the listening socket that it inherits."""

import sys
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Idle(Environment):  # type: ignore[misc]
    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return Observation()

    def step(self, action: Any, *args: Any, **kwargs: Any) -> Any:
        return Observation(reward=0.0)

    @property
    def state(self) -> Any:
        return State()


if __name__ == "__main__":
    uvicorn.run(create_fastapi_app(Idle, Action, Observation), fd=int(sys.argv[1]), log_level="critical")
