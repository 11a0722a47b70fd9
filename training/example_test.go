package training_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hamelin/catalog"
	"hamelin/envs/envtest"
	"hamelin/training"
)

// Relay is a toy race, which perfect play wins in three turns.
func ExampleTrain() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	entry := catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}
	settings, err := training.Defaults(entry)
	if err != nil {
		log.Fatal(err)
	}
	settings.Steps, settings.Rollout, settings.Evaluations, settings.Imitate = 30_000, 1000, 1, 0.8
	job, err := training.NewJob(entry, settings, "")
	if err != nil {
		log.Fatal(err)
	}
	status, err := training.Train(context.Background(), training.NewFolder(dir), job)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f turns\n", status.Best.Score)
	// Output: 3 turns
}
