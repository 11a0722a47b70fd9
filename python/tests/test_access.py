"""Tokens, TLS, versions and proxies."""

import contextlib
import os
import select
import socket
import socketserver
import ssl
import sys
import threading
from pathlib import Path

import pytest
import trustme
from helpers import assert_same_step
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_websocket
from websockets.uri import parse_uri

import hamelin
from hamelin._access import _proof
from hamelin._dial import _proxy_for
from hamelin._private import private_server
from hamelin._socket import WebSocket, framed


def token_files():
    return list(Path.home().glob(".local/state/hamelin/tokens/*/*"))


def port_of(server):
    return parse_uri(server.url).port


@contextlib.contextmanager
def mock_server(handler, port=0, **options):
    with serve_websocket(handler, "127.0.0.1", port, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.socket.getsockname()[1]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def tls_flags(tmp_path, monkeypatch):
    """Flags for a certificate that the client trusts."""
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1", "games.test")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return ["--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem"]


def test_a_private_server_admits_only_its_owner():
    server = private_server()
    with pytest.raises(hamelin.ConnectionLost, match=r"401.*token"):
        hamelin.make("pipers", url=server.url)
    assert server.token not in " ".join(map(str, server.process.args))


def test_only_its_user_finds_a_made_token(serve, monkeypatch, tmp_path):
    server = serve()
    (file,) = token_files()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert hamelin.make("pipers", url=server.url).viewer_url.endswith(f"token={server.token}")
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(hamelin.ConnectionLost, match=r"(?s)401.*has none.*printed a link"):
        hamelin.make("pipers", url=server.url)
    hamelin.make("pipers", url=server.link).close()
    server.process.terminate()
    server.process.wait()
    server.stop()
    assert not file.exists() and server.token not in "".join(server.log)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, for the address 127.0.0.2")
def test_each_of_several_servers_gets_its_own_token(serve, monkeypatch, tls_flags):
    first = serve()
    servers = [first, serve(*tls_flags), serve("--addr", f"127.0.0.2:{port_of(first)}")]
    monkeypatch.setenv("HAMELIN_TOKEN", "meant for another server")
    for server in servers:
        assert hamelin.make("pipers", url=server.url).viewer_url.endswith(server.token)
    assert hamelin.make("pipers", url=f"ws://localhost:{port_of(first)}").viewer_url.endswith(first.token)
    with pytest.raises(hamelin.ConnectionLost, match="not this server's"):
        hamelin.make("pipers", url=first.url, token="barley")


@pytest.mark.parametrize("proves_for", [None, "127.0.0.2"])
def test_a_found_token_never_goes_to_another_server(serve, proves_for):
    dead, heard = serve(), []
    dead.stop()
    assert len(token_files()) == 1

    def refuse(connection, request):
        heard.append(request.serialize().decode())
        response = connection.respond(401, "who are you?")
        if proves_for:  # as a real server on another address would
            challenge = request.headers["Hamelin-Challenge"]
            response.headers["Hamelin-Proof"] = _proof(dead.token, challenge, (proves_for, port_of(dead)))
        return response

    with mock_server(None, port_of(dead), process_request=refuse), pytest.raises(hamelin.ConnectionLost):
        hamelin.make("pipers", url=dead.url)
    assert len(heard) == 1 and dead.token not in heard[0]


def test_the_next_server_clears_away_a_stale_token(serve):
    living, dead = serve(), serve()
    dead.stop()
    again = serve("--addr", f"127.0.0.1:{port_of(dead)}")
    assert {file.read_text() for file in token_files()} == {living.token, again.token}
    hamelin.make("pipers", url=dead.url).close()


def test_without_a_home_to_write_to_the_link_still_works(serve, monkeypatch):
    monkeypatch.setenv("HOME", os.devnull)
    server = serve()
    hamelin.make("pipers", url=server.link).close()
    server.stop()
    assert "cannot save the token" in "".join(server.log)


def test_no_token_lets_anybody_in(serve):
    assert "token" not in hamelin.make("pipers", url=serve("--no-token").url).viewer_url
    assert not token_files()


def test_a_token_may_stand_in_the_url(serve):
    server = serve(env={"HAMELIN_TOKEN": "+a+b/c="})
    assert not token_files()
    for ending in ("?token=+a+b/c=", "/?token=%2Ba%2Bb%2Fc%3D", "/v1?token=+a+b/c="):
        hamelin.make("pipers", url=server.url + ending).close()
    for ending, token, cause in [
        ("?token=barley", "oats", "differs"),
        ("?tokn=barley", None, "tokn"),
        ("x?token=barley", None, "allowed: ws"),
        ("?token=barley", None, "401"),
        ("", "barley\noats", "line break"),
    ]:
        with pytest.raises(hamelin.HamelinError, match=cause) as refusal:
            hamelin.make("pipers", url=server.url + ending, token=token)
        assert "barley" not in str(refusal.value)


def test_a_token_and_tls(serve, tls_flags, monkeypatch):
    server = serve(*tls_flags, env={"HAMELIN_TOKEN": "sesame"})
    with hamelin.make("pipers", 900, url=server.url, token="sesame", shared_memory=False) as envs:
        assert_same_step(envs.reset(seed=0), hamelin.make("pipers", 900).reset(seed=0))
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(hamelin.ConnectionLost, match="certificate"):
        hamelin.make("pipers", url=server.url, token="sesame")


@pytest.mark.timeout(20)
def test_a_reply_and_a_close_may_arrive_together_over_tls(tls_flags):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tls_flags[1], tls_flags[3])
    frames = Frame(Opcode.BINARY, b"the last reply"), Frame(Opcode.CLOSE, b"\x03\xe9going")

    def answer_and_close(client):
        client.recv()
        client.socket.sendall(b"".join(frame.serialize(mask=False) for frame in frames))
        client.recv()

    with mock_server(answer_and_close, ssl=context) as port:
        websocket = WebSocket(parse_uri(f"wss://127.0.0.1:{port}"), {}, None)
        websocket.send(framed(b"first"))
        assert websocket.receive() == b"the last reply"
        websocket.send(framed(b"second"))
        with pytest.raises(ConnectionError, match="going"):
            websocket.receive()
        websocket.close()


@pytest.fixture
def proxy():
    """An HTTP proxy that takes games.test to be this machine, and lists what it was asked."""

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
            server.asked.append(head)
            host, port = head.split()[1].split(":")
            if host != "games.test":
                self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
                return
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {self.request: upstream, upstream: self.request}
                while True:
                    for end in select.select(list(other), [], [])[0]:
                        if not (data := end.recv(1 << 16)):
                            return
                        other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.asked = True, []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("scheme", "variable"), [("ws", "http_proxy"), ("wss", "HTTPS_PROXY")])
def test_a_remote_url_goes_through_the_proxy(scheme, variable, proxy, serve, tls_flags, monkeypatch):
    server = serve("--allow-host", "games.test", *(tls_flags if scheme == "wss" else []))
    monkeypatch.setenv(variable, f"http://me:p%40ss@{proxy.address}")
    url = f"{scheme}://games.test:{port_of(server)}"
    with hamelin.make("pipers", 64, url=url, token=server.token, shared_memory=False) as envs:
        assert_same_step(envs.reset(seed=0), hamelin.make("pipers", 64, url=server.url).reset(seed=0))
    (asked,) = proxy.asked
    assert "Basic bWU6cEBzcw==" in asked and server.token not in asked
    with pytest.raises(hamelin.ConnectionLost, match=rf"{variable.lower()}.*403.*no_proxy"):
        hamelin.make("pipers", url=f"{scheme}://other.test")


def test_this_machine_and_no_proxy_go_direct(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", ".lab.test, 192.0.2.0/25")
    direct = ["localhost", "127.0.0.2", "[::1]", "0.0.0.0", "a.lab.test", "192.0.2.7"]
    proxied = ["games.test", "192.0.2.200"]
    assert [host for host in direct + proxied if _proxy_for(parse_uri(f"ws://{host}:7070"))[1]] == proxied


def test_a_version_mismatch_names_both(monkeypatch):
    monkeypatch.setattr(hamelin._connection, "PROTOCOL", 99)
    with pytest.raises(hamelin.RequestError, match=r"protocol 99.*protocol 1"):
        hamelin.make("pipers")


def test_a_proxy_may_ping_and_fragment(serve):
    server = serve("--no-token")

    def relay(client):
        with connect(f"{server.url}/v1", proxy=None, max_size=None) as upstream:
            for request in client:
                upstream.send(request)
                reply = upstream.recv()
                assert client.ping().wait(20)
                client.send([reply[:50], reply[50:]])

    with mock_server(relay) as port, hamelin.make("pipers", url=f"ws://127.0.0.1:{port}") as envs:
        assert_same_step(envs.reset(seed=0), hamelin.make("pipers").reset(seed=0))
