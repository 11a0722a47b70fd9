package pipers_test

import (
	"fmt"
	"log"

	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/envs/vector"
)

// A strategy reads a Knowledge and writes an Action for each piper. This one
// fetches a single rat.
func Example() {
	fetch := envs.Strategy[pipers.Knowledge]{New: func(known pipers.Knowledge) envs.Policy {
		field := known.Settings().Field
		return envs.PolicyFunc(func(actions []float64) {
			at, goal := known.Piper(0), known.Rat(0)
			play := at.X > field.Half && at.Distance(goal) < pipers.Earshot/2 || known.Playing(0)
			if play {
				goal = pipers.Vec{X: 0, Y: field.Half}
			}
			if at.X != field.Half && (at.X < field.Half) != (goal.X < field.Half) {
				goal = field.Gate()
			}
			pipers.Action{Step: goal.Sub(at), Play: play}.Write(actions, 0)
		})
	}}

	setup, err := pipers.Game.Configure(envs.Params{"field": 30, "rats": 1, "pipers": 1})
	if err != nil {
		log.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: fetch.ForRole}.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	outcome := vector.NewMatch(setup, policies).Play(1)
	fmt.Println("won:", outcome.Terminated, "ticks:", outcome.Score)
	// Output: won: true ticks: 202
}
