package chemotaxis

import (
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
	"hamelin/envs/chemotaxis/full"
	"hamelin/envs/chemotaxis/grid"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var testGame = game.Game.WithViews(compact.View, grid.View, full.View)

func TestContracts(t *testing.T) {
	envtest.Check(t, testGame, envs.Params{"size": 10, "goal": 4, "period": 3, "budget": 20, "limit": 120}, Policies)
}

func newMatch(t testing.TB, policy string, params envs.Params) *vector.Match {
	setup, err := testGame.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: Policies[policy]}.ForRoles(setup)
	if err != nil {
		t.Fatal(err)
	}
	return vector.NewMatch(setup, policies)
}

// play returns the share of games finished and the mean of turns over the bound.
func play(t testing.TB, policy string, params envs.Params, games int) (finished, ratio float64) {
	m := newMatch(t, policy, params)
	for seed := range uint64(games) {
		o := m.Play(seed)
		ratio += o.Score / o.Bound
		if o.Terminated {
			finished++
		}
	}
	return finished / float64(games), ratio / float64(games)
}

func TestGreedyFinishesDefaultGames(t *testing.T) {
	if finished, ratio := play(t, "greedy", nil, 500); finished < 0.95 {
		t.Errorf("finished %.3f of the games, at %.2f times the bound", finished, ratio)
	}
}

func TestGridViewCarriesTheExpert(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes minutes under an emulator")
	}
	for _, params := range []envs.Params{
		{}, {"budget": 10, "size": 12, "side": 16}, {"map": "rooms", "size": 50, "goal": 2000, "budget": 1000},
	} {
		params["view"] = "grid"
		direct := newMatch(t, "expert", params)
		setup := direct.Setup
		through := vector.NewMatch(setup, nil)
		for seed := range uint64(4) {
			through.Reset(seed)
			experts, _ := envs.JointPolicy{ForRole: Policies["expert"]}.ForRoles(setup)
			var advisers []envs.Policy
			for role, expert := range experts {
				advisers = append(advisers, expert.New(through.Env.Knowledge(role)))
				advisers[role].Start(seed)
			}
			for role := 0; !through.Ended(); role = 1 - role {
				rows, view := len(through.Acting(role)), through.View(setup.Views[role], role)
				native, actions := make([]float64, rows*len(setup.Spec.Roles[role].Action.Parts)), make([]float64, 2*rows)
				advisers[role].Decide(native)
				view.Encode(native, actions)
				through.Act(role, view.Decode(actions, new([]float64)))
				through.Tick()
			}
			if got, want := through.Env.Outcome().Score, direct.Play(seed).Score; got > 1.05*want {
				t.Errorf("%v, seed %d: %v turns through the view, and %v without", params, seed, got, want)
			}
		}
	}
}
