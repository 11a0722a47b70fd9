package chemotaxis

import (
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
	"hamelin/envs/chemotaxis/full"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var testGame = game.Game.WithViews(compact.View, full.View)

func TestContracts(t *testing.T) {
	envtest.Check(t, testGame, envs.Params{"size": 10, "goal": 4, "period": 3, "budget": 20, "limit": 120}, Policies)
}

func newMatch(t testing.TB, policy string, params envs.Params) *vector.Match {
	setup, err := testGame.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	lineup, err := envs.JointPolicy{ForRole: Policies[policy]}.ForRoles(setup)
	if err != nil {
		t.Fatal(err)
	}
	return vector.NewMatch(setup, lineup)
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
