package belief

import (
	"encoding/binary"
	"math/bits"

	"hamelin/envs/rescue/city"
)

// barriers has a bit for each link that cannot be passed, by its position, so that one
// read covers a whole stretch.
type barriers []byte

// barrierBytes leaves room to read a word at the last position.
func barrierBytes(c *city.City) int { return len(c.Chained())/8 + 8 }

func (b barriers) set(position uint16, barred bool) {
	var bit byte
	if barred {
		bit = 1
	}
	b[position/8] = b[position/8]&^(1<<(position%8)) | bit<<(position%8)
}

// open counts the links of a stretch that come before its first barrier.
func (b barriers) open(s city.Stretch) uint8 {
	ahead := binary.LittleEndian.Uint64(b[s.First/8:]) >> (s.First % 8)
	return uint8(bits.TrailingZeros64(ahead | 1<<(s.Length&63)))
}
