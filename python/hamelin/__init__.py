"""Pied Pipers, Chemotaxis and RoboCup Rescue as reinforcement-learning environments."""

import importlib
from typing import TYPE_CHECKING, Any

from hamelin._catalog import tasks
from hamelin.envs import Envs, make
from hamelin.errors import ConnectionLost, HamelinError, MapWarning, RequestError
from hamelin.evaluation import evaluate
from hamelin.gym import register_ids
from hamelin.players import Player, Turn
from hamelin.report import Report
from hamelin.runs import Runs, curves
from hamelin.step import Episode, Step
from hamelin.training import train

if TYPE_CHECKING:
    from hamelin.pettingzoo import ParallelEnv

__all__ = [
    "ConnectionLost",
    "Envs",
    "Episode",
    "HamelinError",
    "MapWarning",
    "Player",
    "Report",
    "RequestError",
    "Runs",
    "Step",
    "Turn",
    "curves",
    "evaluate",
    "make",
    "parallel_env",
    "tasks",
    "train",
]

register_ids()


def parallel_env(game: str, **settings: Any) -> "ParallelEnv":
    """One game as a PettingZoo environment. It takes the arguments of `make`."""
    from hamelin.pettingzoo import ParallelEnv

    return ParallelEnv(game, **settings)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version  # slow to import

        return version("hamelin")
    # These need optional packages, so they are imported on first use.
    if name in ("benchmarl", "pettingzoo", "sb3", "torch", "torchrl"):
        return importlib.import_module(f"hamelin.{name}")
    raise AttributeError(f"module 'hamelin' has no attribute {name!r}")
