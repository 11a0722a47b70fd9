"""Every kind of network gives the same outputs in PyTorch, in Hamelin and in ONNX."""

import functools
import json
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from recipes import recipe

import hamelin

torch = pytest.importorskip("torch")
torch.set_num_threads(1)  # its threads spin, which is very slow on a busy machine

BRIEF = {"steps": 64, "rollout": 64, "minibatch": 32, "envs": 2, "episodes": 1, "threads": 1}
PLAIN = {"hidden": [16, 8], "core": "none", "critic": False}
PIPERS = {"field": 30, "rats": 5, "pipers": 3, "limit": 12}
ENTITIES = {**PIPERS, "view": "entities"}
GRID = {"view": "grid", "size": 10, "limit": 12}
TOWN = {"map": "town", "limit": 12}
GRAPH = {**TOWN, "view": "graph", "place_rows": 24, "symbols": 2}
GRU = {"core": "gru"}

# The game, its parameters, and the network's settings.
KINDS = {
    "mlp": ("pipers", {**PIPERS, "hold": 1}, {}),
    "mean": ("rescue", TOWN, {"pooling": "mean"}),
    "max, chosen holds, gru": ("pipers", ENTITIES, {"pooling": "max", "row_layers": 2, **GRU}),
    "attention, gaussian, gru": (
        "pipers",
        {**ENTITIES, "actions": "continuous", "hold": 2},
        {"pooling": "attention", "heads": 3, **GRU},
    ),
    "grid": ("chemotaxis", {**GRID, "side": 11}, {"pooling": "max", "convolutions": 5, "slopes": True}),
    "grid, mean": ("chemotaxis", GRID, {"pooling": "mean", "convolutions": 1, "slopes": False}),
    "graph, gru": ("rescue", GRAPH, {"pooling": "max", "rounds": 2, **GRU}),
    "graph, attention": ("rescue", GRAPH, {"pooling": "attention", "rounds": 1}),
    "blind": ("pipers", {**PIPERS, "hold": 1}, {"blind": True}),
}
SEEING = [kind for kind in KINDS if kind != "blind"]
OTHER_SIZES = {
    "attention, gaussian, gru": {"rats": 9, "pipers": 1, "rat_rows": 12},
    "max, chosen holds, gru": {"rats": 4, "pipers": 4},  # as many features as before
    "grid": {"size": 15, "side": 16},
    "graph, gru": {"place_rows": 40, "human_rows": 3},
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A kind's checkpoint, which Hamelin made and PyTorch changed until every weight matters."""

    @functools.cache
    def make(kind):
        game, params, network = KINDS[kind]
        path = hamelin.train(game, tmp_path_factory.mktemp("run"), **params, **BRIEF, **PLAIN | network)
        policy = hamelin.torch.load(path)
        torch.manual_seed(0)
        for name, weights in policy.named_parameters():
            spread = 1 if ".head." in name or ".score." in name else 0.3
            weights.data += spread * torch.randn_like(weights) / weights.shape[-1] ** 0.5
        hamelin.torch.save(path, policy)
        return path

    return make


@pytest.fixture(scope="module")
def decisions(tmp_path_factory):
    """What Hamelin observes and computes as it plays a checkpoint, by role and slot."""
    binary = tmp_path_factory.mktemp("go") / "decisions"
    subprocess.run(["go", "build", "-o", binary, "./decisions"], cwd=Path(__file__).parent, check=True)

    def play(path, params):
        by_agent = defaultdict(list)
        for line in subprocess.check_output([binary, path, json.dumps(params)]).splitlines():
            decision = json.loads(line)
            by_agent[decision["Role"], decision["Slot"]].append(decision)
        return by_agent

    return play


def column(decisions, name):
    return torch.tensor([decision[name] for decision in decisions])


@torch.no_grad()
def assert_same_outputs(policy, by_agent):
    assert {role for role, _ in by_agent} == set(policy)
    for (role, _), decisions in by_agent.items():
        network = policy[role]
        logits, value, *_ = network.unroll(column(decisions, "Observation"))
        np.testing.assert_allclose(value, column(decisions, "Value"), atol=1e-4)
        parts = [torch.tensor(part) for part in zip(*(d["Probabilities"] for d in decisions), strict=True)]
        is_choice = [part["plain"] or part["per_row"] for part in network.layout["parts"]]
        mask = torch.cat([part > 0 for part, choice in zip(parts, is_choice, strict=True) if choice], 1)
        for got, want, choice in zip(network.distributions(logits, mask), parts, is_choice, strict=True):
            if choice:
                np.testing.assert_allclose(got.probs, want, rtol=1e-3)
            else:  # Hamelin gives the chances of 20 equal ranges.
                below = got.cdf(torch.linspace(-1, 1, 21)[1:-1, None]).T
                np.testing.assert_allclose(below, want.cumsum(1)[:, :-1], atol=1e-4)


@torch.no_grad()
def assert_same_play(policy, path, envs):
    """Over several episodes, Hamelin's likeliest actions are PyTorch's."""
    step, states, compared, episodes = envs.reset(seed=0), {}, set(), 0
    while episodes < 2 * envs.num_envs:
        advice = envs.advise(f"{path}:likeliest")
        for role, network in policy.items():
            obs, active = torch.tensor(step.obs[role]), torch.tensor(step.active[role])
            starts = torch.tensor(step.slot_done[role] | (step.terminated | step.truncated)[:, None])
            logits, _, *states[role] = network(obs, *states.get(role, []), starts=starts, active=active)
            mask = torch.tensor(step.action_mask[role])[active] if role in step.action_mask else None
            if active.any():
                compared.add(role)
                chosen = torch.tensor(advice[role])[active].view(-1, len(logits)).T
                parts = network.distributions([part[active] for part in logits], mask)
                for part, action in zip(parts, chosen, strict=True):
                    likeliest = part.mode.clamp(-1, 1) if part.mode.is_floating_point() else part.mode
                    np.testing.assert_allclose(part.log_prob(action), part.log_prob(likeliest), atol=1e-3)
        step = envs.step(advice)
        episodes += len(step.episodes)
    assert compared == set(policy)


@pytest.mark.parametrize("kind", KINDS)
def test_the_chances_and_values_are_hamelins(kind, saved, decisions):
    assert_same_outputs(hamelin.torch.load(saved(kind)), decisions(saved(kind), KINDS[kind][1]))


@pytest.mark.parametrize("kind", SEEING)
def test_it_plays_a_batch_as_hamelin_does(kind, saved):
    game, params, _ = KINDS[kind]
    with hamelin.make(game, 2, **params) as envs:
        assert_same_play(hamelin.torch.load(saved(kind)), saved(kind), envs)


@pytest.mark.parametrize("kind", OTHER_SIZES)
def test_it_is_resized_and_saved_for_other_tables_and_grids(kind, saved, decisions, tmp_path):
    game, params, path = KINDS[kind][0], KINDS[kind][1] | OTHER_SIZES[kind], tmp_path / "resized.safetensors"
    with hamelin.make(game, 2, **params) as envs:
        policy = hamelin.torch.load(saved(kind)).resize(envs)
        hamelin.torch.save(path, policy)
        assert_same_play(policy, path, envs)
    assert_same_outputs(hamelin.torch.load(path), decisions(path, params))


def test_what_cannot_be_resized_is_refused_with_the_cause(saved):
    for kind, game, params, cause in [
        ("mlp", "rescue", TOWN, "plays pipers, not rescue"),
        ("mlp", "pipers", ENTITIES, "view=compact, not entities"),
        ("blind", "pipers", PIPERS, "blind_observation"),
        ("attention, gaussian, gru", "pipers", ENTITIES, r"chooses among \[\(-1, 1\)"),
        ("graph, gru", "rescue", GRAPH | {"symbols": 3}, "it takes .* wide, and the role observes"),
        ("graph, gru", "rescue", GRAPH | {"roles": "fire"}, "do not play ambulance"),
    ]:
        with hamelin.make(game, **params) as envs, pytest.raises(hamelin.RequestError, match=cause):
            hamelin.torch.load(saved(kind)).resize(envs)
    policy = hamelin.torch.load(saved("mlp"))
    with pytest.raises(hamelin.RequestError, match="resize"):
        policy(torch.zeros(1, 5))
    with pytest.raises(hamelin.RequestError, match="no core"):
        policy(torch.zeros(1, policy["piper"].layout["inputs"]), torch.zeros(1, 8))


def test_a_blind_observation_is_hamelins(saved, decisions):
    for own in decisions(saved("blind"), {**PIPERS, "pipers": 18}).values():
        obs = hamelin.torch.blind_observation(column(own, "Tick"), column(own, "Slot"))
        np.testing.assert_allclose(obs, column(own, "Observation"), atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_every_weight_has_a_gradient(kind, saved, decisions):
    policy, loss = hamelin.torch.load(saved(kind)), 0
    for (role, _), own in decisions(saved(kind), KINDS[kind][1]).items():
        obs = column(own, "Observation")
        # Empty tables must give no NaN, and full ones reach the layers that a short game does not.
        obs = torch.cat([obs, torch.zeros_like(obs[:1]), torch.rand_like(obs[:1])])
        logits, value, *_ = policy[role].unroll(obs)
        loss += value.sum() + sum(
            part.log_prob(part.sample()).sum() for part in policy[role].distributions(logits)
        )
    loss.backward()
    for name, weights in policy.named_parameters():
        assert weights.grad.isfinite().all() and weights.grad.any(), name


def test_a_sequence_is_its_steps_in_turn(saved):
    network = hamelin.torch.load(saved("max, chosen holds, gru"))["piper"]
    obs, first = torch.rand(6, 3, 2, network.layout["inputs"]), torch.rand(3, 2, network.state_size)
    starts, active = torch.rand(6, 3, 2) < 0.3, torch.rand(6, 3, 2) < 0.7
    _, values, last = network.unroll(obs, first, starts=starts, active=active)
    state = first
    for t in range(len(obs)):
        _, value, state = network(obs[t], state, starts=starts[t], active=active[t])
        torch.testing.assert_close(value, values[t])
    torch.testing.assert_close(state, last)


def test_a_layer_of_your_own_needs_its_twin(saved, tmp_path):
    policy, path = hamelin.torch.load(saved("mlp")), tmp_path / "own.safetensors"
    layout = policy["piper"].layout | {"layers": ["linear"]}
    with pytest.raises(ValueError, match="register_layer"):
        hamelin.torch.Network(layout)
    hamelin.torch.register_layer("linear", lambda width: torch.nn.Linear(width, width))
    policy["piper"] = hamelin.torch.Network(layout)
    hamelin.torch.save(path, policy)
    loaded = hamelin.torch.load(path)
    loaded(torch.rand(2, layout["inputs"]))[1].sum().backward()
    assert loaded.get_parameter("piper.layers.0.weight").grad.any()


def test_the_recipe_for_memory_carries_the_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = recipe("Memory", {"steps=1_000_000": f"**{BRIEF}", "range(100)": "range(3)"})
    assert names["state"].shape[:2] == names["obs"].shape[:2] and names["state"].all()


@pytest.mark.parametrize("kind", ["shipped", "attention, gaussian, gru", "grid", "graph, gru"])
def test_the_recipe_for_onnx_gives_the_same_outputs_for_any_batch(kind, saved, tmp_path, monkeypatch):
    reference = pytest.importorskip("onnx.reference")
    monkeypatch.chdir(tmp_path)
    game, params, _ = KINDS.get(kind, KINDS["mean"])
    with hamelin.make(game, 3, **params) as envs:
        role, step = envs.roles[0], envs.reset(seed=0)
        for _ in range(4):
            step = envs.step(envs.advise("greedy"))
    own = (
        {} if kind == "shipped" else {'"learned", game="rescue")["fire"]': f"{str(saved(kind))!r})[{role!r}]"}
    )
    network = recipe("ONNX", own)["network"]
    inputs = {"obs": torch.tensor(step.obs[role]).flatten(0, 1)}
    if network.state_size:
        inputs["state"] = torch.rand(len(inputs["obs"]), network.state_size)
    logits, *rest = network(**inputs)
    exported = reference.ReferenceEvaluator("policy.onnx").run(
        None, {k: v.numpy() for k, v in inputs.items()}
    )
    for got, want in zip(exported, [*logits, *rest], strict=True):
        np.testing.assert_allclose(got, want.detach(), atol=1e-4)
