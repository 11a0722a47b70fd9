import importlib.util
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hamelin
from hamelin._binary import BINARY

torch = pytest.importorskip("torch")
torch.set_num_threads(1)  # its threads spin, which is very slow on a busy machine

ROOT = Path(__file__).parents[2]
_spec = importlib.util.spec_from_file_location("example", ROOT / "python/examples/torch_checkpoint.py")
example = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(example)


def test_the_logits_are_those_that_go_is_tested_against():
    policies, metadata = example.load(ROOT / "agents/learned/testdata/torch-v1.safetensors")
    logits, value = policies["nurse"](torch.tensor(json.loads(metadata["observations"])))
    outputs = torch.cat([*logits, value[:, None]], 1)
    np.testing.assert_allclose(outputs.detach(), json.loads(metadata["outputs"]), atol=1e-5)


@pytest.mark.parametrize("game", ["pipers", "chemotaxis", "rescue"])
def test_hamelin_plays_what_pytorch_changed_and_saved(game, tmp_path):
    brief = ["--steps", "1000", "--rollout", "1000", "--envs", "2", "--episodes", "1", "--evaluations", "1"]
    subprocess.run([BINARY, "train", game, "limit=50", "--out", tmp_path, *brief], check=True)
    policies, metadata = example.load(tmp_path / "latest.safetensors")
    torch.manual_seed(0)
    for weights in policies.parameters():
        weights.data += 0.2 * torch.randn_like(weights)
    saved = tmp_path / "changed.safetensors"
    example.save(saved, policies, metadata)

    compared = dict.fromkeys(policies, 0)
    with hamelin.make(game, num_envs=4) as envs, torch.no_grad():
        step = envs.reset(seed=0)
        for _ in range(40):
            advice = envs.advise(f"{saved}:likeliest")
            for role, policy in policies.items():
                active = step.active[role]
                parts, _ = policy(torch.from_numpy(step.obs[role][active]))
                logits = torch.cat(parts, 1)
                if role in step.action_mask:
                    logits[~torch.from_numpy(step.action_mask[role][active])] = -torch.inf
                chosen = torch.from_numpy(advice[role][active]).reshape(len(logits), len(parts))
                for k, part in enumerate(logits.split([p.shape[1] for p in parts], 1)):
                    np.testing.assert_allclose(part.gather(1, chosen[:, [k]])[:, 0], part.amax(1), atol=1e-4)
                compared[role] += len(logits)
            step = envs.step(envs.advise("greedy"))
    assert min(compared.values()) > 0


def test_advice_follows_a_checkpoint_that_is_overwritten(tmp_path):
    policies, metadata = example.load(ROOT / "catalog/builtin/weights/pipers.safetensors")
    path, copy = tmp_path / "policy.safetensors", tmp_path / "copy.safetensors"
    example.save(path, policies, metadata)
    with hamelin.make("pipers", 16) as envs:
        envs.reset(seed=0)
        before = envs.advise(path)["piper"]
        for weights in policies.parameters():
            weights.data *= -1
        example.save(path, policies, metadata), example.save(copy, policies, metadata)
        after = envs.advise(path)["piper"]
        assert (after != before).any()
        np.testing.assert_array_equal(after, envs.advise(copy)["piper"])
