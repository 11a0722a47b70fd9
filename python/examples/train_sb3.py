"""Trains the pipers with Stable-Baselines3's PPO, and compares them with random play."""

import torch
from stable_baselines3 import PPO

import hamelin

torch.set_num_threads(1)  # its threads spin, which is very slow on a busy machine

envs = hamelin.sb3.VecEnv("pipers", num_envs=32, field=40, rats=10, pipers=2, limit=4000)
ppo = PPO("MlpPolicy", envs, 2e-3, n_steps=64, batch_size=512, n_epochs=2, gamma=0.997, seed=0)
ppo.learn(500_000)

mine = hamelin.Player(lambda turn: ppo.predict(turn.obs["piper"])[0], packed=True)
print(hamelin.evaluate("pipers", {"ppo": mine, "random": "random"}, **envs.batch.params))
