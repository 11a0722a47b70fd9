"""The simulators that peers.py times. Each imports its library in its own process."""

import asyncio
import ctypes
import importlib
import os
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import timing
from race import Simulator
from timing import DRAWS

import hamelin
from hamelin.step import Array

CORES = len(os.sched_getaffinity(0))


def _rows(observations: Any, agents: int) -> list[Array]:
    return [np.asarray(observations, np.float32).reshape(agents, -1)]


def _without_padding(rows: Array, fields: list[Any]) -> Array:
    """A table's rows of zeros become NaN."""
    for name, table in hamelin.spaces.unpack(fields, rows).items():
        if any(field["name"] == name and field.get("kind") in ("entities", "edges") for field in fields):
            table[~table.any(axis=-1)] = np.nan
    return rows


def ours(game: str, envs: int, **settings: Any) -> Simulator:
    batch = hamelin.make(game, envs, **settings)
    step: Callable[[], Any] = timing.native(batch)
    sampled = min(envs, 256)

    def observe() -> list[Array]:
        now = step()
        acting = {role: obs[:sampled][now.active[role][:sampled]] for role, obs in now.obs.items()}
        return [_without_padding(rows, batch.observation_fields[role]) for role, rows in acting.items()]

    return Simulator(step, envs, observe, sampled, timing.seconds_in_batches)


def adapter(stepper: Callable[..., timing.Stepper], envs: int) -> Simulator:
    """Default pipers with hold=1. A plain batch of the same games shows what it observes."""
    plain = ours("pipers", envs, hold=1)
    for _ in range(2000):  # until its pipers are among the rats, as the timed ones will be
        plain.step()
    return plain._replace(step=stepper("pipers", num_envs=envs, hold=1))


def jaxmarl(name: str, envs: int, steps: int, each_core: bool) -> Simulator:
    """One jitted call takes so many steps, in one XLA device or in one for each core.

    It returns every step's observations, rewards and ends, or XLA would not compute them.
    """
    jax: Any = importlib.import_module("jax")  # its configuration is untyped
    devices = CORES if each_core else 1
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", devices)
    from jaxmarl import make
    from jaxmarl.environments.smax import map_name_to_scenario

    env = make(name, **({"scenario": map_name_to_scenario("2s3z")} if "SMAX" in name else {}))
    share = envs // devices

    def reset(key: Any) -> Any:
        return key, jax.vmap(env.reset)(jax.random.split(key, share))[1]

    def one_step(carried: Any, actions: Any) -> Any:
        key, draw = jax.random.split(carried[0])
        obs, states, rewards, dones, _ = jax.vmap(env.step)(
            jax.random.split(draw, share), carried[1], actions
        )
        return (key, states), (obs, rewards, dones)

    def many_steps(carried: Any, actions: Any) -> Any:
        return jax.lax.scan(one_step, carried, actions)

    compiled: Any = jax.pmap if each_core else jax.jit
    advance, key = compiled(many_steps if steps > 1 else one_step), jax.random.PRNGKey(0)
    carried, latest = compiled(reset)(jax.random.split(key, devices) if each_core else key), {}
    shape, random = (devices,) * each_core + (steps,) * (steps > 1) + (share,), np.random.default_rng(0)
    place = compiled(lambda actions: actions)

    def step(actions: Any) -> None:
        nonlocal carried, latest
        carried, (latest, _, _) = jax.block_until_ready(advance(carried, actions))

    draws = (
        {a: random.integers(env.action_space(a).n, size=shape) for a in env.agents} for _ in range(DRAWS)
    )
    rows = envs * steps * len(env.agents)
    return Simulator(
        timing.cycling(step, map(place, draws)),
        envs * steps,
        lambda: _rows([latest[a] for a in env.agents], rows),
        envs * steps,
    )


def vmas_spread(envs: int) -> Simulator:
    import vmas

    env = vmas.make_env("simple_spread", envs, device="cpu", continuous_actions=False, seed=0)
    step: Callable[[], Any] = timing.cycling(env.step, (env.get_random_actions() for _ in range(DRAWS)))
    return Simulator(step, envs, lambda: _rows(np.stack(step()[0]), envs * env.n_agents), envs)


def mpe2_spread() -> Simulator:
    from mpe2.simple_spread import simple_spread

    env = simple_spread.parallel_env()
    return Simulator(
        timing.pettingzoo(env), 1, lambda: [np.stack([env.aec_env.observe(a) for a in env.agents])], 1
    )


def envpool_cartpole(envs: int, batch: int, threads: int) -> Simulator:
    import envpool

    pool = envpool.make_gymnasium("CartPole-v1", num_envs=envs, batch_size=batch, num_threads=threads)
    pool.async_reset()

    def step(actions: object) -> Any:
        obs, *_, info = pool.recv()
        pool.send(actions, info["env_id"])
        return obs

    stepper = timing.cycling(step, np.random.default_rng(0).integers(2, size=(DRAWS, batch), dtype=np.int32))
    return Simulator(stepper, batch, lambda: _rows(stepper(), batch), batch)


def idle_openenv() -> Simulator:
    """Through OpenEnv's asynchronous client, which is its faster one."""
    from openenv.core.generic_client import GenericEnvClient

    trips, set_parent_death_signal = 20, 1
    listener, loop = socket.create_server(("127.0.0.1", 0)), asyncio.Runner()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    subprocess.Popen(
        [sys.executable, str(Path(__file__).with_name("idle_openenv.py")), str(listener.fileno())],
        pass_fds=[listener.fileno()],
        preexec_fn=lambda: ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL),
    )
    client = GenericEnvClient(f"http://127.0.0.1:{listener.getsockname()[1]}", connect_timeout_s=60)

    async def steps() -> None:
        for _ in range(trips):
            await client.step({})

    loop.run(client.reset())
    return Simulator(lambda: loop.run(steps()), trips, lambda: [np.empty((1, 0))], 1)


def _compile_target(source: Path) -> Any:
    """Builds Target alone, with the flags of PufferLib's installer, which builds everything."""
    raylib = source / "raylib-5.5_linux_amd64"
    flags = ["-shared", "-fPIC", "-O2", "-flto", "-DNDEBUG", "-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION"]
    flags += [
        f"-I{folder}" for folder in (raylib / "include", np.get_include(), sysconfig.get_path("include"))
    ]
    inputs = [source / "pufferlib/ocean/target/binding.c", raylib / "lib/libraylib.a"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", *flags, *map(str, inputs), "-o", f"{folder}/binding.so"], check=True)
        sys.path.insert(0, folder)
        return importlib.import_module("binding")


def puffer_target(source: Path, envs: int) -> Simulator:
    """What PufferLib's own Target class does, less its logging. Every step overwrites the same arrays."""
    agents, goals, floats, binding = 8, 4, 28, _compile_target(source)
    obs, actions = np.zeros((envs, agents, floats), np.float32), np.zeros((envs, agents, 2), np.int32)
    arrays = obs, actions, np.zeros((envs, agents), np.float32), *np.zeros((2, envs, agents), bool)
    settings = {"width": 1080, "height": 720, "num_agents": agents, "num_goals": goals}
    batch = binding.vectorize(*(binding.env_init(*rows, 0, **settings) for rows in zip(*arrays, strict=True)))
    binding.vec_reset(batch, 0)

    def step(chosen: Any) -> object:
        actions[:] = chosen
        binding.vec_step(batch)
        return arrays  # the C envs hold no references

    draws = np.random.default_rng(0).integers([9, 5], size=(DRAWS, *actions.shape), dtype=np.int32)
    return Simulator(timing.cycling(step, draws), envs, lambda: _rows(obs, envs * agents), envs)
