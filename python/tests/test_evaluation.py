import json
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import hamelin
from hamelin._binary import BINARY

SMALL = {"field": 30, "rats": 6, "pipers": 2, "limit": 1500}
GAMES = {"pipers": SMALL, "chemotaxis": {"size": 10}, "rescue": {"map": "town", "limit": 60}}


def games_of(result):
    """All of a result's episodes but for their timing."""
    return [{**episode, "thinking": None} for episode in result["episodes"]]


def untimed(results):
    timing = dict.fromkeys(["thinking", "thinking_per_tick", "slowest_decision", "too_slow"])
    return [{**r, **timing, "episodes": games_of(r)} for r in results]


def command_line(*args):
    return json.loads(subprocess.run([BINARY, *args, "--json"], check=True, capture_output=True).stdout)


def advised(turn):
    return turn.advise("greedy")


def test_it_gives_what_the_command_line_does():
    report = hamelin.evaluate("pipers", ["random", "greedy"], 12, seed=5, **SMALL | {"rats": [3, 6]})
    printed = command_line(
        *["eval", "pipers", "field=30", "rats=3,6", "pipers=2", "limit=1500", "--episodes", "12"],
        *["--seed", "5", "--policy", "random", "--policy", "greedy"],
    )
    assert untimed(report.results) == untimed(printed["results"])
    assert (report.pairs, report.ranking) == (printed["pairs"], printed["ranking"])


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_advice_through_the_full_view_gets_the_exact_scores(game, packed):
    for name in command_line("list", game)["policies"]:
        mine = hamelin.Player(lambda turn, name=name: turn.advise(name), view="full", packed=packed)
        report = hamelin.evaluate(game, {"mine": mine, name: name}, 3, num_envs=2, **GAMES[game])
        assert games_of(report["mine"]) == games_of(report[name]), name
        assert report.pairs[0]["ties"] == 3


def test_a_policy_may_play_some_roles():
    called = set()

    def controller(turn):
        called.update(turn.obs)
        return turn.advise("greedy")["controller"]

    policies = {
        "bare": advised,
        "by role": {"controller": controller, "agent": "random"},
        "player": hamelin.Player(advised, roles="agent", others="idle"),
        "both": {"controller": advised, "agent": lambda turn: turn.advise("random")},
        "mixed": {"controller": "greedy"},
        "uncued": "controller=idle,agent=greedy",
    }
    report = hamelin.evaluate(
        "chemotaxis", policies, 4, size=8, view="full", roles="controller", others="random"
    )
    assert called == {"controller"}
    for name in ("bare", "by role", "both"):
        assert games_of(report[name]) == games_of(report["mixed"])
    assert games_of(report["player"]) == games_of(report["uncued"]) != games_of(report["mixed"])


def test_roles_and_others_apply_to_every_policy():
    def expert(turn):
        return turn.advise("expert")

    policies = {
        "function": expert,
        "player": hamelin.Player(expert),
        "name": "expert",
        "by role": "fire=expert",
        "spelled out": "fire=expert,police=idle,ambulance=idle,centre=idle",
        "two": {"fire": expert, "police": "greedy"},
        "two spelled out": "fire=expert,police=greedy,ambulance=idle,centre=idle",
    }
    settings = {"roles": ["fire"], "others": "idle", "view": "full", "map": "town"}
    report = hamelin.evaluate("rescue", policies, 2, **settings)
    for name in ("function", "player", "name", "by role"):
        assert games_of(report[name]) == games_of(report["spelled out"]), name
    assert games_of(report["two"]) == games_of(report["two spelled out"]) != games_of(report["name"])
    assert "name plays fire; any other role is played by idle" in repr(report)
    assert (report["function"]["params"]["view"], report["name"]["params"]["view"]) == ("full", None)


def test_hold_applies_to_every_policy_that_has_none_of_its_own():
    policies = {"function": advised, "name": "greedy", "own": hamelin.Player(advised, hold=1)}
    report = hamelin.evaluate("pipers", policies, 3, hold=40, view="full", **SMALL)
    assert games_of(report["function"]) == games_of(report["name"]) != games_of(report["own"])
    assert [result["params"]["hold"] for result in report.results] == [40, 40, 1]


class Wanderer:
    """Keeps a generator for each env."""

    def __init__(self):
        self.started = []

    def __call__(self, turn):
        if turn.starts.any():
            self.started += turn.seeds[turn.starts].tolist()
            self.draws = [np.random.default_rng(seed) for seed in turn.seeds]
        advice = turn.advise("greedy")["piper"]
        return advice * np.array([draw.random(advice.shape[1:]) < 0.8 for draw in self.draws])


def test_a_policy_with_state_learns_of_each_start_and_does_not_feel_the_batch():
    whole, split = Wanderer(), Wanderer()
    a = hamelin.evaluate("pipers", whole, 7, **SMALL)["Wanderer"]
    b = hamelin.evaluate("pipers", split, 7, num_envs=3, **SMALL)["Wanderer"]
    assert whole.started == split.started == [episode["seed"] for episode in a["episodes"]]
    assert games_of(a) == games_of(b)
    assert len({episode["score"] for episode in a["episodes"]}) > 1
    assert a["thinking"] > 0


def test_an_env_that_has_ended_sits_out():
    ended = set()

    def policy(turn):
        ended.update(episode["env"] for episode in turn.episodes)
        assert set(np.flatnonzero(~turn.active["piper"].any(axis=1))) == ended
        return turn.advise()

    hamelin.evaluate("pipers", policy, 6, **SMALL)
    assert ended


def test_an_episode_that_was_cut_is_never_scored():
    jam = hamelin.Player(lambda turn: turn.advise("random"), roles="agent", view="full")
    with pytest.raises(hamelin.RequestError, match=r"no score.*slots"):
        hamelin.evaluate("chemotaxis", jam, 5, size=10, period=1, slots=1, limit=150)


def test_it_is_enough_that_one_policy_uses_a_setting():
    policies = {"agents": {"agent": advised}, "controller": {"controller": advised}, "greedy": "greedy"}
    report = hamelin.evaluate("chemotaxis", policies, 2, size=8, slots=64, others="agent=idle")
    assert [result["params"]["slots"] for result in report.results] == [64, None, None]
    assert "controller does not use slots" in repr(report) and report["controller"]["finish_rate"] == 0


def test_an_interruption_keeps_the_games_that_ended():
    def tiring(turn):
        if turn.episodes:
            raise KeyboardInterrupt
        return turn.advise()

    with pytest.raises(KeyboardInterrupt) as caught:
        hamelin.evaluate("pipers", ["greedy", tiring, "idle"], 9, **SMALL)
    report = caught.value.report
    assert report.partial and "PARTIAL" in repr(report) and len(report.results) == 2
    assert len(report["greedy"]["episodes"]) == 9 and report["greedy"]["ci95"]
    assert 0 < len(report["tiring"]["episodes"]) < 9 and report["tiring"]["ci95"] is None


def test_the_slowest_decision_counts_work_and_not_waiting():
    def dawdler(turn):
        start = time.process_time()
        while time.process_time() - start < 0.06 * turn.starts.any():
            pass
        return turn.advise()

    def sleeper(turn):
        time.sleep(0.2 * turn.starts.any())
        return turn.advise()

    report = hamelin.evaluate("pipers", [dawdler, sleeper, "greedy"], 1, **SMALL)
    assert report["sleeper"]["slowest_decision"] < 0.1 and report["sleeper"]["thinking"] >= 0.2
    assert report["dawdler"]["slowest_decision"] >= 0.05 and report["greedy"]["slowest_decision"] > 0


def test_saving_loses_no_earlier_file(tmp_path, monkeypatch):
    source, earlier = tmp_path / "map.txt", tmp_path / "r.csv"
    source.write_text("4\n1 1 4 4\n")
    earlier.write_text("earlier")
    report = hamelin.evaluate("chemotaxis", "greedy", 1, map=source)
    with pytest.raises(hamelin.RequestError, match="also an input"):
        report.save(source)

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"No space.*r\.csv"):
        report.save(earlier)
    assert earlier.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_a_reported_seed_replays_its_episode():
    episode = hamelin.evaluate("pipers", advised, 3, **SMALL)["advised"]["episodes"][2]
    with hamelin.make("pipers", **SMALL) as envs:
        step = envs.reset(seed=episode["seed"])
        while not step.episodes:
            step = envs.step(envs.advise("greedy"))
    assert step.episodes[0]["score"] == episode["score"]


def test_more_seeds_than_one_request_takes():
    result = hamelin.evaluate("pipers", "idle", 20_000, rats=1, limit=1)["idle"]
    assert len({episode["seed"] for episode in result["episodes"]}) == 20_000


def test_the_server_stops_playing_for_a_client_that_was_interrupted(serve):
    server = serve()
    code = f"""if __name__ == "__main__":
        import hamelin, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        hamelin.evaluate('pipers', 'idle', limit=10**9, threads=1, url='{server.url}')"""

    def await_metric(name, holds):
        deadline = time.monotonic() + 60
        while not holds(server.metric(name)):
            assert time.monotonic() < deadline, name
            time.sleep(0.05)

    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as client:
        await_metric("hamelin_requests_total", lambda count: count >= 7)
        time.sleep(0.6)  # until the games have begun
        client.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in client.communicate()[1]
    await_metric("hamelin_connections", lambda count: count == 0)


def test_the_report_shows_converts_and_saves(tmp_path):
    report = hamelin.evaluate(
        "pipers", {"<b>é": advised, "idle": "idle"}, 4, **SMALL | {"pipers": range(1, 3)}
    )
    report = pickle.loads(pickle.dumps(report))
    assert "<b>é" in repr(report)
    assert "<table>" in report._repr_html_() and "&lt;b&gt;é" in report._repr_html_()
    frame, episodes = report.to_dataframe(), report.to_dataframe(episodes=True)
    assert frame["mean"].tolist() == [result["mean"] for result in report.results]
    assert (
        episodes.groupby(["pipers", "policy"], sort=False)["score"].mean().tolist() == frame["mean"].tolist()
    )
    assert episodes["seed"][0] == report.results[0]["episodes"][0]["seed"]
    for name in ("r.html", "r.json", "r.csv", "r.txt"):
        report.save(tmp_path / name)
    report.save(tmp_path / "episodes.csv", episodes=True)
    texts = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert json.loads(texts["r.json"])["results"] == report.results
    assert "--policy idle --seed" in texts["r.html"] and "envs.reset(seed=" in texts["r.html"]
    assert (texts["r.csv"].count("\n"), texts["episodes.csv"].count("\n")) == (5, 17)
    with pytest.raises(hamelin.RequestError, match=r"\.html"):
        report.save(tmp_path / "r.xlsx")


def test_a_grid_of_maps_given_as_text():
    report = hamelin.evaluate("chemotaxis", "greedy", 1, map=["4\n1 1 4 4\n", "9\n1 1 9 9\n"])
    small, large = report.results
    assert small["params"]["map"] != large["params"]["map"]
    assert small["bound"] < large["bound"]


def test_the_class_suite():
    report = hamelin.evaluate(
        "pipers", "greedy", 2, suite="class", rows="1-8", rats=10, pipers=[1, 5], limit=9000
    )
    printed = command_line(
        *["eval", "pipers", "rats=10", "pipers=1,5", "limit=9000", "--suite", "class", "--rows", "1-8"],
        *["--policy", "greedy", "--episodes", "2"],
    )
    assert [result["class"]["row"] for result in report.results] == [1, 3]
    assert report.ranking == printed["ranking"]


@pytest.mark.skipif("HAMELIN_TESTDATA" not in os.environ, reason="needs the maps in HAMELIN_TESTDATA")
def test_the_class_suite_sends_its_maps():
    maps = Path(os.environ["HAMELIN_TESTDATA"], "chemotaxis", "maps")
    report = hamelin.evaluate("chemotaxis", "greedy", suite="class", maps=maps, map="10x10-trap.map", goal=10)
    printed = command_line(
        *["eval", "chemotaxis", "map=10x10-trap.map", "goal=10", "--suite", "class", "--maps", maps],
        *["--policy", "greedy"],
    )
    assert untimed(report.results) == untimed(printed["results"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"game": "chess"}, "unknown game"),
        ({"policies": []}, "0 policies"),
        ({"policies": [pytest.fail, "best"]}, "unknown policy"),
        ({"policies": [pytest.fail, 7]}, "7 is no policy"),
        ({"policies": [lambda turn: 0, lambda turn: 1]}, "same name"),
        ({"policies": [pytest.fail, hamelin.Player(advised, roles="cat")]}, "unknown role"),
        ({"policies": lambda turn: np.zeros(3)}, "shape"),
        ({"rats": [5, 0]}, "rats"),
        ({"rats": []}, "no configuration"),
        ({"rats": range(1, 10**6)}, "the limit is 10000"),
        ({"episodes": 0}, "episodes is 0"),
        ({"episodes": 2.5}, "episodes"),
        ({"episodes": 2_000_000}, "limit is 1000000"),
        ({"seed": -1}, "seed is -1"),
        ({"num_envs": 0}, "num_envs is 0"),
        ({"rows": "1"}, "suite"),
        ({"others": "idle"}, "others='idle' has no effect"),
        ({"policies": "greedy", "packed": True}, "packed=True has no effect"),
        ({"policies": "greedy", "shaping": 0}, "shaping=0 has no effect"),
        ({"policies": hamelin.Player(pytest.fail, hold=2), "hold": 5}, "hold=5 has no effect"),
        ({"policies": "greedy", "roles": "cat"}, "unknown role"),
        ({"suite": "class", "maps": "."}, "maps has no effect"),
        ({"suite": "class", "field": 51}, "no row"),
        ({"suite": "class", "field": [50, 51]}, "no row .* field=.51"),
        ({"game": "chemotaxis", "suite": "class"}, "maps="),
    ],
)
def test_bad_input_is_refused_before_any_game(arguments, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        hamelin.evaluate(**{"game": "pipers", "policies": pytest.fail, "episodes": 2} | arguments)


@pytest.mark.parametrize("game", GAMES)
def test_reported_parameters_can_be_given_back(game):
    with hamelin.make(game, **GAMES[game]) as envs:
        first = hamelin.evaluate(game, "greedy", 1, **envs.params)["greedy"]
    plain = hamelin.evaluate(game, "greedy", 1, **GAMES[game])["greedy"]
    again = hamelin.evaluate(game, "greedy", 1, **plain["params"])["greedy"]
    assert games_of(first) == games_of(plain) == games_of(again)


def test_a_grid_may_give_a_parameter_that_only_some_configurations_use():
    text = "4\n1 1 4 4\n"
    report = hamelin.evaluate("chemotaxis", "greedy", 1, map=["maze", text], size=[7, 9])
    assert [result["params"].get("size") for result in report.results] == [7, 9, None]
    with pytest.raises(hamelin.RequestError, match="size has no effect"):
        hamelin.evaluate("chemotaxis", "greedy", 1, map=text, size=[7, 9])


def test_each_role_may_have_its_own_view():
    def policy(turn):
        assert turn.envs.views == {"controller": "compact", "agent": "full"}
        return turn.advise()

    views = {"agent": "full"}
    given = hamelin.evaluate("chemotaxis", policy, 1, size=6, view=views).results[0]
    own = hamelin.evaluate("chemotaxis", hamelin.Player(policy, view=views), 1, size=6).results[0]
    assert given["params"]["view"] == own["params"]["view"] == "agent=full"


@pytest.mark.parametrize(
    ("policy", "others", "cause"),
    [
        ({"fire": pytest.fail, "police": "idle"}, {"ambulence": "idle"}, "unknown role 'ambulence'"),
        ({"fire": pytest.fail, "police": "idle"}, {"police": "expert"}, "has no effect"),
        ({"fire": pytest.fail}, "fire=idle", "has no effect"),
        ({"fire": pytest.fail}, "police=idle,police=greedy", "police twice"),
    ],
)
def test_no_part_of_others_is_dropped_in_silence(policy, others, cause):
    with pytest.raises(hamelin.RequestError, match=cause):
        hamelin.evaluate("rescue", {"mine": policy}, 1, others=others, map="town")


def test_a_player_needs_a_function():
    with pytest.raises(hamelin.RequestError, match="policy is 'greedy'"):
        hamelin.Player("greedy")
