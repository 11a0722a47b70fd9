"""PPO's update in JAX: one jitted scan over an epoch's minibatches, with its buffers donated.

The networks are those of docs/networks.md that the benchmark times: one layer for each row, no edges,
and no mean pooling.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from update_case import RATE, Case, Peer, Rollout

from hamelin import _layouts
from hamelin._layouts import Layout

Weights = dict[str, Any]
GATES = ("reset", "update", "new")


def linear(weights: Weights, name: str, x: Any) -> Any:
    y = x @ weights[f"{name}.weight"]
    return y + weights[f"{name}.bias"] if f"{name}.bias" in weights else y


def convolve(weights: Weights, name: str, cells: Any, columns: int, distance: int) -> Any:
    batch, _, width = cells.shape
    image = jax.lax.conv_general_dilated(
        cells.reshape(batch, -1, columns, width),
        weights[f"{name}.weight"].reshape(3, 3, width, width),
        window_strides=(1, 1),
        padding="SAME",
        rhs_dilation=(distance, distance),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
    )
    return image.reshape(cells.shape) + weights[f"{name}.bias"]


def embed(weights: Weights, layout: Layout, index: int, field: Any, own: Any) -> tuple[Any, Any]:
    name, table = f"tables.{index}", layout["tables"][index]
    is_grid = table.get("kind") == "grid"
    if is_grid:
        rows = field.reshape(-1, table["width"], table["rows"]).swapaxes(1, 2)
    else:
        rows = field.reshape(-1, table["rows"], table["width"])
    present = (rows != jnp.array(table.get("empty", 0))).any(2, keepdims=True)
    x = linear(weights, f"{name}.embed", rows) + linear(weights, f"{name}.condition", own)[:, None]
    x = jax.nn.relu(x) * present
    for k in range(layout["convolutions"] if is_grid else 0):
        x = convolve(weights, f"{name}.convolutions.{k}", x, table["columns"], 2 ** (k % 4))
        x = jax.nn.relu(x) * present
    return x, present


def pool(weights: Weights, layout: Layout, index: int, x: Any, present: Any, own: Any) -> Any:
    count = present.sum(1)
    if layout["pooling"] == "attention":
        queries = linear(weights, f"tables.{index}.query", own).reshape(len(x), layout["heads"], -1)
        scores = jnp.where(present.swapaxes(1, 2), jnp.einsum("bhw,brw->bhr", queries, x), -1e9)
        pooled = [jnp.einsum("bhr,brw->bhw", jax.nn.softmax(scores), x).reshape(len(x), -1)]
    else:
        pooled = [x.sum(1) / jnp.maximum(count, 1), x.max(1)]
    return linear(weights, f"tables.{index}.pool", jnp.concatenate([*pooled, jnp.log1p(count) / 4], 1))


def gru(weights: Weights, inputs: Any, memory: Any) -> Any:
    """Maps [sequences, steps, width] to the same. Only the state's product is inside the scan."""

    def stacked(pattern: str) -> Any:
        return jnp.concatenate([weights[pattern.format(gate)] for gate in GATES], -1)

    from_inputs = inputs.swapaxes(0, 1) @ stacked("core.input.{}.weight") + stacked("core.input.{}.bias")
    recurrent = stacked("core.state.{}.weight")

    def step(state: Any, from_input: Any) -> tuple[Any, Any]:
        x, s = jnp.split(from_input, 3, 1), jnp.split(state @ recurrent, 3, 1)
        reset, update = jax.nn.sigmoid(x[0] + s[0]), jax.nn.sigmoid(x[1] + s[1])
        new = jnp.tanh(x[2] + reset * (s[2] + weights["core.state.new.bias"]))
        state = (1 - update) * new + update * state
        return state, state

    return jax.lax.scan(step, memory, from_inputs)[1].swapaxes(0, 1)


def outputs(weights: Weights, layout: Layout, batch: Rollout) -> tuple[list[Any], Any]:
    obs = batch.obs.reshape(-1, layout["inputs"])
    pieces = jnp.split(obs, np.cumsum(_layouts.piece_sizes(layout))[:-1], 1)
    own = jnp.concatenate(pieces[::2], 1)
    tables = [embed(weights, layout, index, field, own) for index, field in enumerate(pieces[1::2])]
    terms = (pool(weights, layout, index, *rows, own) for index, rows in enumerate(tables))
    x = jnp.tanh(sum(terms, linear(weights, "trunk.0", own)))
    for k in range(1, len(layout["hidden"])):
        x = jnp.tanh(linear(weights, f"trunk.{k}", x))
    if layout.get("core"):
        x = gru(weights, x.reshape(*batch.obs.shape[:2], -1), batch.memory).reshape(x.shape)

    *logits, value = jnp.split(
        linear(weights, "head", x), np.cumsum([p["plain"] for p in layout["parts"]]), 1
    )
    for k, part in enumerate(layout["parts"]):
        if part["per_row"]:
            name, (rows, present) = f"tables.{part['table']}", tables[part["table"]]
            mixed = linear(weights, f"{name}.mix", rows) + linear(weights, f"{name}.context", x)[:, None]
            scores = linear(weights, f"{name}.score", jax.nn.relu(mixed)) * present
            logits[k] = jnp.concatenate([logits[k], scores.reshape(len(x), -1)], 1)
    return logits, value[:, 0]


def ppo_loss(weights: Weights, batch: Rollout, case: Case) -> Any:
    logits, value = outputs(weights, case.layout, batch)
    mask, action, old_log_prob, advantage, target = (f.reshape(len(value), *f.shape[2:]) for f in batch[1:-1])
    if mask.size:
        masks = jnp.split(mask, np.cumsum([part.shape[1] for part in logits])[:-1], 1)
        logits = [jnp.where(allowed, part, -1e9) for part, allowed in zip(logits, masks, strict=True)]
    log_ratio, entropy = -old_log_prob, jnp.zeros(())
    for k, part in enumerate(logits):
        log_probs = jax.nn.log_softmax(part)
        log_ratio += jnp.take_along_axis(log_probs, action[:, k, None], 1)[:, 0]
        entropy -= (jnp.exp(log_probs) * log_probs).sum(1)
    ratio, clip = jnp.exp(log_ratio), case.settings["clip"]
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - clip, 1 + clip) * advantage)
    return (
        case.settings["value-weight"] * (value - target) ** 2 - gain - case.hamelin["entropy"] * entropy
    ).mean()


def prepare(case: Case) -> Peer:
    weights = {name: jnp.array(tensor.T) for name, tensor in case.weights().items()}
    rollout, size = Rollout(*map(jnp.array, case.rollout())), case.sequences_per_minibatch
    clipped_adam = optax.chain(
        optax.clip_by_global_norm(case.settings["max-norm"]), optax.adam(RATE, eps=1e-5)
    )
    optimiser = optax.flatten(clipped_adam)  # one fused pass over all the weights

    def step(learner: Any, rollout: Rollout, chosen: Any) -> Any:
        weights, moments = learner
        gradient = jax.grad(ppo_loss)(weights, Rollout(*(field[chosen] for field in rollout)), case)
        updates, moments = optimiser.update(gradient, moments)
        return optax.apply_updates(weights, updates), moments

    def scan(learner: Any, rollout: Rollout, minibatches: Any) -> Any:
        return jax.lax.scan(lambda carry, chosen: (step(carry, rollout, chosen), None), learner, minibatches)[
            0
        ]

    jitted_step, jitted_scan = jax.jit(step, donate_argnums=0), jax.jit(scan, donate_argnums=0)
    first = Rollout(*(field[:size] for field in rollout))
    loss, gradient = jax.jit(jax.value_and_grad(lambda w, batch: ppo_loss(w, batch, case)))(weights, first)
    norm = np.linalg.norm(np.concatenate([np.ravel(part) for part in gradient.values()]))
    learner, random = (weights, optimiser.init(weights)), np.random.default_rng(0)

    def epoch() -> None:
        nonlocal learner
        minibatches = random.permutation(len(rollout.obs)).reshape(-1, size)
        if case.layout.get("convolutions"):  # XLA's convolutions are ten times slower inside a scan.
            for chosen in minibatches:
                learner = jitted_step(learner, rollout, chosen)
        else:
            learner = jitted_scan(learner, rollout, minibatches)
        learner[0]["head.bias"].block_until_ready()

    return Peer(float(loss), float(norm), epoch)
