"""Chooses the token for a server, and opens the websocket with it."""

import hmac
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import InvalidURI
from websockets.uri import WebSocketURI, parse_uri

from hamelin._socket import Refused, WebSocket
from hamelin.errors import RequestError

_SCHEMES = {"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}


def split_url(url: str, token: str | None) -> tuple[str, str | None]:
    """Takes a server's address or the link that it printed. Returns its ws:// root and the given token."""
    try:
        parts = urlsplit(url.strip())
        root = f"{_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/v1')}"
        parse_uri(root)
    except (InvalidURI, KeyError, ValueError):
        shown = url.partition("?")[0]
        raise RequestError(f"url is {shown!r}; allowed: ws://host:port or wss://host:port") from None
    for name, value in parse_qsl(parts.query):
        if name != "token":
            raise RequestError(f"url has ?{name}=; allowed: ?token=")
        linked = value.replace(" ", "+")  # a query reads + as a space; the server takes them as equal
        if token and token.strip().replace(" ", "+") != linked:
            raise RequestError("url has a ?token= that differs from token=; give one of them")
        token = linked
    return root, token


def open_websocket(root: str, given: str | None, timeout: float | None) -> tuple[WebSocket, str]:
    """Returns the websocket and the token that opened it.

    A token that `hamelin serve` left in a file goes only to a server which proves that it has it already.
    Its own server may have died, and anybody can listen on the port.
    """
    uri = parse_uri(f"{root}/v1")
    token = (given or os.environ.get("HAMELIN_TOKEN", "")).strip()
    if not token.isprintable():
        raise RequestError("the token holds a line break or another control character")
    saved = [] if given else _saved_tokens(uri)
    challenge = secrets.token_hex(16)
    headers = _bearer(token) | ({"Hamelin-Challenge": challenge} if saved else {})
    try:
        return WebSocket(uri, headers, timeout), token
    except Refused as refusal:
        for candidate in saved:
            if _proof(candidate, challenge, refusal.peer) in refusal.headers.get_all("Hamelin-Proof"):
                return WebSocket(uri, _bearer(candidate), timeout, peer=refusal.peer), candidate
        raise


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def _saved_tokens(uri: WebSocketURI) -> list[str]:
    """The tokens of this user's servers on this machine and that port. server/tokenfile.go writes them."""
    folder = Path(os.path.expanduser("~/.local/state/hamelin/tokens"), socket.gethostname())
    tokens = []
    with suppress(OSError):
        for path in folder.glob(f"{uri.port}-*"):
            with suppress(OSError, ValueError):
                tokens.append(path.read_text())
    return list(filter(None, tokens))


def _proof(token: str, challenge: str, peer: tuple[str, int]) -> str:
    """It covers the address, so a listener elsewhere cannot pass the challenge on to the real server."""
    return hmac.new(token.encode(), f"{challenge} {peer[0]} {peer[1]}".encode(), "sha256").hexdigest()
