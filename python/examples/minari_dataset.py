"""Records the expert's play, with masks and scores, as a Minari data set."""

import gymnasium
import minari

import hamelin.gym

env = gymnasium.make("hamelin/RescueAmbulance-v1", map="town", others="expert")
assert isinstance(env.unwrapped, hamelin.gym.Env)
batch = env.unwrapped.batch

with minari.DataCollector(env, record_infos=True) as collector:
    for seed in range(3):
        collector.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            _, _, terminated, truncated, _ = collector.step(batch.advise("expert")["ambulance"].ravel())
    dataset = collector.create_dataset("hamelin/ambulance/expert-v0", algorithm_name="Hamelin's expert")

for episode in dataset:
    assert episode.infos is not None
    print(f"score {episode.infos['score'][-1]:.1f}, with masks of {episode.infos['action_mask'].shape}")
