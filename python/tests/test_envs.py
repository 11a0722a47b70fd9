"""The native batch."""

import copy
import dataclasses
import itertools
import pickle

import numpy as np
import pytest
from helpers import SHORT, VIEWS, arrays_of, assert_same_step

import hamelin


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("game", SHORT)
def test_transport_and_threads_change_nothing(game, view):
    settings = {"num_envs": 24, "view": view, "max_steps": 15, **SHORT[game]}
    with (
        hamelin.make(game, **settings) as shared,
        hamelin.make(game, shared_memory=False, threads=1, **settings) as plain,
    ):
        assert_same_step(shared.reset(seed=1), plain.reset(seed=1))
        for i in range(40):
            actions = shared.sample_actions() if i % 2 else shared.advise("greedy")
            step = shared.step(actions)
            assert_same_step(step, plain.step(actions))
            for role in shared.roles:
                assert step.obs[role][3, 0] in shared.observation_space[role]
                assert actions[role][3, 0] in shared.action_space[role]
        assert shared.state()[0] in shared.state_space


@pytest.mark.parametrize("shared_memory", [False, True])
@pytest.mark.parametrize("num_envs", [1, 64])
def test_kept_arrays_are_fresh_and_writable(num_envs, shared_memory):
    with hamelin.make("pipers", num_envs, shared_memory=shared_memory) as envs:
        assert (envs._shared is not None) == shared_memory
        envs.reset(seed=0)
        steps, views, copies = [], [], []
        for _ in range(12):
            views.append(envs.step(envs.sample_actions()).obs["piper"][:, 1].T)
            steps.append(envs.step(envs.sample_actions()))
            copies.append((views[-1].copy(), copy.deepcopy(steps[-1])))
    for view, step, (old_view, old_step) in zip(views, steps, copies, strict=True):
        np.testing.assert_array_equal(view, old_view)
        assert_same_step(step, old_step)
    kept = [a for step in steps for a in arrays_of(step)]
    assert all(a.flags.writeable and a.flags.aligned for a in kept)
    assert not any(np.shares_memory(a, b) for a, b in itertools.combinations(kept, 2))


@pytest.mark.parametrize("size", [16, 400])
def test_kept_pictures_are_not_overwritten(size):
    with hamelin.make("pipers", 2) as envs:
        envs.reset(seed=0)
        picture = envs.render(0, size)
        before = picture.copy()
        envs.render(1, size)[...] = 0
        np.testing.assert_array_equal(picture, before)


def test_writing_to_a_step_does_not_reach_later_ones():
    with hamelin.make("chemotaxis", 64) as vandal, hamelin.make("chemotaxis", 64) as careful:
        vandal.reset(seed=0), careful.reset(seed=0)
        for _ in range(20):
            actions = careful.advise()
            step = vandal.step(actions)
            assert_same_step(step, careful.step(actions))
            for array in arrays_of(step):
                array[...] = 1


def test_actions_are_accepted_in_the_usual_forms():
    import torch

    with hamelin.make("pipers", 3) as envs:
        envs.reset(seed=0)
        start, actions = envs.snapshot(), envs.sample_actions()["piper"]
        want = envs.step({"piper": actions})
        strided = np.repeat(actions, 2, axis=1)[:, ::2]
        typed = [actions.astype(t) for t in (np.int32, np.uint8, np.float32, np.float64, ">i8")]
        for form in (*typed, actions.tolist(), strided, actions[..., None], torch.tensor(actions)):
            envs.restore(start)
            assert_same_step(envs.step(form), want)


@pytest.mark.parametrize("num_envs", [2, 64])
def test_bad_actions_are_named_and_change_nothing(num_envs):
    with hamelin.make("pipers", num_envs) as envs:
        with pytest.raises(hamelin.RequestError, match="not been reset"):
            envs.step({"piper": 0})
        envs.reset(seed=0)
        before = envs.snapshot()
        for value in (np.nan, -1, 18, 0.5, 2**32 + 1):
            actions = np.zeros((num_envs, 4))
            actions[1, 2] = value
            with pytest.raises(ValueError, match=r"role piper, env 1, slot 2.*0 to 17"):
                envs.step({"piper": actions})
        for actions, cause in [
            ({"piper": np.zeros((4, num_envs))}, "role piper.*shape"),
            ({"piper": np.full((num_envs, 4), "1")}, "role piper.*type"),
            ({"piper": [[0], [0, 1]]}, "role piper.*not an array"),
            ({"rat": 0}, "'rat'.*piper"),
            ({}, "lacks the role piper"),
        ]:
            with pytest.raises(hamelin.RequestError, match=cause):
                envs.step(actions)
        assert envs.snapshot() == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"game": "chess"}, "pipers, chemotaxis, rescue"),
        ({"rats": 0}, "rats.*allowed"),
        ({"rats": 10**30}, "too large"),
        ({"rats": object()}, "not plain data"),
        ({"rat": 5}, "no parameter.*rats"),
        ({"num_envs": 10**7}, "num_envs is 10000000"),
        ({"num_envs": 10**6, "pipers": 100}, r"\d+ MB.*limit"),
        ({"url": "localhost:1"}, "ws://"),
        ({"game": "chemotaxis", "roles": ["agent"], "others": "clever"}, "clever.*greedy"),
        ({"game": "chemotaxis", "map": "absent.map"}, "absent.map.*maze"),
        ({"game": "chemotaxis", "map": "3\n1 1 3 3\n9 9\n"}, "line 3"),
        ({"timeout": 0}, "timeout is 0"),
        ({"others": None}, "None is no policy spec"),
        ({"max_steps": 0}, "max_steps is 0"),
        ({"others": "idle"}, "others has no effect"),
        ({"game": "rescue", "roles": "fire", "others": "fire=idle"}, "others has no effect.*fire"),
        ({"roster_factor": 2}, "roster_factor has no effect"),
        ({"game": "chemotaxis", "roles": "controller", "slots": 9}, "slots has no effect"),
        ({"game": "chemotaxis", "roles": "controller", "view": {"agent": "full"}}, "view has no effect"),
        ({"game": "chemotaxis", "roles": "controller", "roster": "stream"}, "roster has no effect"),
        ({"view": {"rat": "full"}}, "rat.*piper"),
        ({"game": "chemotaxis", "roles": "agent", "view": "grid", "side": 30}, "side has no effect"),
        (
            {"game": "chemotaxis", "roles": "controller", "view": "grid", "memory_bits": 2},
            "memory_bits has no",
        ),
        ({"game": "chemotaxis", "roles": "agent", "paths": False}, "paths has no effect"),
        ({"game": "chemotaxis", "view": "full", "paths": [True, False]}, "paths has no effect"),
        ({"game": "rescue", "hear_by": "sender"}, "hear_by has no effect.*view=full"),
        ({"token": "secret"}, "token has no effect"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        hamelin.make(**{"game": "pipers", **settings})


def play_to_end(envs):
    while not (step := envs.step(envs.advise())).episodes:
        pass
    return step


@pytest.mark.parametrize("seed", [0, np.int64(5), 2**64 - 1, 2**100])
def test_a_reported_seed_replays_its_episode(seed):
    with hamelin.make("chemotaxis", 1, **SHORT["chemotaxis"]) as envs:
        envs.reset(seed)
        for step in [play_to_end(envs), play_to_end(envs)]:
            envs.reset(step.episodes[0]["seed"])
            again = play_to_end(envs)
            assert again.episodes == step.episodes
            np.testing.assert_array_equal(again.final_obs["controller"], step.final_obs["controller"])
        with pytest.raises(ValueError, match="non-negative"):
            envs.reset(-1)


def test_send_and_recv_keep_their_order():
    with hamelin.make("pipers", 2) as envs:
        first = envs.reset(seed=0)
        with pytest.raises(hamelin.RequestError, match="call send"):
            envs.recv()
        envs.send(envs.sample_actions())
        for call in (envs.snapshot, lambda: envs.step(envs.sample_actions())):
            with pytest.raises(hamelin.RequestError, match="call recv"):
                call()
        assert_same_step(envs.reset(seed=0), first)
    with pytest.raises(hamelin.HamelinError, match="closed"):
        envs.step(np.zeros((2, 4)))
    envs.close()


def test_a_curriculum_may_change_what_leaves_the_spaces_alone():
    with hamelin.make("pipers", 2) as envs, hamelin.make("pipers", 2, rats=80) as direct:
        assert_same_step(envs.reset(3, params={"rats": np.int64(80)}), direct.reset(3))
        assert envs.params["rats"] == 80
        with pytest.raises(hamelin.RequestError, match="from 4 to 5"):
            envs.reset(params={"pipers": 5})


@pytest.mark.parametrize("roles", [["agent"], None])
@pytest.mark.parametrize("num_envs", [1, 500])
def test_packed_rows_are_the_active_ones(num_envs, roles):
    settings = {"num_envs": num_envs, "roles": roles, **SHORT["chemotaxis"]}
    with (
        hamelin.make("chemotaxis", **settings) as dense,
        hamelin.make("chemotaxis", packed=True, **settings) as packed,
    ):
        dense.reset(seed=0), packed.reset(seed=0)
        for _ in range(80):
            want, got = dense.step(dense.advise()), packed.step(packed.advise())
            rows = got.env["agent"], got.slot["agent"]
            assert len(got.obs["agent"]) == want.active["agent"].sum()
            np.testing.assert_array_equal(got.obs["agent"], want.obs["agent"][rows])
            assert_same_results(got, want)


def assert_same_results(got, want):
    assert got.episodes == want.episodes
    for role in want.obs:
        np.testing.assert_equal(tuple(got.results(role)), tuple(want.results(role)))
    for name in ("reward", "active", "slot_done", "final_obs"):
        assert list(getattr(got, name)) == list(getattr(want, name))
        for role, array in getattr(want, name).items():
            np.testing.assert_array_equal(getattr(got, name)[role], array, strict=True)


@pytest.mark.parametrize("shared_memory", [False, True])
def test_a_packed_batch_grows_with_its_agents(shared_memory):
    settings = {"roles": "agent", "size": 100, "map": "open", "period": 1, "limit": 300, "slots": 9000}
    with (
        hamelin.make("chemotaxis", 2, others="idle", **settings) as dense,
        hamelin.make(
            "chemotaxis", 2, others="idle", packed=True, shared_memory=shared_memory, **settings
        ) as packed,
    ):
        dense.reset(seed=0)
        step, most = packed.reset(seed=0), 0
        for _ in range(310):
            actions = dense.sample_actions()["agent"]
            step = packed.step(actions[step.env["agent"], step.slot["agent"]])
            want = dense.step(actions)
            np.testing.assert_array_equal(
                step.obs["agent"], want.obs["agent"][step.env["agent"], step.slot["agent"]]
            )
            assert_same_results(step, want)
            most = max(most, len(step.obs["agent"]))
        assert most > 2 * 32
        assert (packed._shared is not None) == shared_memory
        for twin in (copy.deepcopy(step), pickle.loads(pickle.dumps(step)), dataclasses.replace(step)):
            assert_same_results(twin, want)


def test_a_dense_batch_that_does_not_fit_names_the_ways_out():
    settings = {"roles": "agent", "size": 100, "slots": 9999}
    with pytest.raises(hamelin.RequestError, match=r"MB.*packed=True.*slots="):
        hamelin.make("chemotaxis", 8192, **settings)


def test_different_seeds_give_independent_runs():
    def episodes(seed, **options):
        steps = [envs.reset(seed, **options), *(envs.step(envs.sample_actions()) for _ in range(9))]
        return np.array([step.info["seed"] for step in steps])

    with hamelin.make("pipers", 8, max_steps=1, episode_info=True) as envs:
        runs = [episodes(seed) for seed in range(3)]
        assert np.unique(runs).size == 3 * 10 * 8
        assert [run[0, 0] for run in runs] == [0, 1, 2]
        np.testing.assert_array_equal(episodes([2] * 8), runs[2][:, :1].repeat(8, 1))
        consecutive = episodes(range(1, 9), streams=1)
        assert consecutive[0].tolist() == list(range(1, 9))
        np.testing.assert_array_equal(consecutive[1:], runs[1][1:])


def test_episode_info_describes_the_episode_that_is_shown():
    settings = {"roles": "controller", "limit": 3, "episode_info": True}
    with (
        hamelin.make("chemotaxis", **settings) as same,
        hamelin.make("chemotaxis", autoreset="disabled", **settings) as disabled,
    ):
        same.reset(seed=5), disabled.reset(seed=5)
        for _ in range(3):
            step, end = same.step([[0]]), disabled.step([[0]])
        assert [end.info[name].tolist() for name in ("seed", "length", "score")] == [[5], [3], [3]]
        assert step.info["length"].tolist() == [0]
        np.testing.assert_array_equal(
            step.info["final_action_mask"]["controller"], end.action_mask["controller"]
        )
        np.testing.assert_array_equal(step.final_obs["controller"], end.obs["controller"])


def test_roles_and_parameters_keep_their_order():
    with hamelin.make("rescue", 20, max_steps=1, **SHORT["rescue"]) as envs:
        envs.reset(seed=0)
        assert all(list(e["returns"]) == envs.roles for e in envs.step(envs.sample_actions()).episodes)
        assert list(envs.params) == sorted(envs.params)
        assert list(envs.atlas()) == sorted(envs.atlas())


def test_each_role_may_have_its_own_view():
    with hamelin.make("chemotaxis", view={"agent": "full"}) as mixed:
        assert mixed.views == {"controller": "compact", "agent": "full"}
        mixed.reset(seed=0)
        step = mixed.step(mixed.advise())
        for role, view in mixed.views.items():
            with hamelin.make("chemotaxis", view=view) as plain:
                plain.reset(seed=0)
                np.testing.assert_array_equal(
                    step.obs[role], plain.step(plain.advise()).obs[role], strict=True
                )
                assert mixed.action_space[role] == plain.action_space[role]


def test_a_picture_setting_that_does_not_suit_the_file_is_refused(tmp_path):
    with hamelin.make("pipers", record=True) as envs:
        envs.reset(seed=0)
        for name, setting in [("a.replay", "size"), ("a.png", "fps")]:
            with pytest.raises(hamelin.RequestError, match=f"{setting} has no effect"):
                envs.save_replay(tmp_path / name, **{setting: 64})


def test_a_waiting_role_may_be_left_out():
    with hamelin.make("chemotaxis") as envs:
        envs.reset(seed=0)
        assert envs.step({"controller": [[0]]}).active["agent"].any()


def test_a_jam_that_outgrows_the_roster_says_so():
    with hamelin.make("chemotaxis", roles="agent", slots=2, period=1, map="open") as envs:
        envs.reset(seed=0)
        step = play_to_end(envs)
        assert step.truncated[0]
        assert "outgrew its 2 slots" in step.info["reason"][0]
        assert step.episodes[0]["score"] is None


def test_a_map_is_a_path_or_its_text(tmp_path):
    text = "4\n1 1 4 4\n2 2\n"
    (path := tmp_path / "tiny.map").write_text(text)
    pictures = []
    for source in (text, text.encode(), path, str(path)):
        with hamelin.make("chemotaxis", map=source) as envs:
            envs.reset(seed=0)
            assert play_to_end(envs).episodes[0]["finished"]
            pictures.append(envs.render(size=64))
    assert pictures[0].shape == (64, 64, 3)
    assert pictures[0].std() > 0
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_rescue_names_its_refusals_and_gives_its_city():
    with hamelin.make("rescue", view="full", **SHORT["rescue"]) as envs:
        envs.reset(seed=0)
        codes = {
            code for _ in range(20) for code in envs.step(envs.sample_actions()).info["refused"]["fire"].flat
        }
        assert len({envs.refusals[code] for code in codes}) > 1
        assert all(array.size for name, array in envs.atlas().items() if name != "hydrant_node")


def test_unpack_names_the_fields():
    with hamelin.make("pipers", 2, view="full", rats=7) as envs:
        obs = envs.reset(seed=0).obs["piper"]
        fields = envs.unpack("piper", obs)
        assert sum(view.size for view in fields.values()) == obs.size
        assert any(7 in view.shape for view in fields.values())
        described = envs.observation_space["piper"].fields
        for kind in hamelin.spaces.KINDS:
            assert list(envs.unpack("piper", obs, kind)) == [
                f["name"] for f in described if f["kind"] == kind
            ]
        assert {f["kind"] for f in described + envs.state_space.fields} <= set(hamelin.spaces.KINDS)


def test_a_reset_cannot_bring_in_a_role_behind_the_callers_back():
    with (
        hamelin.make("rescue", map="town", police=0) as envs,
        pytest.raises(hamelin.RequestError, match="role police would change from 0 to 3"),
    ):
        envs.reset(params={"police": 3})
    with hamelin.make("rescue", map="town", police=0, roles="fire") as envs:
        envs.reset(params={"police": 3})


def test_no_step_follows_a_dropped_one_until_a_reset_succeeds():
    with hamelin.make("chemotaxis", 2, roles="agent", packed=True, period=1) as envs:
        first, actions = envs.reset(seed=0), envs.sample_actions()
        envs.send(actions)
        with pytest.raises(hamelin.RequestError, match="seeds has 1"):
            envs.reset(seed=[0])
        for call in (lambda: envs.step(actions), envs.advise, envs.sample_actions):
            with pytest.raises(hamelin.RequestError, match="not been reset"):
                call()
        assert_same_step(envs.reset(seed=0), first)
        envs.step(actions)


def test_live_envs_say_why_they_cannot_be_copied():
    with hamelin.make("pipers") as envs, pytest.raises(TypeError, match="restore a snapshot"):
        copy.deepcopy(envs)


def test_a_choice_beside_real_numbers_is_rounded():
    with hamelin.make("pipers", view="full", pipers=2) as envs:
        envs.reset(seed=0)
        obs = envs.step([[[0.05, 0, 0.7], [0.25, 0, 0.3]]]).obs["piper"]
        seen = envs.unpack("piper", obs[0, 0])
        assert seen["music"].tolist() == [1, 0]
        assert seen["pipers"][:, 0].tolist() == [0.05, 0.25]
