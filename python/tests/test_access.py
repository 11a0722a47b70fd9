"""Tokens, TLS, versions and proxies."""

import os
import threading

import pytest
import trustme
from helpers import assert_same_step
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_websocket

import hamelin
from hamelin._private import private_server


def test_a_private_server_admits_only_its_owner():
    server = private_server()
    with pytest.raises(hamelin.ConnectionLost, match=r"401.*token"):
        hamelin.make("pipers", url=server.url)
    assert server.token not in " ".join(map(str, server.process.args))


def test_a_token_and_tls(serve, tmp_path, monkeypatch):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    flags = ["--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem"]
    server = serve(*flags, env=os.environ | {"HAMELIN_TOKEN": "sesame"})
    with pytest.raises(hamelin.ConnectionLost, match="certificate"):
        hamelin.make("pipers", url=server.url, token="sesame")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(hamelin.ConnectionLost, match="401"):
        hamelin.make("pipers", url=server.url, token="barley")
    with hamelin.make("pipers", 900, url=server.url, token="sesame", shared_memory=False) as envs:
        assert_same_step(envs.reset(seed=0), hamelin.make("pipers", 900).reset(seed=0))


def test_a_version_mismatch_names_both(monkeypatch):
    monkeypatch.setattr(hamelin._connection, "PROTOCOL", 99)
    with pytest.raises(hamelin.RequestError, match=r"protocol 99.*protocol 1"):
        hamelin.make("pipers")


def test_a_proxy_may_ping_and_fragment(serve):
    server = serve()

    def relay(client):
        with connect(f"{server.url}/v1", proxy=None, max_size=None) as upstream:
            for request in client:
                upstream.send(request)
                reply = upstream.recv()
                assert client.ping().wait(20)
                client.send([reply[:50], reply[50:]])

    with serve_websocket(relay, "127.0.0.1", 0) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        with hamelin.make("pipers", url=f"ws://127.0.0.1:{proxy.socket.getsockname()[1]}") as envs:
            assert_same_step(envs.reset(seed=0), hamelin.make("pipers").reset(seed=0))
