import time

import numpy as np

# Settings that keep episodes short.
SHORT = {
    "pipers": {"field": 30, "rats": 5, "pipers": 2, "limit": 200},
    "chemotaxis": {"size": 8, "goal": 2, "limit": 40},
    "rescue": {"map": "town"},
}
IDS = {
    "hamelin/Pipers-v0": "pipers",
    "hamelin/ChemotaxisController-v0": "chemotaxis",
    "hamelin/ChemotaxisAgent-v0": "chemotaxis",
    "hamelin/RescueFire-v0": "rescue",
    "hamelin/RescuePolice-v0": "rescue",
    "hamelin/RescueAmbulance-v0": "rescue",
    "hamelin/RescueCentre-v0": "rescue",
}
VIEWS = ["compact", "full"]


def arrays_of(step):
    by_role = (step.obs, step.reward, step.active, step.slot_done, step.action_mask, step.final_obs)
    return [step.terminated, step.truncated, *(a for arrays in by_role for a in arrays.values())]


def assert_same_step(got, want):
    assert got.episodes == want.episodes
    for a, b in zip(arrays_of(got), arrays_of(want), strict=True):
        np.testing.assert_array_equal(a, b, strict=True)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
