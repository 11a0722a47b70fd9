package evaluation

import (
	"testing"

	"hamelin/envs"
)

func TestNormalised(t *testing.T) {
	race, points := envs.Scoring{}, envs.Scoring{HigherIsBetter: true}
	for name, c := range map[string]struct {
		scoring    envs.Scoring
		episode    Episode
		idle, want float64
	}{
		"a finished race":                  {race, Episode{Score: 80, Bound: 20, Finished: true}, 0, 0.25},
		"an unfinished race":               {race, Episode{Score: 80, Bound: 20}, 0, 0},
		"between idle and the bound":       {points, Episode{Score: 25, Bound: 40}, 20, 0.25},
		"below idle":                       {points, Episode{Score: 10, Bound: 40}, 20, -0.5},
		"nothing to gain, and none lost":   {points, Episode{Score: 40, Bound: 40}, 40, 0},
		"nothing to gain, and some lost":   {points, Episode{Score: 30, Bound: 40}, 40, -0.25},
		"nothing to gain, or even to lose": {points, Episode{}, 0, 0},
	} {
		if got := Normalised(c.scoring, c.episode, c.idle); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
