package envtest_test

import (
	"fmt"
	"log"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// The relay has a policy that plays perfectly.
func Example_relay() {
	setup, err := envtest.Relay.Configure(envs.Params{"goal": 5})
	if err != nil {
		log.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: envtest.RelayPolicies["greedy"]}.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	outcome := vector.NewMatch(setup, policies).Play(1)
	fmt.Println(outcome.Progress, "runners home after", outcome.Score, "turns")
	// Output: 5 runners home after 5 turns
}
