import contextlib
import ipaddress
import os
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest

import hamelin
from hamelin._binary import BINARY
from hamelin._private import private_server

pytestmark = pytest.mark.usefixtures("cluster")

SMALL = {"field": 30, "rats": [4, 8], "pipers": 2, "limit": 1500}


def untimed(report):
    episodes = report.to_dataframe(episodes=True).drop(columns="thinking")
    return episodes.to_dict("list"), report.pairs, report.ranking


def advised(turn):
    return turn.advise("greedy")


def test_a_tournament_gives_the_results_of_one_machine():
    policies = {"mine": advised, "greedy": "greedy", "random": "random"}
    spread = hamelin.evaluate("pipers", policies, 70, num_envs=16, ray=True, **SMALL)
    assert untimed(spread) == untimed(hamelin.evaluate("pipers", policies, 70, num_envs=16, **SMALL))


class Doomed:
    """Kills its own worker, or that worker's server, once in the whole tournament and in mid-episode."""

    def __init__(self, note, victim):
        self.note, self.victim, self.turns = note, victim, 0

    def __call__(self, turn):
        self.turns += 1
        if self.turns == 5:
            try:
                with open(self.note, "x") as note:
                    note.write(str(private_server().process.pid))
            except FileExistsError:
                return advised(turn)
            os.kill(os.getpid() if self.victim == "worker" else private_server().process.pid, signal.SIGKILL)
        return advised(turn)


@pytest.mark.parametrize("victim", ["worker", "server"])
def test_a_death_changes_no_result(victim, tmp_path):
    note = tmp_path / "server"
    spread = hamelin.evaluate("pipers", {"mine": Doomed(note, victim)}, 24, num_envs=8, ray=True, **SMALL)
    assert untimed(spread) == untimed(hamelin.evaluate("pipers", {"mine": advised}, 24, **SMALL))
    deadline = time.monotonic() + 10
    while is_running(int(note.read_text())):
        assert time.monotonic() < deadline, "the dead worker left its server behind"
        time.sleep(0.1)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_workers_need_none_of_the_drivers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers stay where they were, so relative paths mean nothing to them
    run = ["train", "chemotaxis", "size=8", "--out", "run", "--steps", "2000", "--episodes", "2"]
    subprocess.run([BINARY, *run], check=True, capture_output=True)
    (tmp_path / "tiny.map").write_text("5\n1 1 5 5\n3 3\n")
    checkpoint = "run/policy.safetensors"
    policies = {"trained": checkpoint, "mixed": {"controller": advised, "agent": checkpoint}}
    spread = hamelin.evaluate("chemotaxis", policies, 6, map="tiny.map", ray=True)
    assert untimed(spread) == untimed(hamelin.evaluate("chemotaxis", policies, 6, map="tiny.map"))


def test_a_policy_may_write_to_its_own_arrays_and_its_turns():
    calls = np.zeros(1000)

    def scribbler(turn):
        calls[0] += 1
        turn.obs["piper"][:] = 0
        return turn.advise()

    assert hamelin.evaluate("pipers", scribbler, 2, ray=True, **SMALL).results[0]["finish_rate"] == 1


def test_a_policys_mistake_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        hamelin.evaluate("pipers", lambda turn: 1 / 0, 4, ray=True, **SMALL)


def test_the_cluster_uses_only_loopback():
    hamelin.evaluate("pipers", "idle", 1, limit=1, ray=True)
    ends = []
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            ends += [
                end for socket in process.net_connections() for end in (socket.laddr, socket.raddr) if end
            ]
    addresses = {ipaddress.ip_address(end.ip.removeprefix("::ffff:")) for end in ends}
    assert addresses
    assert all(address.is_loopback for address in addresses), addresses
