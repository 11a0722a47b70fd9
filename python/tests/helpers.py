import pickle
import subprocess
import time
import zipfile
from pathlib import Path

import gymnasium
import numpy as np

import hamelin  # noqa: F401 - registers the ids
from hamelin._binary import BINARY

# Settings that keep episodes short.
SHORT = {
    "pipers": {"field": 30, "rats": 5, "pipers": 2, "limit": 200},
    "chemotaxis": {"size": 8, "goal": 2, "limit": 40},
    "rescue": {"map": "town"},
}
IDS = {name: spec.kwargs["game"] for name, spec in gymnasium.registry.items() if spec.namespace == "hamelin"}
# An id for each kind of role: unmasked, with one masked part, with an open roster, and with several parts.
UNLIKE_IDS = [
    "hamelin/Pipers-v0",
    "hamelin/ChemotaxisController-v0",
    "hamelin/ChemotaxisAgent-v1",
    "hamelin/RescueFire-v0",
]
# Random agents soon need more than the 32 slots of ChemotaxisAgent-v0 here.
CROWDED = {"map": "open", "goal": 500, "limit": 400}
VIEWS = ["compact", "full"]
RESEARCH_VIEWS = {"pipers": "entities", "chemotaxis": "grid", "rescue": "graph"}
# Every game in every view, with the settings that change a view's kind of action.
GAME_VIEWS = [(game, {"view": view}) for game in SHORT for view in (*VIEWS, RESEARCH_VIEWS[game])] + [
    ("pipers", {"view": "entities", "hold": 10}),
    ("pipers", {"view": "entities", "actions": "continuous"}),
]
ID_VIEWS = [(name, view) for name in IDS for game, view in GAME_VIEWS if game == IDS[name]]


def run(*words):
    """What the command prints."""
    return subprocess.run([BINARY, *map(str, words)], check=True, capture_output=True, text=True).stdout


def extract_cases(folder):
    """Fills a folder with the small rescue maps, and mends the one whose scenario is misspelt."""
    with zipfile.ZipFile(Path(__file__).parents[2] / "envs/rescue/testdata/cases.zip") as archive:
        archive.extractall(folder)
    scenario = folder / "ignored-settings/map/scenario.xml"
    scenario.write_text(scenario.read_text().replace("civillian", "civilian"))
    return folder


def arrays_of(step):
    by_role = (step.obs, step.reward, step.active, step.slot_done, step.action_mask, step.final_obs)
    return [step.terminated, step.truncated, *(a for arrays in by_role for a in arrays.values())]


def assert_same_step(got, want):
    assert got.episodes == want.episodes
    for a, b in zip(arrays_of(got), arrays_of(want), strict=True):
        np.testing.assert_array_equal(a, b, strict=True)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
