package rescue

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// Agents 0 to 2 are brigades, 3 and 4 police, 5 an ambulance, and 6 to 8 their
// centres. Only 0, 3 and 8 stand within earshot of each other.
var talkers = []string{
	"FireBrigade=100", "FireBrigade=110", "FireBrigade=115", "PoliceForce=101", "PoliceForce=120", "AmbulanceTeam=125",
	"FireStation=328", "PoliceOffice=306", "AmbulanceCenter=300",
}

// sends is an action with sentences of the given kinds, all with an id that is nobody's.
func sends(channel act.Channel, kinds ...float64) parts {
	action := parts{}
	for i, kind := range kinds {
		action[fmt.Sprint("channel_", i+1)], action[fmt.Sprint("kind_", i+1)], action[fmt.Sprint("id_", i+1)] = float64(channel), kind, radio.MaxID
	}
	return action
}

func (g harness) kindsHeard(agent int) (kinds []float64) {
	for _, row := range g.view(agent, "heard") {
		kinds = append(kinds, row[1])
	}
	return kinds
}

func TestWhoHearsSayAndTell(t *testing.T) {
	g := onStreet(t, nil, talkers...).ready()
	for _, test := range []struct {
		speaker   int
		channel   act.Channel
		listeners []int
	}{{0, act.Say, []int{3, 8}}, {0, act.Tell, []int{1, 2, 6}}, {6, act.Tell, []int{0, 1, 2, 7, 8}}, {8, act.Say, []int{0, 3}}} {
		g.command(test.speaker, sends(test.channel, 50), act.Accepted)
		for agent := range g.agents {
			heard, want := g.view(agent, "heard"), slices.Contains(test.listeners, agent)
			if want != (len(heard) == 1) || want && !slices.Equal(heard[0], []float64{float64(g.ID(g.body(test.speaker))), 50, radio.MaxID}) {
				t.Errorf("%+v: agent %d heard %v", test, agent, heard)
			}
		}
	}
	if heard := g.wait(1).kindsHeard(0); heard != nil {
		t.Errorf("a cycle later %v is still heard", heard)
	}
}

func TestLimitsOrderAndPriorityOfHearing(t *testing.T) {
	babble := func() map[int]parts {
		return map[int]parts{1: sends(act.Tell, 51, 52, 53, 54), 2: sends(act.Tell, 61, 62, 63, 64), 6: sends(act.Tell, 70), 7: sends(act.Tell, 80)}
	}
	g := onStreet(t, nil, talkers...).ready()
	firsts := map[float64]bool{}
	for range 6 {
		g.play(babble())
		platoon, centre := g.kindsHeard(0), g.kindsHeard(6)
		if len(platoon) != 4 || platoon[0] != 70 || len(centre) != 6 || centre[0] != 80 {
			t.Fatalf("a brigade hears %v, and its centre %v", platoon, centre)
		}
		firsts[platoon[1]] = true
	}
	if len(firsts) != 2 {
		t.Error("one speaker is starved")
	}
	listening := babble()
	listening[0] = parts{"hear_first_1": 1 + 64, "hear_first_2": 1 + 54}
	g.play(listening)
	if !slices.Equal(g.kindsHeard(0)[:3], []float64{64, 54, 70}) {
		t.Errorf("with priorities a brigade hears %v", g.kindsHeard(0))
	}
	g = onStreet(t, envs.Params{"hearing": 2, "centre_hearing": 4}, talkers...).ready()
	g.play(babble())
	if len(g.kindsHeard(0)) != 2 || len(g.kindsHeard(6)) != 4 {
		t.Errorf("with other limits: %v and %v", g.kindsHeard(0), g.kindsHeard(6))
	}
}

func TestWhatIsNotHeardLeavesNoTrace(t *testing.T) {
	quiet, loud := onStreet(t, nil, talkers...).ready(), onStreet(t, nil, talkers...).ready()
	quiet.play(map[int]parts{6: sends(act.Tell, 70, 71, 72, 73)})
	loud.play(map[int]parts{6: sends(act.Tell, 70, 71, 72, 73), 1: {"channel_1": float64(act.Tell), "kind_1": float64(radio.Blocked), "id_1": 205}})
	if !slices.Equal(savedBelief(quiet.env, 0), savedBelief(loud.env, 0)) || slices.Equal(savedBelief(quiet.env, 6), savedBelief(loud.env, 6)) {
		t.Error("the sentence must reach the centre, and change nothing in the brigade")
	}
}

func TestDroppedSentences(t *testing.T) {
	g := onStreet(t, nil, talkers...)
	g.command(0, sends(act.Tell, 50), act.TooEarly)
	g.wait(2).command(0, sends(act.Tell, 41, 50), act.ReservedSentence)
	if heard := g.kindsHeard(1); !slices.Equal(heard, []float64{50}) {
		t.Errorf("heard %v", heard)
	}
	g.command(6, sends(act.Tell, 14), act.MalformedSentence)
	g.command(6, parts{"channel_1": float64(act.Tell), "kind_1": 14, "id_1": radio.NoID}, act.Accepted)
	g = onStreet(t, envs.Params{"messages": false}, talkers...).ready()
	g.command(0, sends(act.Tell, 50), act.MessagesOff)
	if g.kindsHeard(1) != nil {
		t.Error("a sentence got through with messages off")
	}
}

func TestVictimsCryWithinThirtyMetres(t *testing.T) {
	g := onStreet(t, nil, "PoliceForce=111", "PoliceForce=112", "Civilian=310")
	g.bury(2, 60, 0)
	var cries [2]int
	for range 290 {
		g.wait(1)
		cries[0], cries[1] = cries[0]+len(g.kindsHeard(0)), cries[1]+len(g.kindsHeard(1))
	}
	if cries[0] < 15 || cries[0] > 45 || cries[1] != 0 {
		t.Errorf("the cries heard are %v", cries)
	}
}

func TestHearingChosenBySender(t *testing.T) {
	g := onStreet(t, envs.Params{"hear_by": "sender"}, talkers...).ready()
	for _, part := range g.spec.Roles[FireRole].Action.Parts {
		if strings.HasPrefix(part.Name, "hear_first") {
			t.Fatalf("the action still has %s", part.Name)
		}
	}
	listener := parts{"hear_from_1": 999_999, "hear_from_2": float64(g.humanID(2)), "hear_from_3": float64(g.humanID(1))}
	for range 3 {
		g.play(map[int]parts{0: listener, 1: sends(act.Tell, 51, 52, 53), 2: sends(act.Tell, 61, 62), 6: sends(act.Tell, 70)})
		if heard := g.kindsHeard(0); !slices.Equal(heard, []float64{61, 62, 51, 52}) {
			t.Errorf("the brigade hears %v", heard)
		}
	}
	order, actions := act.Order{HearFrom: [act.MaxPriorities]city.Ref{g.body(6), g.body(2)}}, make([]float64, nativeParts(FireRole))
	g.teams[FireRole].WriteOrder(actions, 0, &order)
	if back := g.teams[FireRole].ReadOrder(actions, 0); back != order {
		t.Errorf("%+v is read back as %+v", order, back)
	}
}
