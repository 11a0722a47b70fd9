"""Parameters on their way to the server and back."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from hamelin import _files
from hamelin.errors import RequestError

Params = Mapping[str, Any]
Changes = Params | Sequence[Params | None]
"""The same for every env, or an entry for each."""


class ParamCodec:
    """Remembers the maps that were given as text, so that reported parameters can be given again."""

    def __init__(self, game: Mapping[str, Any] | None) -> None:
        self._game = game
        self._texts: dict[str, bytes] = {}

    def encode(self, params: Params) -> dict[str, Any]:
        return {name: self._named(value) for name, value in _files.with_maps(self._game, params).items()}

    def _named(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._named(item) for item in value]
        if not isinstance(value, dict) or value.get("name") != "text":
            return value
        text = value["files"]["text"]
        name = f"text {zlib.crc32(text):08x}"
        self._texts[name] = text
        return value | {"name": name}

    def encode_changes(self, changes: Changes | None) -> dict[str, Any]:
        """The fields of a request."""
        if changes is None or isinstance(changes, Mapping):
            return {"params": self.encode(changes or {})}
        own = _files.listed("params", changes)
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
