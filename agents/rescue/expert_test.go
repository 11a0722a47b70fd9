package rescue

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
)

func meanScore(t *testing.T, policy string, params envs.Params, games int) (mean float64) {
	m := newMatch(t, policy, params)
	for seed := range uint64(games) {
		mean += m.Play(seed).Score / float64(games)
	}
	return mean
}

func TestTargetsOnRealCities(t *testing.T) {
	for _, name := range []string{"Kobe", "VC", "Foligno"} {
		params := envs.Params{"map": rescuetest.Source(t, name)}
		idle, greedy, expert := meanScore(t, "idle", params, 4), meanScore(t, "greedy", params, 4), meanScore(t, "expert", params, 4)
		if greedy < 1.4*idle || expert < 2*idle || expert <= greedy {
			t.Errorf("%s: idle scores %.1f, greedy %.1f and expert %.1f", name, idle, greedy, expert)
		}
	}
}

func TestExpertBeatsGreedyOnOddSettings(t *testing.T) {
	for _, params := range []envs.Params{
		{"map_seed": 7}, {"police": 0}, {"brigades": 0}, {"messages": false}, {"centres": false}, {"blockades": 1},
		{"tank": 0}, {"brigades": 1, "police": 1, "ambulances": 1}, {"ambulances": 20, "civilians": 150},
	} {
		params["map"] = "town"
		if greedy, expert := meanScore(t, "greedy", params, 8), meanScore(t, "expert", params, 8); expert < greedy {
			t.Errorf("%v: greedy scores %.1f and expert %.1f", params, greedy, expert)
		}
	}
}

func TestNoRefugeHangsNobody(t *testing.T) {
	street := rescuetest.Street("FirePoint=310", "FireBrigade=100", "PoliceForce=100", "AmbulanceTeam=100", "Civilian=320")
	if end := newMatch(t, "expert", envs.Params{"map": street, "tank": 1}).Play(1); !end.Terminated || end.Progress < 3 {
		t.Errorf("the game ends with %+v", end)
	}
}

func TestMessagesSightAndTanksMatterInTheDefaultGame(t *testing.T) {
	const games = 6
	usual := meanScore(t, "expert", nil, games)
	if silent := meanScore(t, "expert", envs.Params{"messages": false}, games); silent > usual-3 {
		t.Errorf("without messages the expert scores %.1f, against %.1f", silent, usual)
	}
	if easy := meanScore(t, "expert", envs.Params{"fire_sight": "inf", "tank": "inf"}, games); easy < usual+1 {
		t.Errorf("with all fires in sight and endless tanks the expert scores %.1f, against %.1f", easy, usual)
	}
}

func TestCompactViewExpressesTheExpertExactly(t *testing.T) {
	direct := newMatch(t, "expert", nil)
	m := vector.NewMatch(direct.Setup, nil)
	for m.Reset(1); !m.Ended(); m.Tick() {
		for role, r := range m.Setup.Spec.Roles {
			player, _ := Policies["expert"](m.Setup, role)
			n := len(m.Acting(role))
			full, choices := make([]float64, n*len(r.Action.Parts)), make([]float64, n*len(m.Setup.Views[role].Action.Parts))
			player.New(m.Env.Knowledge(role)).Decide(full)
			view := m.View(m.Setup.Views[role], role)
			view.Encode(full, choices)
			m.Act(role, view.Decode(choices, &full))
		}
	}
	if got, want := m.Env.Outcome(), direct.Play(1); got != want {
		t.Errorf("through the compact view: %+v; directly: %+v", got, want)
	}
}

func TestThePartsOfTheOptionsAgreeWithTheWhole(t *testing.T) {
	setup, jobsSeen := newMatch(t, "greedy", envs.Params{"map": "town"}).Setup, 0
	lineup, _ := envs.JointPolicy{ForRole: fromShortlists(func(b *belief.Belief, ranker *compact.Ranker) act.Order {
		if b.CanAct() {
			m := ranker.Menu(b)
			jobs, refuge, search := slices.Clone(m.JobOptions()), m.ToRefuge(), m.ToSearch()
			all := *m.Options()
			want := slices.DeleteFunc(slices.Clone(all[:]), func(o compact.Option) bool { return o.Task != compact.Job })
			same := func(a, b compact.Option) bool { a.Rivals = b.Rivals; return a == b }
			if jobsSeen += len(jobs); !slices.EqualFunc(jobs, want, same) || refuge != all[compact.RefugeRow].Action ||
				search != cmp.Or(all[compact.RefugeRow+1].Action, all[compact.RefugeRow+3].Action) {
				t.Fatalf("the parts are %v, %v and %v; the whole is %v", jobs, refuge, search, all)
			}
		}
		return Expert(b, ranker)
	})}.ForRoles(setup)
	if vector.NewMatch(setup, lineup).Play(1); jobsSeen < 500 {
		t.Errorf("only %d jobs were compared", jobsSeen)
	}
}

// The same bits are due on every processor. A change to the rules or to a policy
// changes them, and one to the rules also needs a new Version.
func TestRecordedScores(t *testing.T) {
	for policy, want := range map[string]string{"greedy": "50.81945620753989", "expert": "68.51262545907234"} {
		if got := fmt.Sprint(newMatch(t, policy, envs.Params{"traffic": "free"}).Play(1).Score); got != want {
			t.Errorf("%s scores %s; recorded: %s", policy, got, want)
		}
	}
}

func TestAKobeGameTakesUnder500KB(t *testing.T) {
	first := newMatch(t, "greedy", envs.Params{"map": rescuetest.Source(t, "Kobe")})
	before := heap.Live()
	var matches [4]*vector.Match
	for i := range matches {
		matches[i] = newMatch(t, []string{"greedy", "idle"}[i%2], first.Setup.Params)
		matches[i].Play(uint64(i))
	}
	each, estimate := (heap.Live()-before)/len(matches), first.Setup.Spec.EnvBytes
	if t.Logf("%d bytes a game; estimated %d", each, estimate); each > 500_000 || estimate < each*2/3 {
		t.Error("a game takes too much, or far more than the spec says")
	}
	runtime.KeepAlive(matches)
}
