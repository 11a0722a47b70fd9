"""Runs the Go trainer in a child process."""

import json
import os
import signal
import subprocess
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, overload

import numpy as np

from hamelin import _binary, _params
from hamelin._progress import progress_bar
from hamelin.errors import HamelinError, RequestError

Metrics = dict[str, Any]
"""One update's figures. docs/training-from-python.md lists them."""

_Path = str | os.PathLike[str]
_Stage = str | Mapping[str, Any]

# The keys of a stage that end it. The rest are the game's parameters.
_THRESHOLDS = ("finished", "normalised", "share")


@overload
def train(game: str, out: _Path, *, seed: int | None = None, **settings: Any) -> Path: ...
@overload
def train(game: str, out: _Path, *, seed: Iterable[int], **settings: Any) -> list[Path]: ...
def train(
    game: str,
    out: _Path,
    *,
    seed: int | Iterable[int] | None = None,
    resume: bool = False,
    start_from: _Path | None = None,
    curriculum: Iterable[_Stage] | None = None,
    callback: Callable[[Metrics], object] | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Path | list[Path]:
    """Learns a policy as `hamelin train` does, and returns the path of the best checkpoint.

    Ctrl-C, or an exception in the callback, stops the run, saves it, and is raised.

    Args:
        game: "pipers", "chemotaxis" or "rescue", or a task's id.
        out: The run's folder.
        seed: A list trains a run for each, in out/seed-N, and gives a list of paths.
        resume: Go on with the run in the folder.
        start_from: A checkpoint whose networks to start from, or "learned".
        curriculum: Stages to train on first. Each holds parameters and the held-out result that
            ends it, as in {"rats": 5, "finished": 0.9} or {"rats": 20, "normalised": 0.3}. With
            "share", it ends after that share of the run at the latest.
        callback: Gets each update's metrics.
        progress: Show a progress bar; by default only in a terminal or a notebook.
        **settings: The command's flags, with _ for -, such as `minutes`, `role` and `config`, and the
            game's parameters. A list is the command's comma list, and None is the default.
    """
    flags = {"out": out, "seed": seed, "resume": resume or None, "from": start_from}
    layout = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    shown_seed, paths = None, []
    with (
        closing(_updates([*_stages(curriculum), *_arguments(game, flags, settings)])) as updates,
        progress_bar(progress, total=1, bar_format=layout, miniters=0) as bar,
    ):
        for metrics in updates:
            if "policies" in metrics:  # the last line
                paths = [Path(path) for path in metrics["policies"]]
                continue
            if metrics["seed"] != shown_seed:
                shown_seed = metrics["seed"]
                bar.set_description(f"{game}, seed {shown_seed}", refresh=False)
                bar.reset()
            if "score" in metrics:
                bar.set_postfix(score=metrics["score"], best=metrics["best_score"], refresh=False)
            bar.n = metrics["share"]
            bar.update(0)  # redraws it, if that is due
            if callback:
                callback(metrics)
    return paths if isinstance(seed, Iterable) or len(paths) > 1 else paths[0]


def _arguments(game: str, flags: dict[str, Any], settings: Mapping[str, Any]) -> list[str]:
    known = json.loads(_binary.run("train", "--show", "--", game)).keys() - {"game", "task", "params"}
    params = {}
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if flag == "config" and isinstance(value, Mapping):
            raise RequestError("config is a dict; allowed: a file's path, or else give its items as keywords")
        # Rescue has a parameter named config too, which is true or false.
        if flag in known or (flag == "config" and not isinstance(value, bool)):
            flags[flag] = value
        else:
            params[name] = _params.listed(name, value) or value
    return [*_words("--", flags), "--", game, *_words("", params)]


def _stages(curriculum: Iterable[_Stage] | None) -> list[str]:
    if curriculum is None:
        return []
    stages = [curriculum] if isinstance(curriculum, str | Mapping) else list(curriculum)
    return [f"--curriculum={_stage_text(stage)}" for stage in stages or [""]]


def _stage_text(stage: _Stage) -> str:
    if isinstance(stage, str):
        return stage
    return " ".join(
        f"{name}{'>=' if name in _THRESHOLDS else '='}{_text(value)}"
        for name, value in stage.items()
        if value is not None
    )


def _words(prefix: str, values: Mapping[str, Any]) -> list[str]:
    return [f"{prefix}{name}={_text(value)}" for name, value in values.items() if value is not None]


def _text(value: Any) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.path.expanduser(os.fsdecode(value))
    if isinstance(value, Mapping):
        return ",".join(f"{role}={_text(each)}" for role, each in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    # The flags that count take 1000000, but not 1e6.
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def _updates(arguments: list[str]) -> Generator[Metrics, None, None]:
    """Yields each line of `train --json`. Closing it stops the trainer, and waits while that saves."""
    trainer = subprocess.Popen(
        [_binary.binary(), "train", "--json", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        # A group of its own, so that it gets Ctrl-C once, from us: a second would kill it.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert trainer.stdout is not None
    messages: list[str] = []
    started = False
    try:
        for line in trainer.stdout:
            if line.startswith('{"'):
                started = True
                _warn(messages)
                yield json.loads(line)
            else:
                messages.append(line.strip().removeprefix("hamelin: "))
        trainer.wait()
    finally:
        trainer.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
        trainer.communicate()
    if trainer.returncode < 0:
        raise HamelinError(f"the trainer was killed by signal {-trainer.returncode}; go on with resume=True")
    if trainer.returncode:
        raise (HamelinError if started else RequestError)("\n".join(messages))
    _warn(messages)


def _warn(messages: list[str]) -> None:
    while messages:
        warnings.warn(messages.pop(0), stacklevel=4)
