"""Requests and replies: numbering, errors, and the life of a connection."""

import os
import warnings
import weakref
from contextlib import suppress
from typing import Any, NoReturn
from urllib.parse import urlsplit

import msgspec
import numpy as np

from hamelin._access import open_websocket, split_url
from hamelin._private import PrivateServer, private_server
from hamelin._socket import framed
from hamelin.errors import ConnectionLost, HamelinError, MapWarning, RequestError

PROTOCOL = 1

Reply = dict[str, Any]


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise RequestError(f"cannot send {value!r:.80}: a {type(value).__name__} is not plain data")


_encode = msgspec.msgpack.Encoder(enc_hook=_plain).encode
_decode = msgspec.msgpack.Decoder().decode
_DATA_START = 64
_WORTH_SLICING = 16 << 10


def _decode_around_data(message: memoryview) -> Reply:
    """Leaves the data in place, where decoding would copy it. "pad" and "data" open every reply."""
    end = _DATA_START + int.from_bytes(message[_DATA_START - 4 : _DATA_START])
    other_fields = int.from_bytes(message[1:3]) - 2
    reply: Reply = _decode(b"".join((message[:1], other_fields.to_bytes(2), message[end:])))
    reply["data"] = message[_DATA_START:end]
    return reply


class Connection:
    """One websocket to a server, with at most one request under way."""

    def __init__(self, url: str | None, token: str | None, timeout: float | None) -> None:
        if timeout is not None and not timeout > 0:
            raise RequestError(f"timeout is {timeout!r}; allowed: seconds above 0, or None")
        if token is not None and url is None:
            raise RequestError("token has no effect without url: a private server makes its own")
        self._private: PrivateServer | None = None
        if url is None:
            self._private = private_server()
            url, token = self._private.url, self._private.token
        self.url, token = split_url(url, token)
        try:
            self._socket, self.token = open_websocket(self.url, token, timeout)
        except OSError as error:
            raise ConnectionLost(f"cannot connect to {urlsplit(self.url).netloc}: {error}") from error
        self._ended: HamelinError | None = None
        self._last_id = 0
        self._reply_due = False
        self._interrupted = False  # while waiting for the last reply, by Ctrl-C or a timeout
        self._encoded_ahead: tuple[dict[str, Any], bytes] = {}, b""
        self._max_message_bytes = 1 << 20
        self._release = weakref.finalize(self, self._socket.close)
        _open.add(self)
        hello = self.call("hello", protocol=PROTOCOL)
        self._max_message_bytes = hello["max_message_bytes"]
        self.games: dict[str, Any] = {game["name"]: game for game in hello["games"]}
        """By a game's name, or by the id of one of its tasks."""
        self.tasks: list[dict[str, Any]] = [task for game in hello["games"] for task in game.get("tasks", ())]
        self.games |= {task["id"]: self.games[task["game"]] for task in self.tasks}

    def call(self, op: str, **fields: Any) -> Reply:
        """Makes a request and returns its reply, whose "data" is valid until the next request."""
        self.drain()
        fields["op"] = op
        self.send(fields)
        try:
            return self.receive(fields)
        except BaseException:
            self.cancel()
            raise

    def cancel(self) -> None:
        """Has the server give up a request whose wait was interrupted."""
        if self._interrupted:
            self._send_control("cancel")

    def _send_control(self, op: str) -> None:
        with suppress(OSError):  # the next read reports it
            self._socket.send_control(framed(_encode({"op": op})))

    def drain(self) -> None:
        """Waits for a request that was left unanswered, as by Ctrl-C, and drops its reply."""
        if self._reply_due or self._ended:
            self._answer()

    def send(self, request: dict[str, Any]) -> None:
        """Sends a request. The last one must have been answered or drained."""
        self._last_id = request["id"] = self._last_id + 1
        expected, outgoing = self._encoded_ahead
        if request != expected:
            outgoing = self._frame(request)
        self._reply_due = True
        try:
            self._socket.send(outgoing)
        except OSError as error:
            raise self._failure(error) from error

    def encode_ahead(self, request: dict[str, Any]) -> None:
        """Encodes what will probably be the next request, to save that time when it is sent."""
        request["id"] = self._last_id + 1
        self._encoded_ahead = request, self._frame(request)

    def _frame(self, request: dict[str, Any]) -> bytes:
        try:
            message = _encode(request)
        except OverflowError as error:
            raise RequestError(f"a number in the {request['op']} request is too large: {error}") from None
        if len(message) > self._max_message_bytes:
            raise RequestError(
                f"the request takes {len(message)} bytes; the limit is {self._max_message_bytes}"
            )
        return framed(message)

    def receive(self, request: dict[str, Any]) -> Reply:
        """The reply to the last request, which Ctrl-C may have kept from being numbered or sent."""
        message = self._answer()
        reply: Reply = _decode(message) if len(message) < _WORTH_SLICING else _decode_around_data(message)
        if reply["id"] != request.get("id"):
            raise RequestError("the last call was interrupted before it reached the server")
        if "error" in reply:
            if reply["fatal"]:
                raise self._end(ConnectionLost(reply["error"]))
            raise RequestError(reply["error"])
        if "notes" in reply:
            for note in reply["notes"]:
                warnings.warn(note, MapWarning, stacklevel=1)
        return reply

    def require_open(self) -> None:
        if self._ended:
            raise type(self._ended)(*self._ended.args)

    def _answer(self) -> memoryview:
        if self._ended:
            self.require_open()
        try:
            if self._interrupted:
                self._send_control("resume")
            answer = self._socket.receive()
        except OSError as error:
            self._interrupted = True
            raise self._failure(error) from error
        except BaseException:
            # Ctrl-C stops the server's work, but the caller may yet ask for its result.
            self._interrupted = True
            self._send_control("pause")
            raise
        self._reply_due = self._interrupted = False
        return answer

    def _failure(self, error: OSError) -> Exception:
        if isinstance(error, TimeoutError) and error.errno is None:  # ours, not the network's
            return TimeoutError("the server has not answered within the timeout")
        cause = self._private.exit_report() if self._private else ""
        return self._end(ConnectionLost(f"lost the connection to {self.url}: {cause or error}"))

    def _end(self, cause: HamelinError) -> HamelinError:
        self._ended = self._ended or cause
        self._release()
        return cause

    def __reduce__(self) -> NoReturn:
        raise TypeError("live envs cannot be pickled or copied; make new ones, and restore a snapshot")

    def close(self) -> None:
        self._end(HamelinError("these envs have been closed"))


_open: weakref.WeakSet[Connection] = weakref.WeakSet()


def _leave_to_parent() -> None:
    for connection in list(_open):
        connection._end(HamelinError("these envs were made before a fork; make new ones in this process"))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
