package vector

import "hamelin/envs"

// Derived seeds stay below 2^53, so that JSON and float64 hold them exactly.
// Training and autoreset use the lower half, and evaluation the upper.
const evaluationSeeds = 1 << 52

// TrainingSeed is the n-th seed of the stream that root names. Neighbouring
// roots give unrelated streams.
func TrainingSeed(root, n uint64) uint64 { return derive(root, n) % evaluationSeeds }

// EvaluationSeed is like TrainingSeed, but never gives a seed that it gives.
func EvaluationSeed(root, n uint64) uint64 { return evaluationSeeds + TrainingSeed(root, n) }

// Split is one of the two halves of a task. The empty one, of a plain game, has every seed.
type Split string

// Train has the seeds that TrainingSeed gives, and Test those of EvaluationSeed.
const (
	Train Split = "train"
	Test  Split = "test"
)

// SplitOf is the split that has this seed, if it is one that Hamelin has reported.
func SplitOf(seed uint64) Split {
	if Test.Seed(seed) == seed {
		return Test
	}
	return Train
}

// Seed moves any seed into the split, and keeps one that is already there.
func (s Split) Seed(seed uint64) uint64 {
	switch s {
	case Train:
		return seed % evaluationSeeds
	case Test:
		return evaluationSeeds + seed%evaluationSeeds
	}
	return seed
}

// envSeed is the first episode and the stream of one env in a batch seeded as a whole.
func envSeed(batch uint64, env int) uint64 {
	if env == 0 {
		return batch
	}
	// Env 0 plays the batch seed's own stream, so take these from far beyond its reach.
	return TrainingSeed(batch, 1<<62+uint64(env))
}

// policySeed keeps a policy's random numbers apart from the game's.
func policySeed(episode uint64, role int) uint64 { return derive(episode, ^uint64(role)) }

// DrawSetup is the index of the setup that the episode with this seed plays.
func DrawSetup(grid *envs.ParamGrid, episode uint64) int {
	return int(derive(episode, 1<<63) % uint64(len(grid.Setups)))
}

// drawPartner does not depend on the grid, so a seed meets the same partner in any.
func drawPartner(partners int, episode uint64) int {
	return int(derive(episode, 1<<63+1) % uint64(partners))
}

func derive(root, n uint64) uint64 { return splitMix(splitMix(root) ^ n) }

// splitMix is the output function of Steele, Lea and Flood's SplitMix64.
func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
