package agents_test

import (
	"fmt"
	"math/rand/v2"

	"hamelin/agents"
	"hamelin/envs"
)

// Only choices that the mask allows are drawn.
func ExampleSample() {
	space := envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: 3}}, Masked: true}
	mask := []bool{
		true, false, false,
		true, false, true,
	}
	actions := make([]float64, 2)
	agents.Sample(rand.New(rand.NewPCG(1, 2)), space, mask, actions)
	fmt.Println(actions[0] == 0, actions[1] != 1)
	// Output: true true
}
