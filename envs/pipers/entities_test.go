package pipers_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/pipers"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

func newEntities(t testing.TB, params envs.Params) *game {
	params = maps.Clone(params)
	params["view"] = "entities"
	return newGame(t, params)
}

// observeEntities writes over rubbish, and checks the bounds and what lies past the end.
func (e *game) observeEntities(t *testing.T) (obs []float32, mask []bool) {
	t.Helper()
	size := e.Pipers * e.space.Size()
	obs, mask = slices.Repeat([]float32{7}, size+1), make([]bool, e.Pipers*e.setup.Views[0].Action.MaskSize())
	e.Revise()
	e.view.Observe(aligned.Raw(obs[:size]), mask)
	if at := slices.IndexFunc(obs, func(x float32) bool { return !(x >= -1 && x <= 1) }); at != size || obs[size] != 7 {
		t.Fatalf("%v: value %d of %d is out of place", e.setup.Params, at, size)
	}
	return obs[:size], mask
}

// roam plays random native actions.
func (e *game) roam(random *rand.Rand, ticks int) {
	for id := range e.Pipers {
		pipers.Action{Step: pipers.Stride(random.IntN(pipers.Headings)).Scale(4), Play: random.IntN(3) > 0}.Write(e.native, id)
	}
	e.Act(0, e.native)
	for range ticks {
		e.Tick()
	}
}

func closeTo(got []float32, want []float64, within float64) bool {
	return slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < within })
}

func TestEntitiesMeetTheContracts(t *testing.T) {
	for _, params := range []envs.Params{
		{"view": "entities", "hold": 3, "rat_rows": 4, "mate_rows": 5},
		{"view": "entities", "actions": "continuous", "strict": true},
	} {
		maps.Copy(params, envs.Params{"field": 16, "rats": 11, "pipers": 3, "limit": 200})
		envtest.Check(t, withViews, params, nil)
	}
}

func TestEntitiesMeanWhatTheySay(t *testing.T) {
	pipers.OnBothPaths(t, func(t *testing.T) {
		e := newEntities(t, envs.Params{"rats": 3, "pipers": 2, "rat_rows": 4, "limit": 10})
		e.Stage()
		obs, _ := e.observeEntities(t)
		heading, diagonal := pipers.Stride(e.known.Heading(0)).Scale(10), 100*math.Sqrt2
		for name, want := range map[string][]float64{
			"self": {0.6, 0, 1, 30. / 32, 60 / diagonal, 0.75, 1, 0, 1, 0, 0.5, 0.5, 0.5, 3. / 53, 2. / 3, 0.1},
			"rats": {
				5. / 15, 0, 5 / diagonal, 1, heading.X, heading.Y, 1, 0.5,
				0, 20. / 30, 20 / diagonal, 1, 0, 1, 0, 0,
				-69.9 / 90.54, -40 / 90.54, 80.54 / diagonal, -1, 1, 0, 0, 0,
				0, 0, 0, 0, 0, 0, 0, 0,
			},
			"mates": {-42 / 54.94, 16 / 54.94, 44.94 / diagonal, -1, 24 / diagonal, -32 / diagonal, 0, 1},
		} {
			if got := field(t, e.space, obs, 0, name); !closeTo(got, want, 1e-3) {
				t.Errorf("%s is %v; expected %v", name, got, want)
			}
		}
		// Piper 1 faces the gate along (0.6, -0.8), and its second nearest rat follows its mate.
		want := []float64{41 / 59.65, 28 / 59.65, 49.65 / diagonal, 1}
		if got := field(t, e.space, obs, 1, "rats")[8:16]; !closeTo(got[:4], want, 1e-3) || got[6] != -1 || got[7] != 0.5 {
			t.Errorf("piper 1 sees %v; expected %v, and that it follows piper 0", got, want)
		}
	})
}

func TestEntitiesReportTheSizesThatTheyChose(t *testing.T) {
	if got := newEntities(t, envs.Params{"rats": 7, "pipers": 1}).setup.Views[0].Sizes; !maps.Equal(got, envs.Params{"rat_rows": 7, "mate_rows": 1}) {
		t.Errorf("the sizes are %v", got)
	}
	if got := newEntities(t, envs.Params{"rat_rows": 9}).setup.Views[0].Sizes; !maps.Equal(got, envs.Params{"mate_rows": 3}) {
		t.Errorf("with rat_rows the sizes are %v", got)
	}
}

// nearest lists the distances to the entities, as shares of the diagonal, padded or cut to rows.
func (e *game) nearest(from pipers.Vec, places []pipers.Vec, rows int) []float64 {
	var distances []float64
	for _, at := range places {
		distances = append(distances, at.Distance(from)/e.Field.Side/math.Sqrt2)
	}
	slices.Sort(distances)
	return append(distances, make([]float64, rows)...)[:rows]
}

func (e *game) checkNearestFirst(t *testing.T, obs []float32, id int) {
	places := map[string][]pipers.Vec{"rats": nil, "mates": nil}
	for rat := range e.Rats {
		if e.known.Alive(rat) {
			places["rats"] = append(places["rats"], e.known.Rat(rat))
		}
	}
	for mate := range e.Pipers {
		if mate != id {
			places["mates"] = append(places["mates"], e.known.Piper(mate))
		}
	}
	for name, places := range places {
		var got []float32
		for row := range slices.Chunk(field(t, e.space, obs, id, name), 8) {
			if empty := !slices.ContainsFunc(row, func(x float32) bool { return x != 0 }); empty != (len(got) >= len(places)) {
				t.Fatalf("%v: row %d of %d %s is %v", e.setup.Params, len(got), len(places), name, row)
			}
			got = append(got, row[2])
		}
		if want := e.nearest(e.known.Piper(id), places, len(got)); !closeTo(got, want, 3e-6) {
			t.Fatalf("%v: the %s of piper %d are at %v; expected %v", e.setup.Params, name, id, got, want)
		}
	}
}

// The sizes reach every way of sorting, and the heaps make ties.
func TestEntitiesAreNearestFirstOnBothPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := range 90 {
		params := envs.Params{"field": []int{6, 33, 100, 100_000}[random.IntN(4)], "remove": n%2 == 0,
			"rats": cmp.Or([]int{0, 0, 100 + n, 700}[n%4], 1+n), "pipers": cmp.Or(n%11, 90)}
		if n%3 > 0 {
			params["rat_rows"], params["mate_rows"] = 1+random.IntN(80), 1+random.IntN(12)
		}
		if n == 3 {
			params["rats"] = 5000
		}
		e := newEntities(t, params)
		if n%7 > 0 {
			e.Scatter(random)
		}
		e.roam(random, 30)
		for rat := range e.Rats / 2 * (n / 4 % 2) {
			e.PutRat(rat, e.Field.Gate().Add(pipers.Vec{X: 1}), int32(rat%pipers.Headings))
		}
		for id := range e.Pipers / 2 * (n / 8 % 2) {
			e.PutPiper(id, e.Field.Gate(), id%2 == 0)
		}
		obs, _ := e.observeEntities(t)
		e.checkNearestFirst(t, obs, 0)
		e.checkNearestFirst(t, obs, e.Pipers-1)
		simd.Portably(func() {
			if portable, _ := e.observeEntities(t); !slices.Equal(aligned.Raw(portable), aligned.Raw(obs)) {
				t.Fatalf("%v: the paths differ", params)
			}
		})
	}
}

// A piper cannot perceive the generator, the ledger of rewards, or what its mates are about to do.
func TestWhatAPiperCannotPerceiveNeverChangesItsEntities(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		e := newEntities(t, envs.Params{"field": 10 + random.IntN(90), "rats": 1 + random.IntN(90), "pipers": 1 + random.IntN(9),
			"rat_rows": 1 + random.IntN(90), "wander": random.IntN(2) == 0, "remove": random.IntN(2) == 0})
		e.Scatter(random)
		e.roam(random, random.IntN(40))
		obs, mask := e.observeEntities(t)
		e.ScrambleSecrets(random)
		e.roam(random, 0)
		if after, maskAfter := e.observeEntities(t); !slices.Equal(obs, after) || !slices.Equal(mask, maskAfter) {
			t.Fatalf("%v: the observation changed", e.setup.Params)
		}
	}
}

func TestRatsBeyondTheCapNeverChangeTheEntities(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 50 {
		rows := 1 + random.IntN(20)
		e := newEntities(t, envs.Params{"rats": 21 + random.IntN(200), "pipers": 1, "rat_rows": rows})
		e.Scatter(random)
		obs, _ := e.observeEntities(t)
		from, reach := e.known.Piper(0), float64(field(t, e.space, obs, 0, "rats")[8*rows-6])*100*math.Sqrt2+0.01
		for rat := range e.Rats {
			to := pipers.Vec{X: 100 - 50*random.Float64(), Y: 100 * random.Float64()}
			if min(e.known.Rat(rat).Distance(from), to.Distance(from)) > reach {
				e.PutRat(rat, to, int32(random.IntN(pipers.Headings)))
			}
		}
		if after, _ := e.observeEntities(t); !slices.Equal(obs, after) {
			t.Fatalf("%v: the observation changed", e.setup.Params)
		}
	}
}

func TestAMoveIsMaskedExactlyIfItIsRefusedAtBothSpeeds(t *testing.T) {
	e, random, closed := newEntities(t, envs.Params{"field": 6, "rats": 1, "pipers": 1, "strict": true}), rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		at := pipers.Vec{X: []float64{0, 0.07, 2.95, 3.02, 4, 5.99}[random.IntN(6)], Y: min(6, 6.5*random.Float64())}
		e.PutPiper(0, at, false)
		_, mask := e.observeEntities(t)
		for move := range 17 {
			refused := true
			for music := range 2 {
				e.PutPiper(0, at, false)
				e.act([]float64{float64(move), float64(music), 0})
				e.Tick()
				refused = refused && e.known.Refused(0)
			}
			if mask[move] == refused {
				t.Fatalf("at %v, move %d is refused: %v, but open: %v", at, move, refused, mask[move])
			}
		}
		if slices.Contains(mask[17:], false) {
			t.Fatalf("the mask is %v", mask)
		}
		if slices.Contains(mask, false) {
			closed++
		}
	}
	if closed == 0 {
		t.Error("no move was ever masked")
	}
}

func TestEntitiesEncodeUndoesDecode(t *testing.T) {
	for actions, samples := range map[string][][]float64{
		"discrete":   {{0, 1, 0, 16, 0, 0}, {2, 0, 0, 9, 1, 0}},
		"continuous": {{0.6, -0.3, 1, -1, 0, 0}, {0, 0, 0, 0.1, 0.9, 1}},
	} {
		e := newEntities(t, envs.Params{"rats": 3, "pipers": 2, "actions": actions})
		e.Stage()
		for _, sample := range samples {
			back := make([]float64, len(sample))
			e.view.Decode(sample, e.native)
			e.view.Encode(e.native, back)
			if !slices.EqualFunc(back, sample, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%v became %v, and then %v", sample, e.native, back)
			}
		}
	}
}
