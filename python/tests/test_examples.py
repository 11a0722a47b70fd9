import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_minari_data_set_replays_with_its_masks_and_scores(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    runpy.run_path(EXAMPLES / "minari_dataset.py")
    dataset = minari.load_dataset("hamelin/ambulance/expert-v0")
    episode = dataset[2]
    with dataset.recover_environment() as env:
        infos = [env.reset(seed=2)[1], *(env.step(action)[4] for action in episode.actions)]
        choices = env.action_space.nvec
    for key in ("action_mask", "score"):
        np.testing.assert_array_equal(episode.infos[key], [info[key] for info in infos])
    chosen = episode.actions + np.cumsum(choices) - choices
    assert np.take_along_axis(episode.infos["action_mask"][:-1], chosen, axis=1).all()
    assert episode.infos["score"][-1] > 20  # random play scores about 9


def test_mappo_learns_a_small_game():
    mappo = runpy.run_path(str(EXAMPLES / "mappo.py"))
    small = {"field": 16, "rats": 2, "pipers": 1, "limit": 400}
    small |= {"updates": 70, "gamma": 0.95, "width": 32, "learning_rate": 8e-3}
    report = mappo["main"](mappo["Settings"](**small))
    assert report["mappo"]["mean"] < 0.5 * report["random"]["mean"]
