package pipers

import (
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/envtest"
	game "hamelin/envs/pipers"
	"hamelin/envs/pipers/compact"
	"hamelin/envs/pipers/entities"
	"hamelin/envs/pipers/full"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
	"hamelin/internal/simd"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func size(field, rats, pipers int, flags ...string) envs.Params {
	params := envs.Params{"field": field, "rats": rats, "pipers": pipers}
	for _, flag := range flags {
		params[flag] = true
	}
	return params
}

var testGame = game.Game.WithViews(compact.View, entities.View, full.View)

func factory(newStrategy func(game.Knowledge) envs.Policy) envs.PolicyFactory {
	return envs.Strategy[game.Knowledge]{New: newStrategy}.ForRole
}

func newMatch(t testing.TB, params envs.Params, factory envs.PolicyFactory) *vector.Match {
	setup, err := testGame.Configure(params)
	must(t, err)
	rolePolicy, err := factory(setup, 0)
	must(t, err)
	return vector.NewMatch(setup, []*envs.RolePolicy{&rolePolicy})
}

// meanTicks plays some games, each of which must finish and respect its bound.
func meanTicks(t testing.TB, params envs.Params, policy string, games int) float64 {
	m, sum := newMatch(t, params, Policies[policy]), 0.0
	for seed := range uint64(games) {
		o := m.Play(seed)
		if !o.Terminated || o.Score < o.Bound {
			t.Errorf("%s, %v, seed %d: %+v", policy, params, seed, o)
		}
		sum += o.Score
	}
	return sum / float64(games)
}

type classRow struct {
	params envs.Params
	best   float64
}

func classRows(t *testing.T) (rows []classRow) {
	for _, line := range strings.Split(strings.TrimSpace(ClassTable), "\n")[1:] {
		cells := strings.Split(line, "\t")
		best, err := strconv.ParseFloat(cells[3], 64)
		must(t, err)
		rows = append(rows, classRow{envs.Params{"field": cells[0], "rats": cells[1], "pipers": cells[2]}, best})
	}
	if len(rows) != 48 {
		t.Fatalf("the class table has %d rows", len(rows))
	}
	return rows
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("plays many games")
	}
}

func TestContracts(t *testing.T) {
	params := size(50, 6, 1)
	params["limit"] = 700
	envtest.Check(t, testGame, params, Policies)
}

func TestGreedyFinishesTheClassTable(t *testing.T) {
	slow(t)
	for _, row := range classRows(t) {
		meanTicks(t, row.params, "greedy", 1)
	}
}

// The whole table is for "hamelin eval pipers --suite class".
func TestExpertBeatsTheClass(t *testing.T) {
	slow(t)
	rows := classRows(t)
	for row, most := range map[int]float64{9: 0.75, 11: 0.98, 17: 0.65, 23: 0.85, 30: 0.6, 41: 0.5} {
		r := rows[row-1]
		if ratio := meanTicks(t, r.params, "expert", 2) / r.best; ratio > most {
			t.Errorf("%v: the expert takes %.2f of the class's best; expected at most %.2f", r.params, ratio, most)
		}
	}
}

func TestExpertIsNoWorseThanGreedyInOddSettings(t *testing.T) {
	slow(t)
	for _, params := range []envs.Params{
		size(6, 30, 3), size(17, 40, 1), size(60, 1, 1), size(51, 20, 50), size(31, 300, 2), size(501, 2, 2),
		size(61, 20, 3, "strict"), size(61, 20, 2, "remove"), size(61, 20, 3, "wander"), size(40, 9, 1, "wander", "remove", "strict"),
	} {
		if expert, greedy := meanTicks(t, params, "expert", 3), meanTicks(t, params, "greedy", 3); expert > greedy {
			t.Errorf("%v: the expert takes %.0f ticks, and greedy %.0f", params, expert, greedy)
		}
	}
}

func TestTheFirstPlanOfAVastGameIsBounded(t *testing.T) {
	slow(t)
	params := size(20_000, 20, 2)
	params["limit"] = 1_000_000_000
	var e *expert
	m := newMatch(t, params, factory(func(s game.Knowledge) envs.Policy {
		e = newExpert(s).(*expert)
		return e
	}))
	m.Reset(1)
	m.Tick()
	if e.work > 2*maxFirstWork {
		t.Errorf("the first tick took %d operations", e.work)
	}
}

func TestAnInterruptEndsTheFirstPlan(t *testing.T) {
	var e *expert
	m := newMatch(t, size(1000, 500, 2), factory(func(known game.Knowledge) envs.Policy {
		e = newExpert(known).(*expert)
		return e
	}))
	e.SetInterrupt(func() bool { return e.work > pollWork })
	m.Reset(1)
	m.Tick()
	if e.work > 3*pollWork {
		t.Errorf("the search went on for %d operations", e.work)
	}
}

func TestPoliciesStateTheirMemory(t *testing.T) {
	slow(t)
	for _, params := range []envs.Params{size(36, 7, 3), size(100, 50, 50), size(330, 700, 13), size(200, 5000, 9)} {
		setup, err := testGame.Configure(params)
		must(t, err)
		for name, policy := range Policies {
			rolePolicy, err := policy(setup, 0)
			must(t, err)
			m, actions := vector.NewMatch(setup, nil), make([]float64, 3*setup.Spec.Roles[0].Slots)
			// Small policies are measured many at a time, to drown the heap's noise.
			policies := make([]envs.Policy, 1+30_000/rolePolicy.Bytes)
			for i := range policies {
				m.Reset(uint64(i))
				policies[i] = rolePolicy.New(m.Env.Knowledge(0))
				for policies[i].Start(0); m.Ticks() < 200 && !m.Ended(); m.Tick() {
					policies[i].Decide(actions)
					m.Act(0, actions)
				}
			}
			kept := heap.Live()
			clear(policies)
			each := float64(kept-heap.Live()) / float64(len(policies))
			runtime.KeepAlive([]any{m, policies})
			if each > 2*float64(rolePolicy.Bytes) || each < float64(rolePolicy.Bytes)/2 {
				t.Errorf("%s, %v: keeps %.0f bytes, and states %d", name, params, each, rolePolicy.Bytes)
			}
		}
	}
}

// separateExperts gives each piper its own expert, and takes only that piper's action from it.
type separateExperts struct {
	experts []envs.Policy
	actions []float64
}

func newSeparateExperts(known game.Knowledge) envs.Policy {
	t := &separateExperts{actions: make([]float64, 3*known.Settings().Pipers)}
	for range known.Settings().Pipers {
		t.experts = append(t.experts, newExpert(known))
	}
	return t
}

func (t *separateExperts) Start(uint64) {
	for _, e := range t.experts {
		e.Start(0)
	}
}

func (t *separateExperts) Decide(actions []float64) {
	for id, e := range t.experts {
		e.Decide(t.actions)
		game.ReadAction(t.actions, id).Write(actions, id)
	}
}

func (t *separateExperts) Codec(*codec.Codec) {}

func TestSeparateExpertsAgree(t *testing.T) {
	params := size(120, 40, 3)
	joint, separate := newMatch(t, params, Policies["expert"]), newMatch(t, params, factory(newSeparateExperts))
	if a, b := joint.Play(1), separate.Play(1); a != b || places(joint) != places(separate) {
		t.Errorf("one expert for all: %+v; one each: %+v", a, b)
	}
}

// places returns the exact state of a match's game.
func places(m *vector.Match) string {
	saver := codec.NewEncoder(nil)
	m.Env.Codec(saver)
	saved, _ := saver.Close()
	return string(saved)
}

func TestEveryProcessorPlaysTheSameGame(t *testing.T) {
	for policy, want := range map[string]float64{"greedy": 5419, "expert": 1889} {
		m := newMatch(t, size(150, 25, 1), Policies[policy])
		var portable float64
		simd.Portably(func() { portable = m.Play(1).Score })
		if got := m.Play(1).Score; got != want || portable != want {
			t.Errorf("%s scores %v, and %v on the portable path; elsewhere it scores %v", policy, got, portable, want)
		}
	}
}

// The advice is overruled for a while, and later comes only as compact actions.
func TestExpertAdvisesFromAnyPosition(t *testing.T) {
	slow(t)
	for _, params := range []envs.Params{size(60, 20, 3), size(120, 10, 1)} {
		params["limit"] = 8000
		setup, err := testGame.Configure(params)
		must(t, err)
		d := envtest.Drive(t, setup, vector.Config{Envs: 1}, 3)
		for step := 0; len(d.Frame.Episodes) == 0; step++ {
			d.SizeActions()
			must(t, d.Advise(envs.JointPolicy{Name: "expert", ForRole: Policies["expert"]}, d.Actions))
			if step >= 20 && step < 50 {
				d.Choose()
			}
			d.Advance()
		}
		if o := d.Frame.Episodes[0].Outcome; !o.Terminated {
			t.Errorf("%v: %+v", params, o)
		}
	}
}

func TestForecastMatchesTheRules(t *testing.T) {
	var known game.Knowledge
	m := newMatch(t, size(21, 200, 1), factory(func(s game.Knowledge) envs.Policy {
		known = s
		return newGreedy(s)
	}))
	m.Reset(1)
	const ticks = 1500
	var f forecast
	f.begin(known.Settings().Field, 0)
	var remains [200]bool
	for rat := range remains {
		remains[rat] = f.add(known.Rat(rat), game.Stride(known.Heading(rat)), ticks)
	}
	for range ticks {
		m.Env.Tick()
	}
	returned := 0
	for rat, want := range remains {
		if want != known.Remains(rat) || want && f.place(int32(rat), ticks).Distance(known.Rat(rat)) > 1e-6 {
			t.Errorf("rat %d is at %v; forecast %v, remains=%v", rat, known.Rat(rat), f.place(int32(rat), ticks), want)
		}
		returned += bit(want && f.tracks[rat].entry > 0)
	}
	if returned == 0 {
		t.Error("no rat came back through the gate")
	}
}

func TestStoppingCostIsThatOfItsOwnRule(t *testing.T) {
	const listeners, chance, revisitCost, stops = 5, 0.3, 20.0, 5000
	want, random, total := stoppingCost(listeners, chance, revisitCost), rand.New(rand.NewPCG(1, 2)), 0.0
	for done := 0; done < stops; total++ {
		penalty := 0.0
		for range listeners {
			penalty += revisitCost * float64(bit(random.Float64() > chance))
		}
		if penalty <= want {
			done, total = done+1, total+penalty
		}
	}
	if got := total / stops; math.Abs(got/want-1) > 0.03 {
		t.Errorf("stops cost %.1f on average; expected %.1f", got, want)
	}
}

// FuzzExpertCodec checks that the expert can play on from whatever it loads.
func FuzzExpertCodec(f *testing.F) {
	params := size(120, 6, 1)
	params["limit"] = 400
	m := newMatch(f, params, Policies["expert"])
	for m.Reset(1); m.Ticks() < 200; {
		m.Tick()
	}
	saver := codec.NewEncoder(nil)
	m.Codec(saver)
	saved, err := saver.Close()
	must(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, loader := newMatch(t, params, Policies["expert"]), codec.NewDecoder(data)
		m.Codec(loader)
		for tick := 0; tick < 35 && loader.OK(); tick++ {
			m.Tick()
		}
	})
}
