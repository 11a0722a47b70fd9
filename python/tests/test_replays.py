"""Episodes that a batch records and saves."""

import numpy as np
import pytest
from helpers import run
from PIL import Image

import hamelin

SMALL = {"pipers": {"field": 30, "rats": 5}, "chemotaxis": {"size": 8, "goal": 3}, "rescue": {"limit": 20}}


def finish(envs, env=0):
    """Follows greedy's advice until the env's episode ends."""
    while True:
        for episode in envs.step(envs.advise("greedy")).episodes:
            if episode["env"] == env:
                return episode


@pytest.mark.parametrize("view", ["compact", "full"])
@pytest.mark.parametrize("game", SMALL)
def test_a_saved_episode_replays_to_its_score(game, view, tmp_path):
    with hamelin.make(game, 2, record=True, view=view, **SMALL[game]) as envs:
        envs.reset(seed=[10, 11])
        episode = finish(envs, env=1)
        envs.save_replay(tmp_path / "a.replay", env=1)
        envs.save_replay(tmp_path / "a.gif", env=1, size=100, frames=5)
    said = run("record", tmp_path / "a.replay", "--out", tmp_path / "a.png")
    assert "seed 11:" in said and f"score {episode['score']:.6g} " in said
    with Image.open(tmp_path / "a.gif") as film:
        assert max(film.size) < 120 and 2 <= film.n_frames <= 5


def test_the_episode_in_progress_can_be_saved_after_a_restore(tmp_path):
    with hamelin.make("chemotaxis", roles="controller", record=True) as envs:
        envs.reset(seed=1)
        finish(envs)
        envs.step(envs.sample_actions())
        envs.restore(envs.snapshot())
        for _ in range(3):
            envs.step(envs.sample_actions())
        envs.save_replay(str(tmp_path / "a.png"), current=True, size=200)
        assert np.array_equal(np.asarray(Image.open(tmp_path / "a.png"))[:200], envs.render(size=200))


def test_a_refused_save_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "a.gif").write_text("old")
    for record, settings, cause in [
        (False, {}, "record=True"),
        (True, {"env": 1}, "env is 1"),
        (True, {"fps": 99}, "fps"),
    ]:
        with hamelin.make("pipers", record=record) as envs, pytest.raises(hamelin.RequestError, match=cause):
            envs.reset()
            envs.save_replay(path, **settings)
    assert path.read_text() == "old"
