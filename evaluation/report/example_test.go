package report_test

import (
	"context"
	"log"
	"os"

	"hamelin/envs"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
)

func Example() {
	tournament := evaluation.Tournament{
		Game:     &envs.Game{Name: "darts", Scoring: envs.Scoring{Name: "points", HigherIsBetter: true}},
		Configs:  []evaluation.Config{{}},
		Policies: []evaluation.Policy{{Name: "mine"}},
		Episodes: 1,
	}
	episode := evaluation.Episode{Seed: evaluation.Seeds(0, 1)[0], Score: 60, Finished: true, Bound: 180, Clock: 3}
	comparison, err := tournament.Compare(context.Background(), []evaluation.Series{{Episodes: []evaluation.Episode{episode}}})
	if err != nil {
		log.Fatal(err)
	}
	if err := report.New(comparison).EpisodeFrame().WriteCSV(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// game,policy,seed,score,finished,progress,bound,clock,thinking
	// darts,mine,6_435_644_714_352_239,60,true,0,180,3,0
}
