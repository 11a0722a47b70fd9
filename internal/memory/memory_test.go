package memory

import (
	"math"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestTheLeastKnownLimitCounts(t *testing.T) {
	unknown := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for want, providers := range map[int][]memlimit.Provider{
		100:         {memlimit.Limit(100), memlimit.Limit(900)},
		200:         {memlimit.Limit(900), memlimit.Limit(200)},
		300:         {unknown, memlimit.Limit(300)},
		math.MaxInt: {unknown, unknown},
	} {
		if got := least(providers...); got != want {
			t.Errorf("got %d; want %d", got, want)
		}
	}
}
