// Package memory finds how much memory this process may use.
package memory

import (
	"math"
	"os"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Available returns the bytes of the machine's memory or of the container's
// limit, whichever is less. It is math.MaxInt where neither is known.
var Available = sync.OnceValue(func() int { return least(memlimit.FromCgroup, memlimit.FromSystem) })

func least(providers ...memlimit.Provider) int {
	bytes := uint64(math.MaxInt)
	for _, provider := range providers {
		if limit, err := provider(); err == nil {
			bytes = min(bytes, limit)
		}
	}
	return int(bytes)
}

// LimitHeap makes the garbage collector work harder as memory runs out. Left
// alone, it lets the heap grow to twice the live data. $GOMEMLIMIT overrides it.
func LimitHeap() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(Available() / 10 * 8))
	}
}
