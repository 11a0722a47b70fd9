import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recipes import recipe

import hamelin

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors")
pytest.importorskip("safetensors.torch")
torch.set_num_threads(1)  # its threads spin, which is very slow on a busy machine

ROOT = Path(__file__).parents[2]
NETWORKS = ROOT / "agents/learned/testdata/networks-v2.safetensors"


def test_the_logits_are_those_that_go_is_tested_against():
    policy = hamelin.torch.load(ROOT / "agents/learned/testdata/torch-v1.safetensors")
    metadata = policy.metadata
    logits, value = policy["nurse"](torch.tensor(json.loads(metadata["observations"])))
    outputs = torch.cat([*logits, value[:, None]], 1)
    np.testing.assert_allclose(outputs.detach(), json.loads(metadata["outputs"]), atol=1e-5)


def test_advice_follows_a_checkpoint_that_is_overwritten(tmp_path):
    policy = hamelin.torch.load("learned", game="pipers")
    path, copy = tmp_path / "policy.safetensors", tmp_path / "copy.safetensors"
    hamelin.torch.save(path, policy)
    with hamelin.make("pipers", 16) as envs:
        envs.reset(seed=0)
        before = envs.advise(path)["piper"]
        for weights in policy.parameters():
            weights.data *= -1
        hamelin.torch.save(path, policy), hamelin.torch.save(copy, policy)
        after = envs.advise(path)["piper"]
        assert (after != before).any()
        np.testing.assert_array_equal(after, envs.advise(copy)["piper"])


@pytest.mark.parametrize(
    ("game", "role", "file"),
    [("chemotaxis", None, "chemotaxis"), ("rescue", "fire", "rescue-fire"), ("pipers", "piper", "pipers")],
)
def test_learned_is_the_shipped_file(game, role, file):
    random_state = torch.get_rng_state()
    got = hamelin.torch.load("learned", game=game, role=role)
    want = hamelin.torch.load(ROOT / f"catalog/builtin/weights/{file}.safetensors")
    torch.testing.assert_close(got.state_dict(), want.state_dict(), rtol=0, atol=0)
    assert all(weights.requires_grad for weights in got.parameters())
    assert torch.equal(torch.get_rng_state(), random_state)


def test_what_cannot_be_loaded_is_refused_with_the_cause(tmp_path):
    shipped = ROOT / "catalog/builtin/weights/pipers.safetensors"
    data = shipped.read_bytes()
    (tmp_path / "cut").write_bytes(data[:-4])
    (tmp_path / "flipped").write_bytes(data[:-4] + bytes(4))
    for path, options, cause in [
        ("learned", {}, "name the game"),
        ("learned", {"game": "chess"}, "chess"),
        ("learned", {"game": "rescue", "role": "cook"}, "cook.*ambulance"),
        (shipped, {"game": "rescue"}, "plays pipers, not rescue"),
        (shipped, {"role": "cook"}, "cook.*piper"),
        (tmp_path / "cut", {}, "not a readable checkpoint"),
        (tmp_path / "flipped", {}, "crc32"),
    ]:
        with pytest.raises(hamelin.RequestError, match=cause):
            hamelin.torch.load(path, **options)


def test_a_cut_or_a_flipped_bit_is_refused(tmp_path):
    data, path, draw = NETWORKS.read_bytes(), tmp_path / "damaged", random.Random(0)
    header_end = 8 + int.from_bytes(data[:8], "little")
    for end in [header_end, len(data)] * 25:
        flipped, at = bytearray(data), draw.randrange(end)
        flipped[at] ^= 1 << draw.randrange(8)
        for damaged in (flipped, data[:at]):
            path.write_bytes(damaged)
            with pytest.raises(hamelin.RequestError, match="not a readable checkpoint"):
                hamelin.torch.load(path)


@pytest.mark.parametrize(
    ("key", "old", "new", "cause"),
    [
        ("game", "relay", "", "lacks game"),
        ("hold", "1", "0", "hold is not"),
        ("view_version", "", "v", "view_version is not"),
        ("view_params", "", "[]", "view_params is not"),
        ("roles", "city", "cook", "lacks network.cook"),
        ("network.city", '"tables":[', '"tables":[3,', r"network.city .*tables\[0\]"),
        ("network.city", '"rounds":', '"rounds":1000000', "<= 8 .*rounds"),
        ("network.city", '"max"', '"mean"', "'mean' .*pooling"),
        ("network.city", '"empty"', '"emptx"', "unknown field `emptx`"),
        ("network.city", '"offset":', '"offset":1', "in order"),
        ("network.city", '"of":1', '"of":0', "edges must join"),
        ("network.city", '"columns":4', '"columns":5', "fill its columns"),
        ("network.city", '"empty":[1,0]', '"empty":[1]', "each channel"),
        ("network.city", '"table":0', '"table":9', "no table"),
        ("network.city", '"high":3', '"high":-3', "nor bounds"),
    ],
)
def test_altered_metadata_is_refused_without_a_checksum(key, old, new, cause, tmp_path):
    with safetensors.safe_open(NETWORKS, "pt") as file:
        metadata = file.metadata() | {"roles": "city"}
    del metadata["crc32"]
    metadata[key] = metadata.get(key, "").replace(old, new, 1)
    safetensors.torch.save_file(safetensors.torch.load_file(NETWORKS), tmp_path / "altered", metadata)
    with pytest.raises(hamelin.RequestError, match=cause):
        hamelin.torch.load(tmp_path / "altered")


def test_a_policy_that_hamelin_could_not_play_replaces_no_file(tmp_path):
    policy, path = hamelin.torch.load("learned", game="pipers"), tmp_path / "policy.safetensors"
    hamelin.torch.save(path, policy)
    good = path.read_bytes()
    policy["piper"].head.bias.data[0] = torch.nan
    with pytest.raises(hamelin.RequestError, match=r"piper\.head\.bias"):
        hamelin.torch.save(path, policy)
    policy["piper"].head = torch.nn.Linear(3, 3)
    with pytest.raises(hamelin.RequestError, match="size mismatch"):
        hamelin.torch.save(path, policy)
    assert path.read_bytes() == good


def test_the_recipe_for_tuning_lowers_its_loss(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = recipe("Checkpoints in PyTorch")
    (move, _), _ = hamelin.torch.load("tuned.safetensors")(names["obs"])
    assert torch.nn.functional.cross_entropy(move, names["advice"][:, 0]) < names["loss"]


def test_the_package_imports_no_learning_library():
    check = "import sys, hamelin; sys.exit(bool({'torch', 'safetensors'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
