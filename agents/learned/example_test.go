package learned_test

import (
	"fmt"
	"log"
	"os"

	"hamelin/agents/learned"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// A checkpoint plays every role of a game.
func ExampleDecode() {
	file, err := os.ReadFile("testdata/relay-v2.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	checkpoint, err := learned.Decode(file)
	if err != nil {
		log.Fatal(err)
	}
	setup, err := envtest.Relay.Configure(envs.Params{"goal": 6})
	if err != nil {
		log.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: checkpoint.PolicyFactory(learned.Likeliest)}.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(checkpoint.Roles(), checkpoint.View, vector.NewMatch(setup, policies).Play(1).Score)
	// Output: [runner starter] compact 6
}
