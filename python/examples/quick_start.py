"""Steps a large batch from Python, trains a policy in Go, and compares it with the built-in ones."""

import tempfile
import time
from typing import Any

import hamelin

with hamelin.make("pipers", num_envs=1024) as envs:
    step = envs.reset(seed=0)
    agent_steps, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < 1:
        agent_steps += int(step.active["piper"].sum())
        step = envs.step(envs.sample_actions())
    print(f"1,024 games of Pied Pipers make {agent_steps / seconds:,.0f} agent-steps a second.\n", flush=True)

small: dict[str, Any] = {"field": 40, "rats": 10, "pipers": 2, "limit": 4000}
with tempfile.TemporaryDirectory() as run:
    yours = hamelin.train("pipers", run, steps=1_500_000, evaluations=6, progress=True, **small)
    policies = {"random": "random", "greedy": "greedy", "expert": "expert", "yours": str(yours)}
    print(f"\n{hamelin.evaluate('pipers', policies, **small)}")
