import numpy as np
import pytest
import torch
from helpers import RESEARCH_VIEWS, SHORT

import hamelin
from hamelin.layers import Edges, Table, unpack_for_layers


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
    assert (links.edge_attr.tolist(), links.of, links.columns) == (
        [[0.5], [0], [-1]] * 2,
        "nodes",
        ["length"],
    )


@pytest.mark.parametrize(("game", "view"), RESEARCH_VIEWS.items())
def test_pytorchs_layers_take_every_field(game, view):
    with hamelin.make(game, 2, view=view, **SHORT[game]) as envs:
        envs.reset(seed=0)
        for _ in range(5):
            step = envs.step(envs.advise())
        for role, obs in step.obs.items():
            fields = envs.unpack(role, torch.from_numpy(obs), layers=True)
            for field in fields.values():
                assert torch.isfinite(through_a_layer(field, fields)).all()
                assert isinstance(field, Edges) or len(getattr(field, "rows", field)) == 2 * envs.slots[role]


def through_a_layer(field, fields):
    if isinstance(field, Table):
        attention = torch.nn.MultiheadAttention(len(field.columns), 1, batch_first=True)
        return attention(field.rows, field.rows, field.rows, key_padding_mask=field.padding)[0]
    if isinstance(field, Edges):
        nodes, (source, target) = fields[field.of], field.edge_index
        assert nodes.present.flatten()[field.edge_index].all()
        assert field.edge_attr.shape == (len(source), len(field.columns))
        rows = nodes.rows.flatten(0, 1)
        return rows.index_add(0, target, rows[source])
    return (torch.nn.Conv2d(field.shape[1], 4, 3) if field.ndim == 4 else torch.nn.Linear(field.shape[1], 4))(
        field
    )


def test_another_roles_observation_is_refused():
    with hamelin.make("rescue", **SHORT["rescue"]) as envs, pytest.raises(hamelin.RequestError, match="177"):
        envs.unpack("centre", envs.reset().obs["fire"])
