import numpy as np
import pytest
import torch
from helpers import SHORT

import hamelin
from hamelin.layers import unpack_for_layers


@pytest.mark.parametrize("convert", [np.asarray, torch.from_numpy])
def test_edges_index_the_rows_of_the_whole_batch(convert):
    fields = [
        {"name": "nodes", "kind": "entities", "shape": [3, 1]},
        {"name": "links", "kind": "edges", "shape": [2, 3], "of": "nodes", "columns": ["a", "b", "length"]},
    ]
    obs = np.float32(
        [
            [*(0.1, 0.2, 0.0), *(1 / 3, 2 / 3, 0.5), *(0, 0, 0)],
            [0] * 9,
            [*(0.3, 0.4, 0.5), *(3 / 3, 1 / 3, 0.0), *(2 / 3, 3 / 3, -1)],
        ]
    )
    nodes, links = unpack_for_layers(fields, convert(obs[None])).values()
    assert nodes.present.tolist() == [[True, True, False], [False] * 3, [True] * 3]
    assert nodes.padding.tolist() == [[False, False, True], [False, True, True], [False] * 3]
    assert links.edge_index.tolist() == [[0, 8, 7, 1, 6, 8], [1, 6, 8, 0, 8, 7]]
    assert links.edge_index.dtype == convert(np.zeros(1, np.int64)).dtype
    assert (links.edge_attr.tolist(), links.of, links.columns) == ([[0.5], [0], [-1]] * 2, "nodes", ["length"])


def test_another_roles_observation_is_refused():
    with hamelin.make("rescue", **SHORT["rescue"]) as envs, pytest.raises(hamelin.RequestError, match="177"):
        envs.unpack("centre", envs.reset().obs["fire"])
