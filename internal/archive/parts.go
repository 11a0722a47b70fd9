package archive

import (
	"slices"

	"hamelin/internal/workers"
)

// Parts saves or loads one part for each item of a pool, all at once. Each part
// is stored with its length.
func Parts(a *Archive, pool *workers.Pool, visit func(part *Archive, item int)) {
	parts := make([]Archive, pool.Items())
	if a.loading {
		for i := range parts {
			size := a.Length(0, 1)
			parts[i], a.data = Archive{data: a.data[:size], loading: true}, a.data[size:]
		}
	}
	if !a.OK() {
		return
	}
	lastSize := make([]int, pool.Threads())
	pool.Run(func(worker, item int) {
		part := &parts[item]
		if !a.loading {
			part.data = make([]byte, 0, lastSize[worker]*9/8)
		}
		visit(part, item)
		lastSize[worker] = len(part.data)
	})
	const lengthBytes, trailerBytes = 8, 64
	total := trailerBytes
	for i := range parts {
		data, err := parts[i].Close()
		a.Fail(err)
		total += lengthBytes + len(data)
	}
	if !a.loading {
		a.data = slices.Grow(a.data, total)
		for i := range parts {
			Slice(a, &parts[i].data)
		}
	}
}
