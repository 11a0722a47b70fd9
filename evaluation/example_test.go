package evaluation_test

import (
	"context"
	"fmt"
	"log"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/evaluation"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleRunner() {
	pipers := must(builtin.Catalog.Find("pipers"))
	idle := must(catalog.ParsePolicy(pipers, "idle", catalog.OnDisk))
	job := must(evaluation.NewJob(pipers.Game, envs.Params{"limit": 50}, idle))
	job.Seeds = []uint64{7, 8}

	played := must(evaluation.Runner{}.Play(context.Background(), job))
	for _, episode := range played[0] {
		fmt.Println(episode.Seed, episode.Score, episode.Finished)
	}
	// Output:
	// 7 50 false
	// 8 50 false
}

func ExampleTournament() {
	pipers := must(builtin.Catalog.Find("pipers"))
	tournament := evaluation.Tournament{
		Game:     pipers.Game,
		Configs:  []evaluation.Config{{Params: envs.Params{"field": 30, "rats": 5, "limit": 2000}}},
		Policies: []evaluation.Policy{{Name: "lazy", Spec: "idle"}, {Name: "busy", Spec: "greedy"}},
		Episodes: 30,
	}
	var policies []envs.JointPolicy
	for _, policy := range tournament.Policies {
		policies = append(policies, must(policy.Load(pipers, catalog.OnDisk)))
	}
	comparison := must(tournament.Run(context.Background(), evaluation.Runner{}, policies...))
	fmt.Println(comparison.Winner, "wins", comparison.Pairs[0].Wins, "games")
	// Output: busy wins 30 games
}
