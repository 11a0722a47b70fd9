// Decisions plays a checkpoint for a few ticks, and prints what lay behind each decision as a
// line of JSON, for the tests of hamelin.torch. Its arguments are a path and the parameters as JSON.
package main

import (
	"encoding/json"
	"os"

	"hamelin/agents/learned"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/vector"
)

const ticks = 12

type decision struct {
	envs.Explanation
	Role string
	Tick int
	Slot int32
}

// printing is a policy that prints its decisions.
type printing struct {
	envs.Policy
	print func([]envs.Explanation)
}

func (p printing) Decide(actions []float64) { p.print(p.Policy.(envs.Explainer).Explain(actions)) }

func main() {
	checkpoint := must(learned.Decode(must(os.ReadFile(os.Args[1]))))
	var params envs.Params
	check(json.Unmarshal([]byte(os.Args[2]), &params))
	setup := must(must(builtin.Catalog.Find(checkpoint.Game)).Game.Configure(params))
	policies := must(envs.JointPolicy{ForRole: checkpoint.PolicyFactory(learned.Sample)}.ForRoles(setup))

	var match *vector.Match
	out := json.NewEncoder(os.Stdout)
	for role, policy := range policies {
		original := policy.New
		policy.New = func(view any) envs.Policy {
			return printing{original(view), func(explanations []envs.Explanation) {
				slots := match.Env.Agents(role)
				if holding, ok := view.(envs.DueView); ok {
					slots = holding.Due()
				}
				if roster, ok := view.(envs.RosterView); ok {
					slots = roster.Deciding()
				}
				for i, e := range explanations {
					check(out.Encode(decision{e, setup.Spec.Roles[role].Name, match.Ticks(), slots[i]}))
				}
			}}
		}
	}
	match = vector.NewMatch(setup, policies)
	match.Reset(0)
	for match.Ticks() < ticks && !match.Ended() {
		match.Tick()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
