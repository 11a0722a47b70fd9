"""What `hamelin.evaluate` returns."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hamelin import _files
from hamelin.errors import RequestError

if TYPE_CHECKING:
    import pandas

_FORMATS = {".html": "page", ".json": "json", ".csv": "result_csv", ".txt": "text"}


class Report:
    """A tournament's statistics. It prints as tables, in a notebook too.

    `results`, `pairs`, `ranking`, `overall`, `winner` and `partial` are as `hamelin eval --json` prints them,
    and so are `tasks` and `by_task`, which are empty for a game.
    """

    def __init__(self, outputs: Mapping[str, Any]) -> None:
        self._outputs = {name: value for name, value in outputs.items() if name != "data"}
        parsed = json.loads(outputs["json"])
        self.results: list[dict[str, Any]] = parsed["results"]
        self.pairs: list[dict[str, Any]] = parsed["pairs"]
        self.ranking: list[dict[str, Any]] = parsed["ranking"]
        self.overall: list[dict[str, Any]] = parsed["overall"]
        self.winner: str | None = parsed.get("winner")
        self.partial: bool = parsed["partial"]
        self.tasks: list[str] = parsed.get("tasks", [])
        self.by_task: list[dict[str, Any]] = parsed.get("by_task", [])
        self.scores = {name: np.array(matrix) for name, matrix in parsed.get("scores", {}).items()}
        """Each method's normalised scores as [runs, tasks], which is what rliable takes."""

    def __getitem__(self, policy: str) -> dict[str, Any]:
        """A policy's result, if there was one configuration or task, and one run."""
        found = [result for result in self.results if result["policy"] == policy]
        if len(found) != 1:
            raise KeyError(f"policy {policy!r} has {len(found)} results; see .results")
        return found[0]

    def to_dataframe(self, *, episodes: bool = False) -> "pandas.DataFrame":
        """A row for each configuration and policy, or for each episode. It needs pandas."""
        import pandas

        frame = self._outputs["episode_frame" if episodes else "result_frame"]
        return pandas.DataFrame(frame["rows"], columns=frame["columns"])

    def save(self, path: str | os.PathLike[str], *, episodes: bool = False) -> None:
        """Writes a .html page with plots, .json, .txt or .csv, which can have a row for each episode."""
        path = Path(path).expanduser()
        output = _FORMATS.get(path.suffix.lower())
        if output is None:
            raise RequestError(f"cannot tell the format of {path.name!r}; allowed: {', '.join(_FORMATS)}")
        if episodes and output not in ("result_csv", "json"):
            raise RequestError(f"episodes=True has no effect on {path.name!r}; allowed: .csv, .json")
        if episodes and output == "result_csv":
            output = "episode_csv"
        _files.write(path, self._outputs[output].encode())

    def __repr__(self) -> str:
        return str(self._outputs["text"]).rstrip()

    def _repr_html_(self) -> str:
        return str(self._outputs["tables"])
