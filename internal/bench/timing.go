// Package bench times any game through the same Match and Batch that the server
// and the trainer drive, and holds the speed and memory targets.
//
// Actions are recorded first and replayed while the clock runs, so that a game
// is timed in the states that real play reaches, and no policy's thinking counts.
package bench

import (
	"context"
	"runtime"
	"slices"
	"time"

	"hamelin/internal/heap"
)

const (
	leastPasses = 3
	// recordedValues bounds the actions that a recording keeps.
	recordedValues = 8 << 20
)

// timePasses repeats a job for about the given time, and returns the seconds of
// one pass. A job comes in pieces, each with a preparation that is not timed.
// Taking each piece's median keeps other processes' bursts out of the sum.
func timePasses(ctx context.Context, duration time.Duration, pieces int, prepare, run func(piece int)) (float64, error) {
	runtime.GC()
	times := make([][]time.Duration, pieces)
	for pass, begun := 0, time.Now(); pass < leastPasses || time.Since(begun) < duration; pass++ {
		for piece := range pieces {
			if ctx.Err() != nil {
				return 0, context.Cause(ctx)
			}
			if prepare != nil {
				prepare(piece)
			}
			start := time.Now()
			run(piece)
			times[piece] = append(times[piece], time.Since(start))
		}
	}
	var sum time.Duration
	for _, passes := range times {
		slices.Sort(passes)
		sum += passes[len(passes)/2]
	}
	return max(sum, time.Nanosecond).Seconds(), nil
}

// heapGrowth returns the bytes that stay allocated for what build returns.
func heapGrowth(build func() any) float64 {
	before := heap.Live()
	kept := build()
	after := heap.Live()
	runtime.KeepAlive(kept)
	return float64(max(after-before, 0))
}

// must is for calls on a batch that has already taken the same arguments.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
