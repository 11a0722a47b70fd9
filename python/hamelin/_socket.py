"""A websocket for one message out and one back, on a blocking socket with no threads."""

import math
import select
import socket
import ssl
from collections import deque
from time import perf_counter

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import Event, State
from websockets.uri import WebSocketURI

from hamelin._buffers import Buffers
from hamelin._dial import dial

_BINARY = Opcode.BINARY
_WHOLE_BINARY_FRAME = 0x82
_SPIN_SECONDS = 80e-6
_MAX_BACKOFF = 63
_CONNECT_TIMEOUT = 30.0
_ALIGNMENT = 16  # of a large answer, behind its header
REUSED_BYTES = 64 << 10
"""Shorter answers may share a buffer. Any other stays intact while a view of it lives."""


def framed(message: bytes) -> bytes:
    return Frame(_BINARY, message).serialize(mask=True)


class Refused(ConnectionError):
    """The server at peer answered the handshake with an HTTP error."""

    def __init__(self, response: Response, peer: tuple[str, int]) -> None:
        cause = bytes(response.body).decode(errors="replace").strip()
        super().__init__(f"HTTP {response.status_code}: {cause[:600]}")
        self.headers, self.peer = response.headers, peer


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

    def __init__(
        self,
        uri: WebSocketURI,
        headers: dict[str, str],
        timeout: float | None,
        peer: tuple[str, int] | None = None,
    ) -> None:
        """Connects to the URI's host, or to exactly the peer if one is given."""
        self._protocol = ClientProtocol(uri, max_size=None)
        self._events: deque[Event] = deque()
        wait = timeout or _CONNECT_TIMEOUT
        self._socket = socket.create_connection(peer, wait) if peer else dial(uri, wait)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            if uri.secure:
                context = ssl.create_default_context()
                self._socket = context.wrap_socket(self._socket, server_hostname=uri.host)
            self._shake_hands(headers)
        except BaseException:
            self._socket.close()
            raise
        self._socket.settimeout(timeout)
        self._buffer = memoryview(bytearray(REUSED_BYTES))
        self._large = Buffers()
        self._exchange = _Exchange(b"", self._buffer)
        self._exchange.answer = self._buffer[:0]
        self._plain = True
        self._backoff, self._spins_to_skip = 0, math.inf
        if hasattr(select, "poll"):
            self._spins_to_skip, self._poller = 0, select.poll()
            self._poller.register(self._socket, select.POLLIN)
        self._fragments = bytearray()

    def _shake_hands(self, headers: dict[str, str]) -> None:
        peer = self._socket.getpeername()[:2]
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        response = self._next_event()
        if isinstance(response, Response) and self._protocol.state is not State.OPEN:
            raise Refused(response, peer)

    def _next_event(self) -> Event:
        """One read may bring several events, such as a reply and a close. The rest wait in the queue."""
        self._events.extend(self._protocol.events_received())
        ended = False
        while not self._events:
            if failure := self._protocol.handshake_exc or self._protocol.parser_exc:
                raise ConnectionError(failure)
            if ended:
                raise ConnectionError("the server closed the connection")
            self._socket.sendall(b"".join(self._protocol.data_to_send()))
            data = self._socket.recv(1 << 20)
            ended = not data
            if ended:
                self._protocol.receive_eof()
            else:
                self._protocol.receive_data(data)
            self._events.extend(self._protocol.events_received())
        return self._events.popleft()

    def send(self, outgoing: bytes) -> None:
        """Sends a framed message. The answer to the last one must have been received."""
        self._exchange = exchange = _Exchange(outgoing, self._buffer)
        exchange.sent.extend(map(self._socket.send, (exchange.outgoing,)))
        if exchange.sent[0] < len(exchange.outgoing):
            self._finish_sending(exchange)

    def _finish_sending(self, exchange: _Exchange) -> None:
        while (sent := sum(exchange.sent)) < len(exchange.outgoing):
            exchange.sent.extend(map(self._socket.send, (memoryview(exchange.outgoing)[sent:],)))

    def send_control(self, outgoing: bytes) -> None:
        """Sends a short framed message that gets no answer, unless the last one is still half sent."""
        if sum(self._exchange.sent) == len(self._exchange.outgoing):
            self._socket.sendall(outgoing)

    def _await_answer(self) -> None:
        """Spins for a moment, since waking up takes longer than a small step.

        If the answer takes longer, it skips the next spins, with exponential back-off.
        """
        self._spins_to_skip -= 1
        if self._spins_to_skip < 0:
            poll, deadline = self._poller.poll, perf_counter() + _SPIN_SECONDS
            while not poll(0):
                if perf_counter() > deadline:
                    self._spins_to_skip = self._backoff
                    self._backoff = min(2 * self._backoff + 1, _MAX_BACKOFF)
                    return
            self._backoff = 0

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
        while True:
            frame = self._next_event()
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.CLOSE:
                raise ConnectionError(f"the server closed the connection: {self._protocol.close_rcvd}")
            if frame.opcode in (Opcode.BINARY, Opcode.CONT):
                self._fragments += frame.data
                if frame.fin:
                    message, self._fragments = self._fragments, bytearray()
                    return memoryview(message)

    def close(self) -> None:
        """Lets go of the socket. In a forked child this leaves the parent's connection open."""
        self._socket.close()
        self._large, self._exchange = Buffers(), _Exchange(b"", self._buffer)
