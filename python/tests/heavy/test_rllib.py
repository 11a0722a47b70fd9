import numpy as np
import pytest
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.rllib.utils.pre_checks.env import check_multiagent_environments
from ray.tune import register_env

import hamelin
from hamelin._private import private_server

pytestmark = [pytest.mark.usefixtures("cluster"), pytest.mark.timeout(900)]


def config_for(game, roles, **params):
    """PPO with one policy for each role, and two env runners."""

    def make(_):
        return ParallelPettingZooEnv(hamelin.parallel_env(game, roles=roles, threads=1, **params))

    register_env(game, make)
    return (
        PPOConfig()
        .environment(game)
        .env_runners(num_env_runners=2, sample_timeout_s=600)
        .multi_agent(policies=set(roles), policy_mapping_fn=lambda agent, *_, **__: agent.rsplit("_", 1)[0])
        .rl_module(model_config={"fcnet_hiddens": [64]})
        .debugging(seed=0)
    )


def test_it_learns_with_a_private_server_for_each_runner():
    config = config_for("chemotaxis", ["agent"], map="open", size=6, goal=2, period=10, slots=4, limit=30)
    config.training(train_batch_size_per_learner=600, minibatch_size=200, num_epochs=4, lr=5e-3, gamma=0.5)
    config.reporting(metrics_num_episodes_for_smoothing=20)
    algorithm = config.build_algo()
    try:
        turns = [algorithm.train()["env_runners"]["episode_len_mean"] for _ in range(8)]
        servers = algorithm.env_runner_group.foreach_env_runner(
            lambda _: private_server().process.pid, local_env_runner=False
        )
    finally:
        algorithm.stop()
    print("mean turns by iteration:", np.round(turns, 1))
    assert len(set(servers)) == 2
    assert turns[-1] < 0.75 * turns[0]


@pytest.mark.parametrize(
    ("game", "roles", "params"),
    [
        ("pipers", ["piper"], {"limit": 300}),
        ("chemotaxis", ["controller", "agent"], {"size": 6, "goal": 2, "limit": 15}),
        ("rescue", ["fire", "police", "ambulance", "centre"], {"map": "town", "limit": 30}),
    ],
)
def test_it_trains_a_policy_for_each_role(game, roles, params):
    config = config_for(game, roles, **params)
    algorithm = config.training(
        train_batch_size_per_learner=200, minibatch_size=100, num_epochs=1
    ).build_algo()
    try:
        result = algorithm.train()
    finally:
        algorithm.stop()
    assert result["env_runners"]["num_episodes"] >= 2
    assert all(np.isfinite(result["learners"][role]["total_loss"]) for role in roles)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pipers", {"view": "entities", "pipers": [1, 3]}),
        ("pipers", {"view": "entities", "actions": "continuous"}),
        ("chemotaxis", {"view": "grid", "size": [5, 6]}),
        ("rescue", {"view": "graph", "map": "town"}),
        ("rescue", {"view": "full", "map": "town"}),
        ("rescue", {"flat_actions": True, "map": "town"}),
    ],
)
def test_rllibs_own_checks_pass(game, settings):
    check_multiagent_environments(ParallelPettingZooEnv(hamelin.parallel_env(game, **settings)))
