"""A websocket for one message out and one back, on a blocking socket with no threads."""

import math
import select
import socket
import ssl
from collections.abc import Iterator
from time import perf_counter

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import State
from websockets.uri import parse_uri

from hamelin._buffers import Buffers

_BINARY = Opcode.BINARY
_WHOLE_BINARY_FRAME = 0x82
_PATIENCE = 80e-6
_LONGEST_REST = 63
_CONNECT_TIMEOUT = 30.0
_ALIGNMENT = 16  # of a large answer, behind its header
REUSED_BYTES = 64 << 10
"""Shorter answers may share a buffer. Any other stays intact while a view of it lives."""


def framed(message: bytes) -> bytes:
    return Frame(_BINARY, message).serialize(mask=True)


class _Exchange:
    """How far one message and its answer have got.

    Byte counts are appended by `list.extend(map(...))`, which runs in C from the system call to the
    store. Ctrl-C cannot fall between the two, so an interrupted exchange can always be resumed.
    """

    __slots__ = ("answer", "buffer", "outgoing", "received", "sent")

    def __init__(self, outgoing: bytes, buffer: memoryview) -> None:
        self.outgoing, self.buffer = outgoing, buffer
        self.sent: list[int] = []
        self.received: list[int] = []
        self.answer: memoryview | None = None


class WebSocket:
    """The library does the handshake and all unusual frames; plain replies skip its copies."""

    def __init__(self, url: str, token: str | None, timeout: float | None) -> None:
        uri = parse_uri(url)
        self._protocol = ClientProtocol(uri, max_size=None)
        self._socket = socket.create_connection((uri.host, uri.port), timeout or _CONNECT_TIMEOUT)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            if uri.secure:
                context = ssl.create_default_context()
                self._socket = context.wrap_socket(self._socket, server_hostname=uri.host)
            self._shake_hands(token)
        except BaseException:
            self._socket.close()
            raise
        self._socket.settimeout(timeout)
        self._buffer = memoryview(bytearray(REUSED_BYTES))
        self._large = Buffers()
        self._exchange = _Exchange(b"", self._buffer)
        self._exchange.answer = self._buffer[:0]
        self._plain = True
        self._rest, self._resting = 0, math.inf
        if hasattr(select, "poll"):
            self._resting, self._poller = 0, select.poll()
            self._poller.register(self._socket, select.POLLIN)
        self._fragments = bytearray()

    def _shake_hands(self, token: str | None) -> None:
        request = self._protocol.connect()
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        self._protocol.send_request(request)
        response = next(self._events())
        if isinstance(response, Response) and self._protocol.state is not State.OPEN:
            cause = bytes(response.body).decode(errors="replace").strip()
            raise ConnectionError(f"HTTP {response.status_code}: {cause[:200]}")

    def _events(self) -> Iterator[object]:
        while True:
            self._socket.sendall(b"".join(self._protocol.data_to_send()))
            yield from self._protocol.events_received()
            if self._protocol.handshake_exc or self._protocol.parser_exc:
                raise ConnectionError(self._protocol.handshake_exc or self._protocol.parser_exc)
            if data := self._socket.recv(1 << 20):
                self._protocol.receive_data(data)
            else:
                self._protocol.receive_eof()

    def send(self, outgoing: bytes) -> None:
        """Sends a framed message. The answer to the last one must have been received."""
        self._exchange = exchange = _Exchange(outgoing, self._buffer)
        exchange.sent.extend(map(self._socket.send, (exchange.outgoing,)))
        if exchange.sent[0] < len(exchange.outgoing):
            self._finish_sending(exchange)

    def _finish_sending(self, exchange: _Exchange) -> None:
        while (sent := sum(exchange.sent)) < len(exchange.outgoing):
            exchange.sent.extend(map(self._socket.send, (memoryview(exchange.outgoing)[sent:],)))

    def _await_answer(self) -> None:
        """Polls for a moment, since waking up takes longer than a small step.

        After polling in vain it rests, and twice as long after each such miss in a row.
        """
        self._resting -= 1
        if self._resting < 0:
            poll, deadline = self._poller.poll, perf_counter() + _PATIENCE
            while not poll(0):
                if perf_counter() > deadline:
                    self._resting, self._rest = self._rest, min(2 * self._rest + 1, _LONGEST_REST)
                    return
            self._rest = 0

    def receive(self) -> memoryview:
        """The answer to the last message. A short one is valid until the next message is sent."""
        exchange = self._exchange
        if exchange.answer is None:
            self._finish_sending(exchange)
            self._await_answer()
            answer = self._receive_plain(exchange) if self._plain else None
            exchange.answer = self._receive_by_library() if answer is None else answer
        return exchange.answer

    def _receive_plain(self, exchange: _Exchange) -> memoryview | None:
        if not exchange.received:
            exchange.received.extend(map(self._socket.recv_into, (self._buffer,)))
        while True:
            buffer, filled = exchange.buffer, sum(exchange.received)
            if filled and buffer[0] != _WHOLE_BINARY_FRAME:
                break
            if filled >= 10:  # the longest header; every reply is longer still
                start, size = 2, buffer[1]
                if size >= 126:
                    start = 4 if size == 126 else 10
                    size = int.from_bytes(buffer[2:start])
                if filled == start + size:
                    return buffer[start:filled]
                if filled > start + size:
                    break
                if start + size > len(buffer):
                    grown = self._large.lend(_ALIGNMENT + size)[_ALIGNMENT - start :]
                    grown[:filled] = buffer[:filled]
                    exchange.buffer = buffer = grown
            if not exchange.received[-1]:
                raise ConnectionError("the server closed the connection")
            exchange.received.extend(map(self._socket.recv_into, (buffer[filled:],)))
        # A close, or a proxy's pings or fragments: the library reads the stream from here on.
        self._plain = False
        self._protocol.receive_data(bytes(buffer[:filled]))
        return None

    def _receive_by_library(self) -> memoryview:
        for frame in self._events():
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.CLOSE:
                break
            if frame.opcode in (Opcode.BINARY, Opcode.CONT):
                self._fragments += frame.data
                if frame.fin:
                    message, self._fragments = self._fragments, bytearray()
                    return memoryview(message)
        raise ConnectionError(f"the server closed the connection: {self._protocol.close_rcvd}")

    def close(self) -> None:
        """Lets go of the socket. In a forked child this leaves the parent's connection open."""
        self._socket.close()
        self._large, self._exchange = Buffers(), _Exchange(b"", self._buffer)
