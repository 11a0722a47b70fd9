package pipers

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
)

func TestRewardPaysForACatch(t *testing.T) {
	const time, catch = -timeCost / 100, progressWeight * (freedomCost + WalkSpeed/100) / 2
	for shaping, want := range map[float64][]float64{0: {time, time}, 1: {time + 3*catch, time + catch}} {
		e := newGame(t, envs.Params{"rats": 2, "pipers": 2, "shaping": shaping})
		e.PutPiper(0, Vec{80, 50}, true)
		e.PutRat(0, Vec{85, 50}, 0)
		e.PutRat(1, Vec{10, 10}, 0)
		e.resetLedger()
		e.Tick()
		earned := &envs.Rewards{Reward: make([]float32, 2)}
		e.CollectRewards(0, earned)
		for id, got := range earned.Reward {
			if math.Abs(float64(got)-want[id]) > 1e-6 {
				t.Errorf("shaping=%v: piper %d earned %v; expected %v", shaping, id, got, want[id])
			}
		}
	}
}

// play has the pipers catch, drop and pass on the rats, far from the gate. It calls
// check with every piper's return at the start and after each step.
func play(t *testing.T, seed uint64, shaping float64, check func(e *env, returns []float64)) {
	random := rand.New(rand.NewPCG(seed, 0))
	e := newGame(t, envs.Params{"rats": 1 + random.IntN(12), "pipers": 1 + random.IntN(4), "shaping": shaping})
	near := func() Vec { return Vec{75 + 8*random.Float64(), 46 + 8*random.Float64()} }
	for rat := range e.Rats {
		e.PutRat(rat, near(), int32(random.IntN(Headings)))
	}
	e.resetLedger()
	// A short cycle of music, repeated, is how a loop that pays would be exploited.
	cycle := make([]uint, 2+random.IntN(5))
	for i := range cycle {
		cycle[i] = random.Uint() & random.Uint()
	}
	returns := make([]float64, e.Pipers)
	check(e, returns)
	for step := range 1500 {
		for id := range e.pipers {
			e.PutPiper(id, near(), cycle[step%len(cycle)]>>id&1 != 0)
		}
		for range 1 + random.IntN(3) {
			e.Tick()
		}
		collect(e, returns)
		check(e, returns)
	}
}

func collect(e *env, returns []float64) {
	earned := envs.Rewards{Reward: make([]float32, e.Pipers)}
	e.CollectRewards(0, &earned)
	for id, reward := range earned.Reward {
		returns[id] += float64(reward)
	}
}

func (e *env) timeReward() float64 { return -timeCost * float64(e.tick) / e.Field.Side }

func TestWithoutShapingEveryPiperPaysOnlyForTime(t *testing.T) {
	for seed := range uint64(5) {
		play(t, seed, 0, func(e *env, returns []float64) {
			if math.Abs(slices.Min(returns)-e.timeReward()) > 1e-5 || slices.Min(returns) != slices.Max(returns) {
				t.Fatalf("seed %d: the returns are %v after %d ticks", seed, returns, e.tick)
			}
		})
	}
}

// However long the loop, shaping pays no more than for leading out every rat alone,
// and the pipers' mean is twice the team's progress.
func TestRedoingWorkEarnsABoundedSum(t *testing.T) {
	OnBothPaths(t, func(t *testing.T) {
		for seed := range uint64(40) {
			start := -1.0
			play(t, seed, 1, func(e *env, returns []float64) {
				var cost, mean float64
				for rat := range e.Rats {
					cost += float64(e.cost(rat)) * e.rewardScales.progress
				}
				for _, total := range returns {
					mean += (total - e.timeReward()) / float64(e.Pipers)
				}
				if start < 0 {
					start = cost
				}
				if math.Abs(mean-2*(start-cost)) > 1e-3 {
					t.Fatalf("seed %d, tick %d: the mean shaping is %.4f, for progress of %.4f", seed, e.tick, mean, start-cost)
				}
				if shaping := slices.Max(returns) - e.timeReward(); shaping > progressWeight*maxCost*float64(2+e.Pipers) {
					t.Fatalf("seed %d, tick %d: shaping has paid %.2f", seed, e.tick, shaping)
				}
			})
		}
	})
}

// A piper that nobody takes a rat from is paid for what it holds now, and no more.
func TestALonePlayerEarnsNothingByRedoingWork(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		e, returns := newGame(t, envs.Params{"field": 40, "rats": 1, "pipers": 3}), make([]float64, 3)
		e.PutRat(0, Vec{33, 20}, 0)
		e.PutPiper(0, Vec{36, 20}, true)
		e.Tick()
		collect(e, returns)
		caught, cost := returns[0]-e.timeReward(), e.cost(0)
		for range 500 {
			for id := range e.pipers {
				e.PutPiper(id, Vec{30 + 8*random.Float64(), 16 + 8*random.Float64()}, id == 0 && random.IntN(2) == 0)
			}
			e.Tick()
			collect(e, returns)
			want := caught + float64(cost-e.cost(0))*e.rewardScales.progress*float64(1+e.Pipers)
			if got := returns[0] - e.timeReward(); math.Abs(got-want) > 1e-3 {
				t.Fatalf("seed %d, tick %d: shaping has paid %.4f; the rat's cost accounts for %.4f", seed, e.tick, got, want)
			}
		}
	}
}

// The mate is silent beside the rat, or plays to it through the fence.
func TestADropIsChargedToThePiperWhoLetGo(t *testing.T) {
	OnBothPaths(t, func(t *testing.T) {
		for _, mate := range []piper{{At: Vec{24, 5}}, {At: Vec{19, 5}, Action: Action{Play: true}}} {
			e, returns := newGame(t, envs.Params{"field": 40, "rats": 1, "pipers": 2}), make([]float64, 2)
			e.PutRat(0, Vec{24, 5}, 0)
			e.resetLedger()
			for tick := range 5000 {
				e.PutRat(0, Vec{24, 5}, 0)
				e.PutPiper(0, Vec{27, 5}, tick%2 == 0)
				e.PutPiper(1, mate.At, mate.Play)
				e.Tick()
				collect(e, returns)
			}
			if slices.Max(returns) > e.timeReward()+0.01 || slices.Min(returns) < e.timeReward()-0.01 {
				t.Errorf("toggling the music beside %+v returns %v; time alone costs %v", mate, returns, e.timeReward())
			}
		}
	})
}

func TestAnImpossibleLedgerIsRefused(t *testing.T) {
	for _, value := range []int32{-2, math.MaxInt32} {
		for column := range 2 {
			e, saver := newGame(t, nil), codec.NewEncoder(nil)
			[][]int32{e.ledger.cost, e.ledger.owner}[column][0] = value
			e.Codec(saver)
			saved, err := saver.Close()
			must(t, err)
			loader := codec.NewDecoder(saved)
			e.Codec(loader)
			if loader.OK() {
				t.Errorf("%d was loaded into column %d", value, column)
			}
		}
	}
}
