"""Steps a batch inside a jitted JAX loop, through io_callback."""

from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental import io_callback

import hamelin


def arrays(step: hamelin.Step) -> dict[str, Any]:
    by_name = {"obs": step.obs, "mask": step.action_mask, "active": step.active, "reward": step.reward}
    return {name: by_role["fire"] for name, by_role in by_name.items()} | {
        "done": step.terminated | step.truncated
    }


envs = hamelin.make("rescue", 16, roles="fire", flat_actions=True, map="town")
first = arrays(envs.reset(seed=0))
shapes = jax.eval_shape(lambda: first)


@jax.jit
def rollout(weights: jax.Array, start: dict[str, Any], keys: jax.Array) -> Any:
    def act(now: dict[str, Any], key: jax.Array) -> Any:
        actions = jax.random.categorical(key, jnp.where(now["mask"], now["obs"] @ weights, -jnp.inf))
        # ordered=True keeps JAX from dropping or reordering steps.
        after = io_callback(lambda chosen: arrays(envs.step(chosen)), shapes, actions, ordered=True)
        return after, {
            "obs": now["obs"],
            "actions": actions,
            "reward": after["reward"],
            "done": after["done"],
        }

    return jax.lax.scan(act, start, keys)


weights = jnp.zeros((first["obs"].shape[-1], first["mask"].shape[-1]))
last, steps = rollout(weights, first, jax.random.split(jax.random.key(0), 64))
print("rewards of", steps["reward"].shape, "sum to", steps["reward"].sum())
