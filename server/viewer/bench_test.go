package viewer

import (
	"testing"

	"hamelin/internal/archive"
)

// BenchmarkPeek times how long a watched client waits for one look.
func BenchmarkPeek(b *testing.B) {
	for _, kit := range games[1:] {
		b.Run(kit.Game.Name, func(b *testing.B) {
			match, _ := begin(kit.Game.Name, "greedy", 1)
			for range 40 {
				match.Tick()
			}
			var state []byte
			for b.Loop() {
				saver := archive.Saver(state[:0])
				match.Env.Archive(saver)
				state = must(saver.Close())
			}
		})
	}
}
