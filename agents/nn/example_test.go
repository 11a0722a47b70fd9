package nn_test

import (
	"fmt"
	"math/rand/v2"

	"gorgonia.org/gorgonia"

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

// learnToCopy trains a network, and prints what it then chooses.
func learnToCopy(layout nn.Layout) *nn.Network {
	network := nn.New(layout)
	network.Randomize(rand.New(rand.NewPCG(1, 2)))
	graph, adam, loss := nn.NewGraph(network), nn.NewAdam(network), copying{}
	for range 100 {
		const rate, maxNorm = 0.05, 1
		graph.Differentiate(loss)
		adam.Step(graph.Gradient, loss.Len(), rate, maxNorm)
	}

	actor, action := nn.NewActor(network), make([]float64, 1)
	for i := range 2 {
		actor.Add(loss.Input(i))
	}
	actor.Run()
	for i := range 2 {
		actor.Likeliest(i, action)
		fmt.Println(action)
	}
	return network
}

func ExampleLoss() {
	learnToCopy(nn.Layout{Inputs: 1, Hidden: []int{8}, Parts: []nn.Part{{Plain: 2}}})
	// Output:
	// [0]
	// [1]
}

func ExampleLayer() {
	// A gated linear unit: x * sigmoid(x·weight + bias).
	nn.RegisterLayer("glu", nn.Layer{
		Weights: func(width int) []nn.Shape {
			return []nn.Shape{{Name: "weight", In: width, Out: width, Gain: 1}, {Name: "bias", In: 1, Out: width, Bias: true}}
		},
		Apply: func(x *gorgonia.Node, weights gorgonia.Nodes) (*gorgonia.Node, error) {
			product := gorgonia.Must(gorgonia.Mul(x, weights[0]))
			sum := gorgonia.Must(gorgonia.BroadcastAdd(product, weights[1], nil, []byte{0}))
			return gorgonia.HadamardProd(x, gorgonia.Must(gorgonia.Sigmoid(sum)))
		},
	})
	layout := nn.Layout{Inputs: 1, Hidden: []int{8}, Layers: []string{"glu"}, Parts: []nn.Part{{Plain: 2}}}

	network := learnToCopy(layout)
	fmt.Println("the gate's bias has left 0:", network.Matrices(network.Weights)["layers.0.bias"].Row(0)[0] != 0)
	// Output:
	// [0]
	// [1]
	// the gate's bias has left 0: true
}
