package pipers

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
)

func TestBurstsGiveTheBitsOfSingleTicks(t *testing.T) {
	saved := func(e *env) []byte {
		saver := codec.NewEncoder(nil)
		e.Codec(saver)
		state, err := saver.Close()
		must(t, err)
		return state
	}
	OnBothPaths(t, func(t *testing.T) {
		random, wins := rand.New(rand.NewPCG(5, 6)), 0
		for game := range 60 {
			params := envs.Params{"field": []int{6, 25, 60, 100_000}[game%4], "rats": fewestRats + random.IntN(120), "pipers": 1 + random.IntN(5),
				"limit": 500, "remove": game%3 == 0, "strict": game%5 == 0, "wander": game%11 == 0}
			bursts, plain := newGame(t, params), newGame(t, params)
			for _, e := range []*env{bursts, plain} {
				e.Scatter(rand.New(rand.NewPCG(uint64(game), 0)))
				if game%7 == 0 { // the last rat is about to walk out
					for rat := range e.Rats {
						e.PutRat(rat, Vec{e.Field.Half / 2, e.rats.y[rat]}, e.rats.heading[rat])
					}
					e.PutRat(0, Vec{e.Field.Half + 0.25, e.Field.Half}, 270)
				}
			}
			actions := make([]float64, plain.Pipers*actionWidth)
			for ended := false; !ended; {
				for id := range plain.Pipers {
					Action{Vec{random.Float64() - 0.5, random.Float64() - 0.5}.Scale(0.3), random.IntN(3) > 0}.Write(actions, id)
				}
				bursts.Act(0, actions)
				plain.Act(0, actions)
				most, played, plainEnded := 1+random.IntN(30), 0, false
				played, ended = bursts.Ticks(most)
				for i := 0; i < played && !plainEnded; i++ {
					plainEnded = plain.Tick()
				}
				if played < 1 || played > most || ended != plainEnded || bursts.remaining != plain.remaining || !bytes.Equal(saved(bursts), saved(plain)) {
					t.Fatalf("%v: the games differ at tick %d, after %d of %d ticks", params, plain.tick, played, most)
				}
			}
			if plain.remaining == 0 {
				wins++
			}
		}
		if wins == 0 {
			t.Error("no game was won")
		}
	})
}
