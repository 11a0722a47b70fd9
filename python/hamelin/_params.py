"""Parameters on their way to the server and back."""

import os
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from hamelin import _maps
from hamelin.errors import RequestError

Params = Mapping[str, Any]
Changes = Params | Sequence[Params | None]
"""The same for every env, or an entry for each."""

_MAX_LISTED = 10_000


def for_wire(game: Mapping[str, Any] | None, params: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces each map's path or text by its files, and views by role by text. The server does the rest."""
    declared = {param["name"]: param for param in game["params"]} if game else {}
    sent = {}
    for name, value in params.items():
        param, values = declared.get(name, {}), listed(name, value)
        if values is None:
            sent[name] = _value_for_wire(param, value)
        else:
            sent[name] = [_value_for_wire(param, each) for each in values]
    return sent


def listed(name: str, value: object) -> list[Any] | None:
    """The values of a list, tuple, range or array; None for a single value."""
    if isinstance(value, Set):
        raise RequestError(f"{name} is a set, which has no order for a seed to draw from; give a list")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, range) and value[_MAX_LISTED:]:
        raise RequestError(f"{name} is a range of too many values; the limit is {_MAX_LISTED}")
    return list(value) if isinstance(value, list | tuple | range) else None


def values_of(name: str, value: object) -> list[Any]:
    """As `listed`, with a single value as a list of one."""
    values = listed(name, value)
    return [value] if values is None else values


def _value_for_wire(param: Mapping[str, Any], value: Any) -> Any:
    if param.get("name") == "view" and isinstance(value, Mapping):
        return ",".join(f"{role}={name}" for role, name in value.items())
    if param.get("kind") == "map" and isinstance(value, str | bytes | os.PathLike):
        return value if value in param["choices"] else _maps.read(param, value)
    return value


class ParamCodec:
    """Remembers the maps that were given as text, so that reported parameters can be given again."""

    def __init__(self, game: Mapping[str, Any] | None) -> None:
        self._game = game
        self._texts: dict[str, bytes] = {}

    def encode(self, params: Params) -> dict[str, Any]:
        sent = for_wire(self._game, params)
        for name, value in sent.items():
            for each in values_of(name, value):
                text = _maps.text_of(each)
                if text is not None:
                    self._texts[each["name"]] = text
        return sent

    def encode_changes(self, changes: Changes | None) -> dict[str, Any]:
        """The fields of a request."""
        if changes is None or isinstance(changes, Mapping):
            return {"params": self.encode(changes or {})}
        own = listed("params", changes)
        if own is None or not all(each is None or isinstance(each, Mapping) for each in own):
            raise RequestError(f"params is {changes!r:.80}; allowed: a dict, or a dict or None for each env")
        return {"env_params": [self.encode(each or {}) for each in own]}

    def decode(self, params: Params) -> dict[str, Any]:
        """A copy for the user to keep."""
        return {name: self._text(value) for name, value in params.items()} if self._texts else dict(params)

    def _text(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._text(item) for item in value]
        return self._texts.get(value, value)
