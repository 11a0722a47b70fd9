"""The training runs of a method, and their learning curves."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hamelin import _binary, _files
from hamelin.errors import RequestError
from hamelin.players import AnyPolicy

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Runs:
    """A method's training runs, for `evaluate`.

    Args:
        source: A path as `hamelin eval --runs` takes it, or a list with a policy for each run, or a dict
            that has one of those for each task's id.
        transfer: Let checkpoints play a task that they were not trained on. The report says so.
    """

    source: _Path | Sequence[AnyPolicy] | Mapping[str, _Path | Sequence[AnyPolicy]]
    _: dataclasses.KW_ONLY
    transfer: bool = False

    def on(self, task: str) -> dict[str, AnyPolicy]:
        """Each run's policy for a task, by the run's name."""
        source = self.source.get(task) if isinstance(self.source, Mapping) else self.source
        if not source:
            raise RequestError(f"it has no run on {task}")
        if isinstance(source, str | os.PathLike):
            found = json.loads(_binary.run("runs", "--", os.path.expanduser(source), task))
            return {run["name"]: run["path"] for run in found}
        if not isinstance(source, Sequence):
            raise RequestError(f"{source!r:.80} is no list of runs; allowed: a path, or a list of policies")
        if len({id(policy) for policy in source}) < len(source):
            raise RequestError(f"it has the same policy twice on {task}")
        return {f"run-{number}": policy for number, policy in enumerate(source)}


@dataclass(frozen=True)
class Curves:
    """Learning curves, which a notebook shows as a picture."""

    svg: str = dataclasses.field(repr=False)

    def save(self, path: _Path) -> None:
        """Writes a .svg file."""
        if not os.fspath(path).lower().endswith(".svg"):
            raise RequestError(f"cannot write curves to {os.fspath(path)!r}; allowed: .svg")
        _files.write(path, self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg


def curves(
    task: str,
    runs: Mapping[str, _Path] | _Path,
    *,
    policies: Sequence[_Path] | _Path | None = None,
) -> Curves:
    """Draws how several methods learned a task, from their runs' metrics.csv, as `hamelin curves` does.

    Args:
        task: A task's id.
        runs: By each method's name, a path as `Runs` takes it; or one path.
        policies: The policy specs to draw as level lines; by default greedy and expert.
    """
    named = runs if isinstance(runs, Mapping) else {os.fspath(runs): runs}
    flags = []
    for name, path in named.items():
        flags += [f"--runs={os.path.expanduser(path)}", f"--name={name}"]
    if policies is not None:
        specs = [policies] if isinstance(policies, str | os.PathLike) else policies or ["none"]
        flags += [f"--policy={os.path.expanduser(spec)}" for spec in specs]
    return Curves(_binary.run("curves", *flags, "--", task))
