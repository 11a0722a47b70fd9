package rescue

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue"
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
		end := m.Play(seed)
		if end.Score > end.Bound {
			t.Errorf("%v, seed %d: %s scores %v, above the bound of %v", params.Printable(), seed, policy, end.Score, end.Bound)
		}
		mean += end.Score / float64(games)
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

// The same bits are due on every processor. A change to the rules or to a policy
// changes them, and one to the rules also needs a new Version.
func TestRecordedScores(t *testing.T) {
	for policy, want := range map[string]string{"greedy": "50.81945620753989", "expert": "70.80480062421931"} {
		if got := fmt.Sprint(newMatch(t, policy, envs.Params{"traffic": "free"}).Play(1).Score); got != want {
			t.Errorf("%s scores %s; recorded: %s", policy, got, want)
		}
	}
}

func TestAKobeGameTakesUnder500KB(t *testing.T) {
	first := newMatch(t, "greedy", envs.Params{"map": rescuetest.Source(t, "Kobe")})
	play := func() (matches [4]*vector.Match) {
		for i := range matches {
			matches[i] = newMatch(t, []string{"greedy", "idle"}[i%2], first.Setup.Params)
			matches[i].Play(uint64(i))
		}
		return matches
	}
	play() // This fills the tables that all games in the city share.
	before := heap.Live()
	matches := play()
	each, estimate := (heap.Live()-before)/len(matches), first.Setup.Spec.EnvBytes
	if each > 500_000 || estimate < each*2/3 {
		t.Errorf("a game takes %d bytes, and the spec says %d", each, estimate)
	}
	runtime.KeepAlive(matches)
}

func TestTheExpertComesCloseToTheBoundButNeverBeatsIt(t *testing.T) {
	for _, params := range []envs.Params{
		{"ambulances": 1}, {"ambulances": 12}, {"strict_end": true}, {"limit": 180}, {"traffic": "free"}, {"civilians": 1},
	} {
		params["map"], params["fires"], params["blockades"], params["police"] = "town", 0, 0, 20
		m, gap := newMatch(t, "expert", params), 0.0
		const games = 6
		for seed := range uint64(games) {
			end := m.Play(seed)
			if end.Score > end.Bound {
				t.Errorf("%v, seed %d: the end is %+v", params, seed, end)
			}
			gap += (end.Bound - end.Score) / games
		}
		if gap > 3 {
			t.Errorf("%v: the expert is %.1f below the bound", params, gap)
		}
	}
}

func TestExpertIsNeverWorseThanIdle(t *testing.T) {
	noRefuge := rescuetest.Street("FirePoint=305", "FirePoint=320", "FireBrigade=100", "PoliceForce=110", "AmbulanceTeam=115", "Civilian=307", "Civilian=322")
	for _, params := range []envs.Params{
		{"map": noRefuge, "tank": 1}, {"map": noRefuge, "tank": 0}, {"map": noRefuge},
		{"map": "town", "civilians": 0, "brigades": 0}, {"map": "town", "fires": 60}, {"map": "town", "fires": 60, "tank": 0},
		{"map": "town", "police": 0, "blockades": 1}, {"map": "town", "ambulances": 0, "brigades": 0, "fires": 20},
		{"map": "town", "police": 0, "blockades": 1, "fires": 40}, {"map": "town", "fire_sight": 0, "fires": 30, "messages": false},
	} {
		if idle, expert := meanScore(t, "idle", params, 6), meanScore(t, "expert", params, 6); expert < idle {
			t.Errorf("%v: idle scores %.3f and the expert %.3f", params.Printable(), idle, expert)
		}
	}
}

func TestNewsCrossesBetweenKindsWithoutCentres(t *testing.T) {
	score := func(centres, messages bool) float64 {
		crowd := envs.Params{"brigades": 12, "police": 12, "ambulances": 12, "civilians": 100, "fires": 0, "centres": centres, "messages": messages}
		return meanScore(t, "expert", crowd, 2)
	}
	with, without, silent := score(true, true), score(false, true), score(false, false)
	if without-silent < 0.7*(with-silent) {
		t.Errorf("the expert scores %.1f with centres, %.1f without, and %.1f in silence", with, without, silent)
	}
}

// The trainer imitates the expert through the compact view, which can only come near its advice.
func TestAdviceThroughTheCompactViewBeatsGreedy(t *testing.T) {
	const games = 4
	setup, mean := newMatch(t, "expert", nil).Setup, 0.0
	for seed := range uint64(games) {
		m := vector.NewMatch(setup, nil)
		m.Reset(seed)
		var advisers []envs.Policy
		for role := range setup.Spec.Roles {
			expert, _ := Policies["expert"](setup, role)
			advisers = append(advisers, expert.New(m.Env.Knowledge(role)))
			advisers[role].Start(seed)
		}
		for ; !m.Ended(); m.Tick() {
			for role, r := range setup.Spec.Roles {
				n := len(m.Acting(role))
				native, choices := make([]float64, n*len(r.Action.Parts)), make([]float64, n*len(setup.Views[role].Action.Parts))
				advisers[role].Decide(native)
				view := m.View(setup.Views[role], role)
				view.Encode(native, choices)
				m.Act(role, view.Decode(choices, &native))
			}
		}
		mean += m.Env.Outcome().Score / games
	}
	if greedy := meanScore(t, "greedy", nil, games); mean < 1.15*greedy {
		t.Errorf("the advice scores %.1f, and greedy %.1f", mean, greedy)
	}
}

func TestExpertWaitsLongAtNoBlockadeOrJam(t *testing.T) {
	for seed := range uint64(6) {
		m := newMatch(t, "expert", envs.Params{"map": "town", "map_seed": int(seed), "centres": seed%2 == 0, "brigades": 15, "blockades": 0.5})
		stopped := map[belief.AgentID]int{}
		m.PlayUntil(seed, func() bool {
			for role := range rescue.CentreRole {
				team := m.Env.Knowledge(role).(*rescue.Team)
				for row := range team.Len() {
					a := team.Agent(row)
					stopped[a.Self.AgentID]++
					if a.Refusal() != act.Blocked && a.Refusal() != act.Jammed {
						stopped[a.Self.AgentID] = 0
					}
					if stopped[a.Self.AgentID] == 50 {
						t.Errorf("seed %d: %+v has been stopped 50 times in a row", seed, a.Self.AgentID)
					}
				}
			}
			return false
		})
	}
}

func TestThePartsOfTheOptionsAgreeWithTheWhole(t *testing.T) {
	params, jobsSeen := envs.Params{"map": "town"}, 0
	ranker := compact.NewRanker(rescue.StaticOf(newMatch(t, "greedy", params).Setup.Rules))
	watchGreedy(t, params, 1, func(a *rescue.Agent) {
		if !a.CanAct() {
			return
		}
		m := ranker.Menu(a.Belief)
		jobs, refuge, search := slices.Clone(m.JobOptions()), m.ToRefuge(), m.ToSearch()
		all := *m.Options()
		want := slices.DeleteFunc(slices.Clone(all[:]), func(o compact.Option) bool { return o.Task != compact.Job })
		same := func(a, b compact.Option) bool { a.Rivals = b.Rivals; return a == b }
		jobsSeen += len(jobs)
		if !slices.EqualFunc(jobs, want, same) || refuge != all[compact.RefugeRow].Action ||
			search != cmp.Or(all[compact.RefugeRow+1].Action, all[compact.RefugeRow+3].Action) {
			t.Fatalf("the parts are %v, %v and %v; the whole is %v", jobs, refuge, search, all)
		}
	})
	if jobsSeen < 500 {
		t.Errorf("only %d jobs were compared", jobsSeen)
	}
}
