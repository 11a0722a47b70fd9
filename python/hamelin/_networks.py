"""The formulas of docs/networks.md in PyTorch, with the tensors named as in a checkpoint."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Distribution, Normal
from torch.nn import functional

from hamelin import _layouts
from hamelin._layouts import Layout
from hamelin.errors import RequestError

_Table = Mapping[str, Any]

# A masked logit. It is finite, so that a softmax over nothing is not NaN.
_MASKED = -1e9

_SLOPE_GAIN = 256

_registered: dict[str, Callable[[int], nn.Module]] = {}


def register_layer(name: str, make: Callable[[int], nn.Module]) -> None:
    """Gives the PyTorch twin of a layer that a Go program registers. `make` takes the layer's width."""
    _registered[name] = make


class Rows(NamedTuple):
    """A table's embedded rows."""

    values: Tensor
    """[batch, rows, width], with zeros where a row is absent."""
    present: Tensor
    """[batch, rows, 1]: 1 or 0."""


def _group(**layers: nn.Module) -> Any:
    """A ModuleDict would not do, since it keeps the name "update" for itself."""
    group = nn.Module()
    for name, layer in layers.items():
        group.add_module(name, layer)
    return group


def _linears(sizes: Iterable[tuple[int, int]]) -> Any:
    return nn.ModuleList(nn.Linear(*size) for size in sizes)


def _activation(layout: Layout) -> Callable[[Tensor], Tensor]:
    return torch.relu if layout.get("pooling") else torch.tanh


class RowLayers(nn.Module):
    """The layers of a table of entities, or of a grid."""

    def __init__(self, layout: Layout, index: int) -> None:
        super().__init__()
        table, width, own = layout["tables"][index], layout["scorer"], _layouts.vector_width(layout)
        self.pooling, self.activation = layout.get("pooling") or "mean", _activation(layout)
        heads = layout.get("heads", 0)
        convolutions = layout.get("convolutions", 0) if table.get("kind") == "grid" else 0

        self.slopes = bool(layout.get("slopes")) and table.get("kind") == "grid"
        self.embed = nn.Linear(table["width"] * (5 if self.slopes else 1), width)
        if self.pooling != "mean":
            self.condition = nn.Linear(own, width, bias=False)
        self.layers = nn.ModuleDict(
            {str(k): nn.Linear(width, width) for k in range(1, layout.get("row_layers", 1))}
        )
        self.convolutions = _linears([(9 * width, width)] * convolutions)
        if self.pooling == "attention":
            self.query = nn.Linear(own, heads * width)
        pooled = {"mean": width, "max": 2 * width + 1, "attention": heads * width + 1}[self.pooling]
        self.pool = nn.Linear(pooled, layout["hidden"][0], bias=False)
        if scores := sum(part["per_row"] for part in layout["parts"] if part["table"] == index):
            self.context = nn.Linear(layout["hidden"][-1], width)
            self.mix = nn.Linear(width, width, bias=False)
            self.score = nn.Linear(width, scores)

    def forward(self, field: Tensor, own: Tensor, table: _Table) -> Rows:
        if table.get("kind") == "grid":
            rows = field.unflatten(1, (table["width"], table["rows"])).transpose(1, 2)
        else:
            rows = field.unflatten(1, (table["rows"], table["width"]))
        present = (rows != rows.new_tensor(table.get("empty") or 0)).any(2, keepdim=True).to(rows.dtype)

        x = self.embed(_with_slopes(rows, present, table) if self.slopes else rows)
        if self.pooling != "mean":
            x = x + self.condition(own)[:, None]
        for layer in self.layers.values():
            x = layer(self.activation(x))
        x = self.activation(x) * present
        for k, layer in enumerate(self.convolutions):
            x = self.activation(_convolve(x, layer, table["columns"], 2 ** (k % 4))) * present
        return Rows(x, present)

    def summarise(self, rows: Rows, own: Tensor) -> Tensor:
        """The table's term in the trunk's first layer."""
        x, count = rows.values, rows.present.sum(1)
        if self.pooling == "attention":
            queries = self.query(own).unflatten(1, (-1, x.shape[2]))
            scores = queries @ x.transpose(1, 2) + _MASKED * (1 - rows.present.transpose(1, 2))
            pooled = [(scores.softmax(2) @ x).flatten(1)]
        else:
            pooled = [x.sum(1) / count.clamp(min=1)]
        if self.pooling == "max":
            pooled.append(x.amax(1))  # Absent rows change nothing, since ReLU gives no less than their zeros.
        if self.pooling != "mean":
            pooled.append(count.log1p() / 4)
        term: Tensor = self.pool(torch.cat(pooled, 1))
        return term

    def point(self, rows: Rows, features: Tensor) -> Tensor:
        """[batch, rows, the choices of one row]."""
        scores: Tensor = self.score(self.activation(self.mix(rows.values) + self.context(features)[:, None]))
        return scores * rows.present


def _with_slopes(cells: Tensor, present: Tensor, table: _Table) -> Tensor:
    image = torch.cat([cells, present], 2).unflatten(1, (-1, table["columns"]))
    padded = functional.pad(image, (0, 0, 1, 1, 1, 1))
    blocks, empty = [cells], cells.new_tensor(table.get("empty") or 0)
    for shifted in padded[:, :-2, 1:-1], padded[:, 1:-1, 2:], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2]:
        neighbours, is_there = shifted.flatten(1, 2).split([table["width"], 1], 2)
        blocks.append((_SLOPE_GAIN * (neighbours - cells)).where(is_there > 0, empty))
    return torch.cat(blocks, 2).tanh()


def _convolve(cells: Tensor, layer: nn.Linear, columns: int, distance: int) -> Tensor:
    width = cells.shape[2]
    image = cells.unflatten(1, (-1, columns)).permute(0, 3, 1, 2)
    kernel = layer.weight.view(width, 3, 3, width).permute(0, 3, 1, 2)
    image = functional.conv2d(image, kernel, layer.bias, padding=distance, dilation=distance)
    return image.permute(0, 2, 3, 1).flatten(1, 2)


class EdgeLayers(nn.Module):
    """The rounds in which messages pass along a table of edges."""

    def __init__(self, layout: Layout, index: int) -> None:
        super().__init__()
        features, width = layout["tables"][index]["width"] - 2, layout["scorer"]
        self.activation = _activation(layout)
        self.rounds: Any = nn.ModuleList(
            _group(
                edge=nn.Linear(features, width),
                own=nn.Linear(width, width),
                messages=nn.Linear(width, width, bias=False),
            )
            for _ in range(layout.get("rounds", 0))
        )

    def forward(self, field: Tensor, nodes: Rows, table: _Table) -> Rows:
        (x, present), edges = nodes, field.unflatten(1, (table["rows"], table["width"]))
        ends = (edges[..., :2] * x.shape[1]).round().long() - 1
        # Each edge comes twice, once for each direction.
        senders = torch.cat([ends[..., :1], ends[..., 1:]], 1)
        receivers = torch.cat([ends[..., 1:], ends[..., :1]], 1)
        is_edge = (senders >= 0) & (receivers >= 0)
        senders, receivers = senders.clamp(min=0), receivers.clamp(min=0)
        is_edge = is_edge * present.gather(1, senders) * present.gather(1, receivers)
        senders, receivers = senders.expand(-1, -1, x.shape[2]), receivers.expand(-1, -1, x.shape[2])
        for layers in self.rounds:
            messages = (x.gather(1, senders) + layers.edge(edges[..., 2:]).repeat(1, 2, 1)).relu() * is_edge
            received = torch.zeros_like(x).scatter_add(1, receivers, messages)
            x = self.activation(layers.own(x) + layers.messages(received)) * present
        return Rows(x, present)


class Core(nn.Module):
    """A GRU whose two gates have no second bias."""

    def __init__(self, width: int) -> None:
        super().__init__()
        gates = ("reset", "update", "new")
        self.input = _group(**{gate: nn.Linear(width, width) for gate in gates})
        self.state = _group(**{gate: nn.Linear(width, width, bias=gate == "new") for gate in gates})

    def stacked(self) -> list[Tensor]:
        """The weights and biases, in the order and form of torch.nn.GRUCell's."""
        inputs, states, bias = [*self.input.children()], [*self.state.children()], self.state.new.bias
        return [
            torch.cat([layer.weight for layer in inputs]),
            torch.cat([layer.weight for layer in states]),
            torch.cat([layer.bias for layer in inputs]),
            functional.pad(bias, (2 * len(bias), 0)),
        ]

    def forward(self, inputs: Tensor, state: Tensor, starts: Tensor | None, active: Tensor | None) -> Tensor:
        """Maps [steps, batch, width] to the state after each step."""
        weights, states = self.stacked(), []
        for t, x in enumerate(inputs.unbind()):
            if starts is not None:
                state = state.masked_fill(starts[t, :, None], 0)
            moved = torch.gru_cell(x, state, *weights)
            state = moved if active is None else moved.where(active[t, :, None], state)
            states.append(state)
        return torch.stack(states)


class Network(nn.Module):
    """One role's network, built from the layout in a checkpoint's metadata."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        hidden, parts = layout["hidden"], layout["parts"]
        if layout.get("core", "") not in ("", "gru"):
            raise ValueError(f"the core is {layout['core']!r}; allowed: gru, or none")
        for name in layout.get("layers", ()):
            if name not in _registered:
                raise ValueError(
                    f"it has a layer named {name!r}; give its twin to hamelin.torch.register_layer"
                )

        self.tables: Any = nn.ModuleList(
            (EdgeLayers if table.get("kind") == "edges" else RowLayers)(layout, index)
            for index, table in enumerate(layout["tables"])
        )
        self.trunk = _linears(pairwise([_layouts.vector_width(layout), *hidden]))
        self.layers = nn.Sequential(*(_registered[name](hidden[-1]) for name in layout.get("layers", ())))
        self.state_size: int = hidden[-1] if layout.get("core") else 0
        """The number of values that the core remembers for one agent; 0 without a core."""
        if self.state_size:
            self.core = Core(self.state_size)
        self.head = nn.Linear(hidden[-1], sum(map(_layouts.head_columns, parts)) + 1)
        if reals := sum(map(_layouts.is_real, parts)):
            self.log_std = nn.Parameter(torch.full((reals,), -0.5))

    def forward(
        self,
        obs: Tensor,
        state: Tensor | None = None,
        *,
        starts: Tensor | None = None,
        active: Tensor | None = None,
    ) -> Any:
        """One decision for each agent.

        Args:
            obs: [..., inputs]. All else has the same leading axes, such as [envs, slots].
            state: What the core remembers; by default zeros, as at an episode's start.
            starts: Where the state is cleared first, since an episode starts or a slot has changed hands.
            active: Where an agent decides; by default everywhere. Elsewhere the state does not move.

        Returns:
            A list with each part's logits before masking, or a real part's mean; then the value;
            and then, only if there is a core, the next state.
        """
        flags = [None if flag is None else flag[None] for flag in (starts, active)]
        logits, value, *rest = self.unroll(obs[None], state, starts=flags[0], active=flags[1])
        return [part[0] for part in logits], value[0], *rest

    def unroll(
        self,
        obs: Tensor,
        state: Tensor | None = None,
        *,
        starts: Tensor | None = None,
        active: Tensor | None = None,
    ) -> Any:
        """As `forward`, over a sequence. All but the states have time as their first axis."""
        if obs.shape[-1] != self.layout["inputs"]:
            raise RequestError(
                f"obs has {obs.shape[-1]} features, and the network takes {self.layout['inputs']}; "
                "for tables or a grid of another size, call policy.resize(envs)"
            )
        if state is not None and not self.state_size:
            raise RequestError("the network has no core, so it takes no state")
        axes, last_state = obs.shape[:-1], []
        features, rows = self.encode(obs.flatten(0, -2))
        if self.state_size:
            inputs = features.unflatten(0, (axes[0], axes[1:].numel()))
            first = torch.zeros_like(inputs[0]) if state is None else state.reshape(inputs.shape[1:])
            flags = [None if flag is None else flag.reshape(inputs.shape[:2]) for flag in (starts, active)]
            states = self.core(inputs, first, *flags)
            features, last_state = states.flatten(0, 1), [states[-1].view(*axes[1:], self.state_size)]
        logits, value = self.decode(features, rows)
        return [part.unflatten(0, axes) for part in logits], value.unflatten(0, axes), *last_state

    def encode(self, obs: Tensor) -> tuple[Tensor, dict[int, Rows]]:
        """Maps [batch, inputs] to what the core or the heads read, and each table's rows."""
        tables = self.layout["tables"]
        pieces = obs.split(_layouts.piece_sizes(self.layout), 1)
        own, fields = torch.cat(pieces[::2], 1) if tables else obs, pieces[1::2]
        rows = {
            index: self.tables[index](fields[index], own, table)
            for index, table in enumerate(tables)
            if table.get("kind") != "edges"
        }
        for index, table in enumerate(tables):
            if table.get("kind") == "edges":
                nodes = table.get("of", 0)
                rows[nodes] = self.tables[index](fields[index], rows[nodes], table)

        first, *later = self.trunk
        x = sum((self.tables[index].summarise(rows[index], own) for index in rows), first(own)).tanh()
        for layer in later:
            x = layer(x).tanh()
        return self.layers(x), rows

    def decode(self, features: Tensor, rows: Mapping[int, Rows]) -> tuple[list[Tensor], Tensor]:
        """The heads: each part's logits, and the value."""
        parts = self.layout["parts"]
        *logits, value = self.head(features).split([*map(_layouts.head_columns, parts), 1], 1)
        for index in rows:
            if pointers := [k for k, part in enumerate(parts) if part["per_row"] and part["table"] == index]:
                scores = self.tables[index].point(rows[index], features)
                for k, own in zip(
                    pointers, scores.split([parts[k]["per_row"] for k in pointers], 2), strict=True
                ):
                    logits[k] = torch.cat([logits[k], own.flatten(1)], 1)
        return logits, value[:, 0]

    def distributions(self, logits: Sequence[Tensor], mask: Tensor | None = None) -> list[Distribution]:
        """What Hamelin draws each part from, given the logits and `step.action_mask`.

        A choice is a Categorical. A real part is a Normal in the game's units; clip a draw before playing it.
        """
        distributions: list[Distribution] = []
        reals = choices = 0
        for part, output in zip(self.layout["parts"], logits, strict=True):
            if _layouts.is_real(part):
                low, high = _layouts.bounds(part)
                radius = (high - low) / 2
                distributions.append(
                    Normal(low + radius * (output[..., 0] + 1), radius * self.log_std[reals].exp())
                )
                reals += 1
                continue
            if mask is not None:
                output = output.where(mask[..., choices : choices + output.shape[-1]], _MASKED)
            distributions.append(Categorical(logits=output))
            choices += output.shape[-1]
        return distributions
