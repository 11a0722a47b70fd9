package pipers

import (
	"math/rand/v2"
	"testing"

	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// The exported helpers also serve the tests of the views, in package pipers_test.

type Env = env

var Must = must

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newGame(t testing.TB, params envs.Params) *env {
	t.Helper()
	setup, err := Game.Configure(params)
	must(t, err)
	e := setup.Rules.NewEnv().(*env)
	e.Reset(1)
	return e
}

func (e *env) PutRat(i int, at Vec, heading int32) {
	e.remaining += arith.Bit[int](at.X > e.Field.Half) - arith.Bit[int](e.rats.x[i] > e.Field.Half)
	e.rats.place(i, at)
	e.rats.heading[i] = heading
	e.revision++
}

// PutPiper makes a piper stand at a place.
func (e *env) PutPiper(id int, at Vec, play bool) {
	e.pipers[id] = piper{At: at, Action: Action{Play: play}}
	e.revision++
}

func OnBothPaths(t *testing.T, test func(*testing.T)) {
	t.Run("vector", test)
	simd.Portably(func() { t.Run("portable", test) })
}

// Scatter puts the pipers among the rats.
func (e *env) Scatter(random *rand.Rand) {
	for id := range e.pipers {
		e.PutPiper(id, Vec{0.4 + float64(0.6*random.Float64()), random.Float64()}.Scale(e.Field.Side), true)
	}
}

// Stage takes a game of 3 rats and 2 pipers. It has piper 0 playing 30 m in front of the
// gate with one follower, and piper 1 silent. Rat 1 is loose beside piper 0, and rat 2 is across.
func (e *env) Stage() {
	e.PutPiper(0, Vec{80, 50}, true)
	e.PutPiper(1, Vec{50 - 12, 50 + 16}, false)
	e.PutRat(0, Vec{85.1, 50}, 0)
	e.PutRat(1, Vec{80, 69.9}, 0)
	e.PutRat(2, Vec{10, 10}, 90)
	e.Tick()
}

// Revise makes the views' caches stale, as a tick does.
func (e *env) Revise() { e.revision++ }

// ScrambleSecrets changes all that no piper can perceive, but for the standing actions.
func (e *env) ScrambleSecrets(random *rand.Rand) {
	e.seed, e.random, e.bound = random.Uint64(), generator(random.Uint64()), random.Float64()
	e.collectedTick = random.IntN(e.tick + 1)
	for rat := range e.Rats {
		e.ledger.cost[rat], e.ledger.owner[rat] = random.Int32(), int32(random.IntN(e.Pipers))
	}
	for id := range e.ledger.credit {
		e.ledger.credit[id] = random.Int64()
	}
}
