package nn_test

import (
	"fmt"
	"math/rand/v2"

	"hamelin/agents/nn"
)

// copying is a loss of its own: on seeing i, the network should choose i.
type copying struct{}

func (copying) Len() int             { return 2 }
func (copying) Input(i int) nn.Input { return nn.Input{Observation: []float32{float32(i)}} }

func (copying) Evaluate(i int, output *nn.Output) float32 {
	action := []float64{float64(i)}
	output.BackwardLogProb(action, -1)
	return -output.LogProb(action)
}

func ExampleLoss() {
	network := nn.New(nn.Layout{Inputs: 1, Hidden: []int{8}, Parts: []nn.Part{{Plain: 2}}})
	network.Randomize(rand.New(rand.NewPCG(1, 2)))
	graph, adam, loss := nn.NewGraph(network), nn.NewAdam(network), copying{}
	for range 100 {
		const rate, maxNorm = 0.05, 1
		graph.Differentiate(loss)
		adam.Step(graph.Gradient, loss.Len(), rate, maxNorm)
	}

	actor, action := nn.NewActor(network), make([]float64, 1)
	actor.Add(nn.Input{Observation: []float32{0}})
	actor.Add(nn.Input{Observation: []float32{1}})
	actor.Run()
	for i := range 2 {
		actor.Likeliest(i, action)
		fmt.Println(action)
	}
	// Output:
	// [0]
	// [1]
}
