package training

import (
	"math"
	"strings"
	"testing"

	"hamelin/agents/nn"
	"hamelin/catalog/builtin"
)

func TestANewNetworkTakesThePreferredChoices(t *testing.T) {
	entry := must(builtin.Catalog.Find("chemotaxis"))
	tr := newTestTrainer(t, entry, must(settingsFor(NewFolder(""), entry, `"envs":1,"prefer":["colours=2","memory=last"]`, "view=grid", "size=8")))
	for role, choice := range []int{2, 256} {
		l := tr.learners[role]
		actor := nn.NewActor(l.policy.Network)
		actor.Add(nn.Input{Observation: make([]float32, l.policy.Inputs)})
		actor.Run()
		if chance := actor.Probabilities(0, 1)[choice]; math.Abs(float64(chance)-preferredShare) > 0.002 || l.noBonus != 0b10 {
			t.Errorf("%s takes choice %d with the chance %v, and the parts without a bonus are %b", l.name, choice, chance, l.noBonus)
		}
	}
}

func TestABadPreferenceIsRefused(t *testing.T) {
	for word, want := range map[string]string{
		"colour=0": "no trained role's action has that part", "cell=0": "points at rows",
		"colours=7": "0 to 6, or last", "colours=-1": "0 to 6, or last", "colours": "0 to 6, or last",
		`colours=0","colours=1`: "names colours twice",
	} {
		if err := trainBuiltin(t, NewFolder(t.TempDir()), tinyGrid, `"prefer":["`+word+`"]`, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", word, err, want)
		}
	}
}
