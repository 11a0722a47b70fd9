package viewer

import (
	"testing"

	"hamelin/envs/codec"
)

// BenchmarkPeek times how long a watched client waits for one look.
func BenchmarkPeek(b *testing.B) {
	for _, entry := range games[1:] {
		b.Run(entry.Game.Name, func(b *testing.B) {
			match, _ := begin(entry.Game.Name, "greedy", 1)
			for range 40 {
				match.Tick()
			}
			var state []byte
			for b.Loop() {
				encoder := codec.NewEncoder(state[:0])
				match.Env.Codec(encoder)
				state = must(encoder.Close())
			}
		})
	}
}
