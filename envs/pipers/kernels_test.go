package pipers_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/internal/simd"
)

// transcript plays random actions, and returns every observation, reward and state.
func transcript(t *testing.T, params envs.Params, steps int) (log [][]byte) {
	e, random := newGame(t, params), rand.New(rand.NewPCG(1, 2))
	e.Scatter(random)
	actions := make([]float64, e.Pipers)
	for range steps {
		for id := range actions {
			actions[id] = float64(max(random.IntN(2*moves), random.IntN(2*moves)))
		}
		e.act(actions)
		for range 1 + random.IntN(12) {
			e.Tick()
		}
		earned := &envs.Rewards{Reward: make([]float32, e.Pipers)}
		e.CollectRewards(0, earned)
		saver := codec.NewEncoder(nil)
		saver.Values(e.observe(t), earned.Reward)
		e.Codec(saver)
		saved, err := saver.Close()
		must(t, err)
		log = append(log, saved)
	}
	return log
}

func TestEveryPathGivesTheSameBits(t *testing.T) {
	checksum := crc32.NewIEEE()
	for _, params := range []envs.Params{
		{},
		{"field": 6, "rats": 1, "pipers": 1},
		{"field": 21, "rats": 4, "pipers": 8, "wander": true},
		{"field": 30, "rats": 67, "pipers": 2, "remove": true},
		{"field": 61, "rats": 24, "pipers": 21, "strict": true},
		{"field": 90, "rats": 3000, "pipers": 5},
	} {
		checksum.Write(bytes.Join(sameTranscripts(t, params, 60), nil))
	}
	// A change here is a change of the game, and must raise its version.
	if got, want := checksum.Sum32(), uint32(0xc37c845a); got != want {
		t.Errorf("the transcripts' checksum is %#x; on other processors it is %#x", got, want)
	}
}

// The kernels work on rats and on pipers by eights and by fours.
func TestThePathsAgreeAtAwkwardCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for n := range 70 {
		params := envs.Params{"field": []int{6, 33, 100, 100_000}[random.IntN(4)], "rats": 1 + n, "pipers": 1 + n%19,
			"wander": random.IntN(2) == 0, "remove": random.IntN(2) == 0}
		sameTranscripts(t, params, 10)
	}
}

// sameTranscripts returns the transcript on which all paths agree.
func sameTranscripts(t *testing.T, params envs.Params, steps int) (portable [][]byte) {
	simd.Portably(func() { portable = transcript(t, params, steps) })
	compare := func() {
		for step, got := range transcript(t, params, steps) {
			if want := portable[step]; !bytes.Equal(got, want) {
				t.Fatalf("%v, step %d, AVX-512 %v: %s", params, step, simd.AVX512, firstDifference(got, want))
			}
		}
	}
	compare()
	simd.WithoutAVX512(compare)
	return portable
}

func firstDifference(got, want []byte) string {
	i := 0
	for got[i] == want[i] {
		i++
	}
	value := func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b[i/4*4:])) }
	return fmt.Sprintf("word %d (feature %d) is %v; the portable path has %v", i/4, i/4%compactWidth, value(got), value(want))
}
