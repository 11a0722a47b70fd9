package vector_test

import (
	"fmt"
	"log"

	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// This plays the runners of two relays on the advice of a built-in policy, which
// also plays the starter.
func ExampleBatch() {
	setup, err := envtest.Relay.Configure(nil)
	if err != nil {
		log.Fatal(err)
	}
	batch, err := vector.NewBatch(setup, vector.Config{Envs: 2, Roles: []string{"runner"}, Others: perfect})
	if err != nil {
		log.Fatal(err)
	}
	defer batch.Close()

	frame := batch.NewFrame(nil)
	actions := [][]float64{make([]float64, batch.ActionRows(0))} // a runner's action has one part
	err = batch.Reset(vector.Restart{Seed: new(uint64(7))}, frame)
	for err == nil && len(frame.Episodes) == 0 {
		if err = batch.Advise(perfect, actions); err == nil {
			err = batch.Step(actions, frame)
		}
	}
	for _, episode := range frame.Episodes {
		fmt.Printf("env %d took %v turns\n", episode.Env, episode.Score)
	}
	fmt.Println(err)
	// Output:
	// env 0 took 3 turns
	// env 1 took 3 turns
	// <nil>
}

func ExampleMatch() {
	setup, err := envtest.Relay.Configure(nil)
	if err != nil {
		log.Fatal(err)
	}
	policies, err := perfect.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(vector.NewMatch(setup, policies).Play(7).Score)
	// Output: 3
}
