import copy
import functools
import json
import os
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from helpers import CROWDED, ID_VIEWS, IDS, SHORT, UNLIKE_IDS, pickled

import hamelin

pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")


@pytest.mark.filterwarnings("error", "ignore:.*(symmetric and normalized space|is out of date)")
@pytest.mark.parametrize(("env_id", "view"), ID_VIEWS, ids=str)
def test_gymnasiums_own_checks_pass(env_id, view):
    with gymnasium.make(env_id, **view, **SHORT[IDS[env_id]]) as env:
        check_env(env.unwrapped)


def assert_same_infos(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key, value in theirs.items():
        if isinstance(value, dict):
            assert_same_infos(ours[key], value)
        elif value.dtype == object:
            for env in np.flatnonzero(theirs[f"_{key}"]):
                assert data_equivalence(ours[key][env], value[env], exact=True), key
        else:
            np.testing.assert_array_equal(ours[key], value, strict=True, err_msg=key)


def assert_same_results(ours, theirs):
    for a, b in zip(ours[:-1], theirs[:-1], strict=True):
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-12, strict=True)
    assert_same_infos(ours[-1], theirs[-1])


def assert_plays_as_sync_vector_env(env_id, mode, steps=30, **settings):
    """Returns how many episodes ended."""
    ours = gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(env_id, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is mode
    assert_same_results(ours.reset(seed=4), theirs.reset(seed=4))
    assert_same_results(ours.reset(seed=[7, 2**63, 5]), theirs.reset(seed=[7, 2**63, 5]))
    ours.action_space.seed(0)
    endings = 0
    for step in range(steps):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert_same_results(result, theirs.step(actions))
        ended = result[2] | result[3]
        endings += ended.sum()
        mask = ended & (mode is AutoresetMode.DISABLED)
        mask[1] |= step == 3  # so that the envs end on different steps
        if mask.any():
            assert_same_results(*(envs.reset(options={"reset_mask": mask}) for envs in (ours, theirs)))
    ours.close(), theirs.close()
    return endings


@pytest.mark.parametrize("limit", ["limit", "max_steps", "max_episode_steps"])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", UNLIKE_IDS)
def test_the_native_batch_agrees_with_sync_vector_env(env_id, mode, limit):
    assert assert_plays_as_sync_vector_env(env_id, mode, **SHORT[IDS[env_id]] | {limit: 12}) >= 3


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings",
    [
        {"size": 2, "goal": 1, "max_episode_steps": 3},
        {"slots": 2, "period": 1},
        {"max_steps": 5, "max_episode_steps": 5},
        {"max_steps": 4, "max_episode_steps": 9},
    ],
)
def test_it_agrees_when_games_finish_or_are_cut(settings, mode):
    assert assert_plays_as_sync_vector_env("hamelin/ChemotaxisAgent-v1", mode, map="open", **settings) >= 6


@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_agrees_when_agents_choose_their_holds(mode):
    assert assert_plays_as_sync_vector_env("hamelin/Pipers-v0", mode, view="entities", limit=20) >= 3


def play(env, seed=0):
    """The infos of one episode of random actions."""
    infos, over = [env.reset(seed=seed)[1]], False
    env.action_space.seed(seed)
    while not over:
        *_, terminated, truncated, info = env.step(env.action_space.sample())
        infos.append(info)
        over = terminated or truncated
    return infos


@pytest.mark.parametrize("env_id", UNLIKE_IDS)
def test_minari_records_the_infos(env_id, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    plain = gymnasium.make(env_id, max_episode_steps=6, **SHORT[IDS[env_id]])
    with minari.DataCollector(plain, record_infos=True) as env, warnings.catch_warnings(action="ignore"):
        infos = play(env, seed=2**64 - 1)
        recorded = env.create_dataset("hamelin/random-v0")[0].infos
    assert recorded.keys() == infos[0].keys()
    for key in recorded:
        np.testing.assert_array_equal(recorded[key], [info[key] for info in infos], strict=True)


@pytest.mark.parametrize("env_id", UNLIKE_IDS)
def test_infos_become_tensors(env_id):
    import torch

    settings = {"max_steps": 2, **SHORT[IDS[env_id]]}
    one = gymnasium.wrappers.NumpyToTorch(gymnasium.make(env_id, **settings))
    many = gymnasium.wrappers.vector.NumpyToTorch(gymnasium.make_vec(env_id, 2, **settings))
    for env in (one, many):
        env.reset(seed=0)
        for _ in range(2):
            info = env.step(torch.zeros(env.action_space.shape, dtype=torch.int64))[4]
        assert (info["length"] == 2).all()
        assert env.unwrapped.reasons[info["reason"].max()] == "the episode reached max_steps"
        env.close()


@pytest.mark.parametrize("env_id", UNLIKE_IDS[1:])
def test_masks_are_what_sample_takes(env_id):
    env = gymnasium.make(env_id, **SHORT[IDS[env_id]])
    envs = gymnasium.make_vec(env_id, 2, **SHORT[IDS[env_id]])
    one, many = env.reset(seed=1)[1]["action_mask"], envs.reset(seed=0)[1]["action_mask"]
    allowed, choices = env.unwrapped.action_masks(), getattr(env.action_space, "nvec", np.zeros(1, int))
    assert not allowed.all()
    np.testing.assert_array_equal([np.asarray(one), np.asarray(many)[1]], [allowed, allowed])
    for mask in (one, many[1], copy.deepcopy(many)[1]):
        for _ in range(10):
            assert allowed[np.cumsum(choices) - choices + env.action_space.sample(mask)].all()
    env.close(), envs.close()


@pytest.mark.parametrize("settings", [{}, {"view": "grid"}, {"slots": 1}, {"slots": 3}], ids=str)
def test_masks_follow_agents_that_come_and_go(settings):
    with gymnasium.make("hamelin/ChemotaxisAgent-v1", size=6, period=2, max_steps=40, **settings) as env:
        env.reset(seed=0)
        ended = False
        while not ended:
            *_, terminated, truncated, info = env.step(env.unwrapped.batch.advise()["agent"])
            np.testing.assert_array_equal(np.asarray(info["action_mask"]), env.unwrapped.action_masks())
            ended = terminated or truncated


def test_the_old_agent_id_keeps_its_slots_and_scores_no_cut_episode():
    for settings, slots in (({}, 32), ({"size": 15}, 26), ({"period": 2}, 68), ({"slots": 50}, 50)):
        with gymnasium.make("hamelin/ChemotaxisAgent-v0", **settings) as env:
            assert env.observation_space.shape == (slots * 53,)
    with gymnasium.make("hamelin/ChemotaxisAgent-v0", **CROWDED) as env:
        last = play(env)[-1]
        assert np.isnan(last["score"])
        assert "outgrew" in env.unwrapped.reasons[last["reason"]]


def test_the_new_agent_id_never_cuts():
    with gymnasium.make("hamelin/ChemotaxisAgent-v1", **CROWDED) as env:
        infos = play(env)
    assert max(info["active"].sum() for info in infos) > 32
    assert (infos[-1]["score"], infos[-1]["reason"]) == (CROWDED["limit"], 0)


def test_an_episode_ends_with_its_score():
    with gymnasium.make("hamelin/Pipers-v0", field=30, rats=5) as env:
        env.reset(seed=3)
        terminated = False
        while not terminated:
            *_, terminated, truncated, info = env.step(env.unwrapped.batch.advise()["piper"])
            assert not truncated
        assert (info["seed"], info["finished"]) == (3, True)
        assert (info["length"] - 1) * 10 < info["score"] <= info["length"] * 10


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("make", [gymnasium.make, functools.partial(gymnasium.make_vec, num_envs=2)])
@pytest.mark.parametrize("env_id", UNLIKE_IDS)
def test_a_copy_plays_on_apart_from_the_original(env_id, make, duplicate):
    env = make(env_id, max_episode_steps=9, **SHORT[IDS[env_id]])
    env.reset(seed=1, options={"params": {"shaping": 0.5}})
    for _ in range(4):
        env.step(env.action_space.sample())
    twin = duplicate(env)
    actions = [env.action_space.sample() for _ in range(5)]
    ours, theirs = ([*map(each.step, actions), each.reset()] for each in (env, twin))
    assert all(data_equivalence(a, b, exact=True) for a, b in zip(ours, theirs, strict=True))
    assert np.all(theirs[-2][3])
    env.close(), twin.close()


def test_a_copy_needs_neither_a_reset_nor_the_map_file(tmp_path):
    (path := tmp_path / "tiny.map").write_text("4\n1 1 4 4\n2 2\n")
    with gymnasium.make("hamelin/ChemotaxisController-v0", map=path).unwrapped as env:
        path.unlink()
        with pickled(env) as twin:
            assert data_equivalence(env.reset(seed=1), twin.reset(seed=1), exact=True)


def test_a_restored_snapshot_leaves_nothing_stale():
    with gymnasium.make("hamelin/ChemotaxisAgent-v1", **SHORT["chemotaxis"]).unwrapped as env:
        env.reset(seed=0)
        action = env.action_space.sample()
        saved, masks, following = env.batch.snapshot(), env.action_masks(), env.step(action)
        play(env, seed=5)
        assert (env.action_masks() != masks).any()
        env.batch.restore(saved)
        np.testing.assert_array_equal(env.action_masks(), masks)
        assert data_equivalence(env.step(action), following, exact=True)


def test_an_infos_seed_replays_its_episode():
    with gymnasium.make("hamelin/Pipers-v0") as env:
        first = env.reset()
        assert data_equivalence(env.reset(seed=first[1]["seed"]), first, exact=True)


def test_an_unknown_argument_is_pythons_type_error():
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'frameskip'.*allowed: field") as caught:
        gymnasium.make("hamelin/Pipers-v0", frameskip=1)
    assert isinstance(caught.value, hamelin.RequestError)


def test_a_parameter_among_the_options_is_not_ignored():
    with gymnasium.make("hamelin/Pipers-v0") as env, pytest.raises(hamelin.RequestError, match="'params'"):
        env.reset(options={"rats": 3})


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in binary is a shell script")
def test_the_ids_are_those_of_the_binary(tmp_path):
    games = [{"name": "gather", "gymnasium": [{"id": "Gather-v3", "role": "ant", "params": {"size": 4}}]}]
    listing = json.dumps({"games": games})
    (binary := tmp_path / "other").write_text(f"#!/bin/sh\necho '{listing}'\n")
    binary.chmod(0o755)
    script = "import gymnasium, hamelin\n"
    script += "print({name: spec.kwargs for name, spec in gymnasium.registry.items() if 'hamelin' in name})"

    def run(path):
        environment = os.environ | {"HAMELIN_BINARY": str(path)}
        return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)

    assert run(binary).stdout == "{'hamelin/Gather-v3': {'game': 'gather', 'role': 'ant', 'size': 4}}\n"
    missing = run(tmp_path / "missing")
    assert missing.stdout == "{}\n"
    assert "ids are not registered" in missing.stderr


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_async_workers_start_their_own_servers():
    envs = gymnasium.make_vec("hamelin/Pipers-v0", 2, vectorization_mode="async")
    native = gymnasium.make_vec("hamelin/Pipers-v0", 2)
    np.testing.assert_array_equal(envs.reset(seed=0)[0], native.reset(seed=0)[0])
    envs.close(), native.close()


def test_record_video_writes_a_film(tmp_path):
    env = gymnasium.make("hamelin/Pipers-v0", render_mode="rgb_array", limit=50)
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "films")) as env:
        env.reset(seed=0)
        while not env.step(env.action_space.sample())[3]:
            pass
    assert next(tmp_path.glob("films/*.mp4")).stat().st_size > 1000


@pytest.mark.parametrize(
    ("make", "settings", "cause"),
    [
        (gymnasium.make_vec, {"autoreset": "same_step"}, "autoreset_mode="),
        (gymnasium.make, {"autoreset": "same_step"}, "autoreset='same_step' needs hamelin.make"),
        (gymnasium.make, {"num_envs": 3}, "num_envs=3 needs hamelin.make"),
        (gymnasium.make, {"packed": True}, "packed=True needs hamelin.make"),
        (gymnasium.make, {"roles": "cat"}, "roles='cat' contradicts role='piper'"),
    ],
)
def test_settings_that_would_break_the_contract_are_refused(make, settings, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        make("hamelin/Pipers-v0", **settings)


def test_a_mask_that_does_not_exist_is_refused_with_the_cause():
    for view, cause in {"compact": "not been reset", "full": "real numbers"}.items():
        with pytest.raises(hamelin.RequestError, match=cause):
            gymnasium.make("hamelin/Pipers-v0", view=view).unwrapped.action_masks()


def test_transposed_actions_are_refused():
    envs = gymnasium.make_vec("hamelin/Pipers-v0", 8)
    envs.reset()
    with pytest.raises(hamelin.RequestError, match=r"\(4, 8\); allowed: \(8, 4\)"):
        envs.step(envs.action_space.sample().T)
    envs.close()
