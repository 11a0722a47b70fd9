import pytest
import torch
from benchmarl.algorithms import MappoConfig, QmixConfig
from benchmarl.experiment import Callback, Experiment, ExperimentConfig
from benchmarl.models import MlpConfig

import hamelin

SHORT = {
    "pipers": {"field": 20, "rats": 3, "pipers": 2},
    "chemotaxis": {"size": 6, "goal": 3, "limit": 12},
    "rescue": {"map": "town"},
}


class Watcher(Callback):
    def __init__(self):
        super().__init__()
        self.losses, self.scores = {}, []

    def on_batch_collected(self, batch):
        self.scores.append(self.experiment.task.log_info(batch)["collection/score"])
        for role in self.experiment.group_map:
            if "action_mask" in batch[role]:
                assert batch[role, "action_mask"].gather(-1, batch[role, "action"][..., None]).all()

    def on_train_end(self, losses, group):
        self.losses[group] = losses


def train(folder, algorithm, task, envs=2, frames=40, **changes):
    config, watcher = ExperimentConfig.get_from_yaml(), Watcher()
    for kind in ("on", "off"):
        setattr(config, f"{kind}_policy_n_envs_per_worker", envs)
        setattr(config, f"{kind}_policy_collected_frames_per_batch", frames)
    short = {
        "max_n_frames": None,
        "max_n_iters": 2,
        "evaluation_interval": frames * 50,
        "evaluation_episodes": 2,
    }
    short |= {"on_policy_n_minibatch_iters": 2, "on_policy_minibatch_size": frames // 2}
    short |= {
        "off_policy_n_optimizer_steps": 2,
        "off_policy_memory_size": 200,
        "off_policy_train_batch_size": 16,
    }
    vars(config).update(short, save_folder=str(folder), loggers=["csv"], **changes)
    model = MlpConfig(num_cells=[32], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh)
    experiment = Experiment(task, algorithm.get_from_yaml(), model, 0, config, callbacks=[watcher])
    experiment.run()
    assert watcher.losses.keys() == experiment.group_map.keys()
    assert all(losses.isfinite().all() for losses in watcher.losses.values())
    return watcher.scores


@pytest.mark.parametrize("algorithm", [MappoConfig, QmixConfig])
@pytest.mark.parametrize("game", SHORT)
def test_it_trains_every_role(game, algorithm, tmp_path):
    assert len(train(tmp_path, algorithm, hamelin.benchmarl.Task(game, max_steps=8, **SHORT[game]))) == 2


@pytest.mark.parametrize(
    ("game", "view", "algorithm"),
    [
        ("pipers", {"view": "entities", "hold": 10}, QmixConfig),
        ("pipers", {"view": "entities", "actions": "continuous"}, MappoConfig),
        ("chemotaxis", {"view": "grid", "memory_bits": 2}, QmixConfig),
        ("rescue", {"view": "graph", "symbols": 0}, MappoConfig),
    ],
)
def test_it_trains_in_the_research_views(game, view, algorithm, tmp_path):
    assert (
        len(train(tmp_path, algorithm, hamelin.benchmarl.Task(game, max_steps=8, **view, **SHORT[game]))) == 2
    )


@pytest.mark.parametrize("algorithm", [MappoConfig, QmixConfig])
def test_it_learns(algorithm, tmp_path):
    task = hamelin.benchmarl.Task(
        "chemotaxis", max_steps=30, roles="agent", map="open", size=6, goal=2, limit=30
    )
    settings = {
        "lr": 5e-3,
        "gamma": 0.5,
        "max_n_iters": 12,
        "exploration_anneal_frames": 3000,
    }
    settings |= {"on_policy_n_minibatch_iters": 6, "off_policy_n_optimizer_steps": 40}
    settings |= {"off_policy_memory_size": 8000, "off_policy_train_batch_size": 64}
    turns = train(tmp_path, algorithm, task, envs=20, frames=640, **settings)
    print("mean turns by iteration:", turns)
    assert turns[-1] < 0.75 * turns[0]
