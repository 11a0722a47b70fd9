package pipers

import (
	"math"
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
		e.settle()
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

func TestAnImpossiblePaidCostIsRefused(t *testing.T) {
	for _, paid := range []int32{-1, math.MaxInt32} {
		e, saver := newGame(t, nil), codec.NewEncoder(nil)
		e.ledger.cost[0] = paid
		e.Codec(saver)
		saved, err := saver.Close()
		must(t, err)
		loader := codec.NewDecoder(saved)
		e.Codec(loader)
		if loader.OK() {
			t.Errorf("a rat's cost of %d was loaded", paid)
		}
	}
}
