"""The native batch under Ctrl-C and forks."""

import os
import signal
import threading

import numpy as np
import pytest
from helpers import assert_same_step

import hamelin


def press_ctrl_c_during(call):
    timer = threading.Timer(0.02, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()
        timer.join()


def test_ctrl_c_drops_work_that_would_take_minutes():
    with hamelin.make(
        "chemotaxis", 1024, roles="agent", others="expert", size=100, packed=True, timeout=30
    ) as envs:
        press_ctrl_c_during(lambda: envs.reset(seed=0))
        with pytest.raises(hamelin.RequestError, match="call recv"):
            envs.snapshot()
        assert len(envs.reset(seed=0, params={"size": 3}).obs["agent"]) >= 1024


def test_a_step_that_ctrl_c_paused_can_still_be_received():
    with hamelin.make("pipers", 256, rats=1000, hold=1000, threads=1, timeout=60) as envs:
        envs.reset(seed=0)
        want = envs.step(np.zeros((256, 4)))
        envs.reset(seed=0)
        press_ctrl_c_during(lambda: envs.step(np.zeros((256, 4))))
        assert_same_step(envs.recv(), want)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.parametrize("closed", [False, True])
def test_neither_side_of_a_fork_sees_the_others_writes(closed):
    with hamelin.make("pipers", 64) as envs:
        envs.reset(seed=0)
        mine, theirs = (envs.step(envs.sample_actions()).obs["piper"] for _ in range(2))
        assert not mine.flags.owndata, "the arrays are too small to be lent"
        kept_mine, kept_theirs, (go, signal_go) = mine.copy(), theirs.copy(), os.pipe()
        if closed:
            envs.close()
        if not (child := os.fork()):
            mine[...] = 7
            os.read(go, 1)
            os._exit(0 if np.array_equal(theirs, kept_theirs) else 1)
        theirs[...] = 9
        os.write(signal_go, b"!")
        assert os.waitpid(child, 0)[1] == 0
        np.testing.assert_array_equal(mine, kept_mine)
