package vector_test

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// holdingStarter adds a chosen hold to the relay's starter. The pipers' tests cover
// roles with several agents.
type holdingStarter struct{ envs.EnvView }

func (v holdingStarter) ObserveAgent(_ int, obs envs.Observations, mask []bool) { v.Observe(obs, mask) }
func (holdingStarter) Decode(actions, native []float64)                         { native[0] = actions[0] }
func (holdingStarter) Encode(native, actions []float64)                         { actions[0], actions[1] = native[0], 0 }

var holdingRelay = envtest.Relay.WithViews(&envs.View{Name: "holding", Version: 1,
	Open: func(rules envs.Rules, p envs.Params, role int) (envs.RoleView, error) {
		view, err := envtest.Relay.Views[0].Open(rules, p, role)
		if role == 0 {
			plain := view.New
			view.Action.Parts = []envs.Part{{Name: "send", Choices: 2}, {Name: "hold", Choices: 2, Holds: []int{1, 5}}}
			view.New = func(knowledge any) envs.EnvView { return holdingStarter{plain(knowledge)} }
		}
		return view, err
	}})

func TestChosenHoldsMeetTheContractsBesideAnotherRole(t *testing.T) {
	envtest.Check(t, holdingRelay, envs.Params{"view": "holding"}, envtest.RelayPolicies)
}

func TestAHoldThatRunsOutInAnotherRolesTurnWaitsForItsOwn(t *testing.T) {
	setup, err := holdingRelay.Configure(envs.Params{"view": "holding", "goal": 99})
	wantNoError(t, err)
	others := envs.JointPolicy{Name: "greedy", ForRole: envtest.RelayPolicies["greedy"]}
	d := envtest.Drive(t, setup, vector.Config{Envs: 1, Roles: []string{"starter"}, Others: others}, 0)
	d.Actions = [][]float64{{1, 1}}
	d.Advance()
	// It sent a runner in each of three turns, and all but the last are home with the first.
	if ticks, home := d.Frame.Ticks[0], d.Match(0).Env.Outcome().Progress; ticks != 6 || home != 3 || !d.Frame.Roles[0].Active[0] {
		t.Errorf("after %d ticks, %v runners are home and active is %v", ticks, home, d.Frame.Roles[0].Active)
	}
}
