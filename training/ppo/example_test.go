package ppo_test

import (
	"fmt"

	"hamelin/training/ppo"
)

// An agent acts twice, and is paid 1 at the end.
func ExampleBuffer() {
	buffer := &ppo.Buffer{Shape: ppo.Shape{Input: 1}, Gamma: 0.9}
	var agent ppo.Trajectory
	for step, reward := range []float32{0, 1} {
		buffer.Add(&agent, []float32{float32(step)}, nil, nil)
		buffer.Transitions[step].Value = 0.5
		buffer.Reward(&agent, reward)
	}
	buffer.Terminate(&agent)

	const lambda, rewardScale = 1, 1
	for _, sample := range buffer.Estimate(nil, lambda, rewardScale) {
		fmt.Printf("step %v: return %.1f, advantage %.1f\n", sample.Input[0], sample.Return, sample.Advantage)
	}
	// Output:
	// step 1: return 1.0, advantage 0.5
	// step 0: return 0.9, advantage 0.4
}
