package evaluation

import (
	"runtime"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// Reading the processor's clock is a system call, which costs as much as a tick. So it
// is read after a long decision, and otherwise only once in so many ticks.
const (
	longDecision    = time.Millisecond
	ticksPerReading = 256
)

// playTimed plays an episode, and finds its longest decision. A decision counts for no
// more processor time than its thread has had, so waiting on a busy machine is left out.
func playTimed(match *vector.Match, seed uint64) (outcome envs.Outcome, slowest time.Duration) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	reading := threadTime()
	outcome = match.PlayUntil(seed, func() bool {
		took := match.Slowest
		match.Slowest = 0
		if took >= longDecision || match.Ticks()%ticksPerReading == 0 {
			earlier := reading
			reading = threadTime()
			took = min(took, reading-earlier)
		}
		slowest = max(slowest, took)
		return false
	})
	return outcome, slowest
}
