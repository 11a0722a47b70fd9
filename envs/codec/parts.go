package codec

import (
	"slices"

	"hamelin/internal/workers"
)

// Parts saves or loads one part for each item of a pool, all at once. Each part
// is stored with its length.
func Parts(c *Codec, pool *workers.Pool, visit func(part *Codec, item int)) {
	parts := make([]Codec, pool.Items())
	for i := range parts {
		parts[i] = Codec{decoding: c.decoding, flat: c.flat, version: c.version}
		if c.decoding {
			size := c.Length(0, 1)
			parts[i].data, c.data = c.data[:size], c.data[size:]
		}
	}
	if !c.OK() {
		return
	}
	// A worker's last part tells it about how much room the next needs.
	lastSize := make([]int, pool.Threads())
	pool.Run(func(worker, item int) {
		part := &parts[item]
		if !c.decoding {
			part.data = make([]byte, 0, lastSize[worker]*9/8)
		}
		visit(part, item)
		lastSize[worker] = len(part.data)
	})
	// Room for what follows the parts, such as a checksum, spares a copy of them all.
	const trailerBytes = 64
	total := trailerBytes
	for i := range parts {
		data, err := parts[i].Close()
		c.Fail(err)
		total += lengthBytes + len(data)
	}
	if !c.decoding {
		c.data = slices.Grow(c.data, total)
		for i := range parts {
			Slice(c, &parts[i].data)
		}
	}
}
