package ppo_test

import (
	"fmt"

	"hamelin/training/ppo"
)

// An agent acts twice, and is paid 1 at the end.
func ExampleBuffer() {
	buffer := &ppo.Buffer{Shape: ppo.Shape{Observation: 1}, Discount: ppo.Discount{Gamma: 0.9, Lambda: 1}}
	var agent ppo.Trajectory
	for step, reward := range []float32{0, 1} {
		buffer.Add(&agent, []float32{float32(step)}, nil, nil)
		buffer.Transitions[step].Value = 0.5
		buffer.Reward(&agent, reward, 1)
	}
	buffer.Terminate(&agent)

	const rewardScale, sequence = 1, 1
	buffer.Estimate(rewardScale)
	for _, sample := range buffer.Samples(nil, sequence) {
		fmt.Printf("step %v: return %.1f, advantage %.1f\n", sample.Observation[0], sample.Return, sample.Advantage)
	}
	// Output:
	// step 0: return 0.9, advantage 0.4
	// step 1: return 1.0, advantage 0.5
}
