"""Real processes that die, stop, fork and stall."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
from helpers import assert_same_step, eventually

import hamelin
from hamelin._connection import Connection
from hamelin._private import private_server


@contextlib.contextmanager
def python(program):
    process = subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stdout.close()


def stepping_client(url):
    return python(f"""
import hamelin
envs = hamelin.make("pipers", 2000, url={url!r})
envs.reset(seed=0)
while True:
    envs.step(envs.sample_actions())
    print(flush=True)
""")


def test_a_killed_client_leaves_nothing_behind(serve, tmp_path):
    server = serve("--shared-dir", tmp_path)
    with hamelin.make("pipers", url=server.url, shared_memory=False) as bystander:
        goroutines, reserved = server.metric("go_goroutines"), server.metric("hamelin_reserved_bytes")
        with stepping_client(server.url) as client:
            client.stdout.readline()
        eventually(lambda: server.metric("hamelin_reserved_bytes") == reserved)
        eventually(lambda: server.metric("go_goroutines") <= goroutines)
        assert not list(tmp_path.iterdir())
        assert not any(str(tmp_path) in m.path for m in psutil.Process(server.process.pid).memory_maps())
        assert bystander.reset().active["piper"].all()


def test_a_stopped_client_resumes(serve):
    server = serve()
    with stepping_client(server.url) as client:
        client.stdout.readline()
        client.send_signal(signal.SIGSTOP)
        time.sleep(17)  # past the server's TCP keepalive of 15 s
        steps = server.metric("hamelin_env_steps_total")
        client.send_signal(signal.SIGCONT)
        eventually(lambda: server.metric("hamelin_env_steps_total") > steps + 10_000)


def test_a_client_that_never_reads_harms_nobody(serve):
    server = serve()
    with hamelin.make("pipers", 20_000, url=server.url, shared_memory=False) as deaf:
        deaf.reset()
        deaf.send(deaf.sample_actions())
        with hamelin.make("pipers", url=server.url, timeout=20) as bystander:
            bystander.reset()
            assert bystander.step(bystander.sample_actions()).active["piper"].all()
    eventually(lambda: server.metric("hamelin_connections") == 0)


@pytest.mark.parametrize(("num_envs", "shared_memory"), [(1, False), (300, False), (300, True)])
def test_ctrl_c_at_any_moment_never_pairs_the_wrong_reply(num_envs, shared_memory):
    def interrupt(*_):
        raise KeyboardInterrupt

    moments = random.Random(0)
    previous = signal.signal(signal.SIGUSR1, interrupt)
    try:
        with hamelin.make("pipers", num_envs, shared_memory=shared_memory) as envs:
            first, actions = envs.reset(seed=0), envs.sample_actions()
            second = envs.step(actions)
            for _ in range(60):
                timer = threading.Timer(
                    moments.uniform(0, 0.003), signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1)
                )
                with pytest.raises(KeyboardInterrupt):
                    timer.start()
                    while True:
                        envs.step(actions)
                assert_same_step(envs.reset(seed=0), first)
                assert_same_step(envs.step(actions), second)
    finally:
        signal.signal(signal.SIGUSR1, previous)


def test_a_step_interrupted_before_it_was_sent_has_no_result(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with hamelin.make("pipers") as envs:
        envs.reset(seed=0)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Connection, "send", interrupt)
            envs.step(envs.sample_actions())
        with pytest.raises(hamelin.RequestError, match="before it reached the server"):
            envs.recv()
        envs.step(envs.sample_actions())


def test_after_a_timeout_the_step_can_still_be_received(serve):
    server = serve()
    with hamelin.make("pipers", url=server.url, timeout=1) as envs, hamelin.make("pipers") as twin:
        envs.reset(seed=0), twin.reset(seed=0)
        actions = twin.sample_actions()
        server.process.send_signal(signal.SIGSTOP)
        os.waitpid(server.process.pid, os.WUNTRACED)
        with pytest.raises(TimeoutError):
            envs.step(actions)
        server.process.send_signal(signal.SIGCONT)
        with pytest.raises(hamelin.RequestError, match="call recv"):
            envs.step(actions)
        assert_same_step(envs.recv(), twin.step(actions))


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_leaves_its_parents_envs_alone():
    with hamelin.make("pipers", 64) as envs:
        obs = envs.reset(seed=0).obs["piper"]
        kept, (go, signal_go) = obs.copy(), os.pipe()
        if not (child := os.fork()):
            status = 1
            try:
                os.read(go, 1)
                with pytest.raises(hamelin.HamelinError, match="fork"):
                    envs.step(envs.sample_actions())
                envs.close()
                np.testing.assert_array_equal(obs, kept)
                np.testing.assert_array_equal(hamelin.make("pipers", 64).reset(seed=0).obs["piper"], kept)
                status = 0
            finally:
                os._exit(status)
        del obs
        for _ in range(5):
            envs.step(envs.sample_actions())
        os.write(signal_go, b"!")
        assert os.waitpid(child, 0)[1] == 0
        np.testing.assert_array_equal(envs.reset(seed=0).obs["piper"], kept)


def test_a_dead_server_is_named_and_a_snapshot_moves_on():
    with hamelin.make("chemotaxis", 8, roles="agent") as envs:
        envs.reset(seed=0)
        saved, actions = envs.snapshot(), envs.advise()
        want = envs.step(actions)
        private_server().process.kill()
        private_server_died = pytest.raises(hamelin.ConnectionLost, match="killed by signal 9")
        with private_server_died:
            while True:
                envs.step(actions)
    with hamelin.make("chemotaxis", 8, roles="agent") as envs:
        envs.restore(saved)
        assert_same_step(envs.step(actions), want)


def test_a_killed_parent_leaves_no_server_though_a_worker_holds_its_pipe():
    with python("""
import os, time, hamelin
envs = hamelin.make("pipers")
if worker := os.fork():
    print(hamelin._private.private_server().process.pid, worker, flush=True)
time.sleep(60)
""") as parent:
        server, worker = (psutil.Process(int(pid)) for pid in parent.stdout.readline().split())

    def gone():
        with contextlib.suppress(psutil.NoSuchProcess):
            return server.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        eventually(gone)
    finally:
        worker.kill()


def test_sigterm_finishes_the_step_under_way(serve):
    server = serve()
    with hamelin.make("pipers", 200, hold=1000, url=server.url) as envs:
        envs.reset()
        requests = server.metric("hamelin_requests_total")
        envs.send(envs.sample_actions())
        eventually(lambda: server.metric("hamelin_requests_total") > requests)
        server.process.terminate()
        assert envs.recv().obs["piper"].any()
        assert server.process.wait(20) == 0
        with pytest.raises(hamelin.ConnectionLost):
            envs.reset()


def test_no_room_for_shared_memory_falls_back_to_the_socket(serve, tmp_path):
    server = serve("--shared-dir", tmp_path)
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
    with hamelin.make("pipers", 256, url=server.url) as envs, hamelin.make("pipers", 256) as shared:
        assert envs._shared is None
        assert_same_step(envs.reset(seed=0), shared.reset(seed=0))
    assert not list(tmp_path.iterdir())


def test_nobody_listening_is_said_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(hamelin.ConnectionLost, match="cannot connect"):
            hamelin.make("pipers", url=f"ws://127.0.0.1:{unused.getsockname()[1]}")
