import subprocess
import warnings

import pytest
from helpers import extract_cases

import hamelin
from hamelin._binary import binary


@pytest.fixture
def cases(tmp_path):
    return extract_cases(tmp_path)


@pytest.mark.parametrize("inner", ["", "Map", "Map/map.gml", "Map/Scenario.XML"])
def test_every_path_to_a_league_map_reads_its_settings(cases, inner):
    folder = cases / "ignored-settings"
    (folder / "map/scenario.xml").rename(folder / "map/Scenario.XML")
    (folder / "map").rename(folder / "Map")
    with pytest.warns(hamelin.MapWarning, match="bedCapacity, gasstation") as notes:
        envs = hamelin.make("rescue", map=folder / inner)
    with envs:
        assert set(envs.atlas()["building_floors"]) == {3}
    assert len(notes) == 1


def test_a_named_scenario_is_the_one_that_plays(cases):
    folder = cases / "league-layout/map"
    brigade = '<scenario:firebrigade scenario:location="2"/>'
    (folder / "other.xml").write_text((folder / "scenario.xml").read_text().replace(brigade, 3 * brigade))
    for path, brigades in {folder: 1, folder / "other.xml": 3}.items():
        with warnings.catch_warnings(action="ignore"), hamelin.make("rescue", map=path) as envs:
            assert envs.reset().obs["fire"].shape[1] == brigades
    with pytest.raises(hamelin.RequestError, match="is no map"):
        hamelin.make("rescue", map=cases)


def test_an_evaluation_tells_of_a_map_without_fires(cases):
    with pytest.warns(hamelin.MapWarning, match="nothing will burn"):
        hamelin.evaluate("rescue", "idle", episodes=1, map=cases / "no-fires")


def test_the_command_line_says_it_once_and_writes_a_city(cases):
    def run(*args):
        return subprocess.run([binary(), *args], cwd=cases, capture_output=True, text=True, check=True)

    told = run("eval", "rescue", "map=no-fires", "tank=5,6", "--policy=idle", "--episodes=1")
    assert told.stderr.count("nothing will burn") == 1
    run("map", "rescue", "map=town")
    with (
        hamelin.make("rescue", map=cases / "rescue-map") as written,
        hamelin.make("rescue", map="town") as town,
    ):
        assert list(written.atlas()["building_total_area"]) == list(town.atlas()["building_total_area"])


def test_a_link_a_stray_file_or_the_name_map_loses_no_settings(cases):
    folder = (cases / "ignored-settings").rename(cases / "map")
    (folder / "copy.gml").write_bytes((folder / "map/map.gml").read_bytes())
    (cases / "link").symlink_to(folder / "map")
    for path in [folder, cases / "link", cases / "link/map.gml"]:
        with warnings.catch_warnings(action="ignore"), hamelin.make("rescue", map=path) as envs:
            assert set(envs.atlas()["building_floors"]) == {3}


def test_a_map_may_be_named_text(cases, monkeypatch):
    monkeypatch.chdir(cases)
    (cases / "league-layout").rename("text")
    with warnings.catch_warnings(action="ignore"), hamelin.make("rescue", map="text") as envs:
        assert envs.params["map"] == "text"
