package scene

import (
	"encoding/binary"
	"math/bits"
)

// spread gives a pixel's red, green and blue 16 bits each, so that one
// multiplication scales them all.
func spread(pixel uint32) uint64 { return (uint64(pixel) | uint64(pixel)<<24) & channels }

const channels = 0x00ff_00ff_00ff

// ink is a colour, ready to be laid over pixels that it covers to some degree.
type ink struct {
	// over is the colour's own part of the result, and keep that of the pixel under it, in 256ths.
	over, keep uint64
}

func inkOf(color Color, cover uint8) ink {
	const half = 0x0080_0080_0080
	alpha := (uint64(color&0xff)*uint64(cover)*258 + 1<<15) >> 16 // from 0 to 256
	return ink{spread(bits.ReverseBytes32(uint32(color)))*alpha + half, 256 - alpha}
}

// dot inks the first pixel of pix.
func (k ink) dot(pix []byte) {
	mixed := (k.over + spread(binary.LittleEndian.Uint32(pix))*k.keep) >> 8 & channels
	binary.LittleEndian.PutUint32(pix, uint32(mixed|mixed>>24)|0xff000000)
}

// span inks all the pixels of pix.
func (k ink) span(pix []byte) {
	if k.keep == 0 && len(pix) > 0 {
		k.dot(pix)
		repeatPixel(pix)
		return
	}
	for ; len(pix) >= 4; pix = pix[4:] {
		k.dot(pix)
	}
}

func repeatPixel(pix []byte) {
	for done := 4; done < len(pix); {
		done += copy(pix[done:], pix[:done])
	}
}

// blendRow lays a colour over pixels, each with its own cover. The inside and
// the outside of a shape are long runs of one cover, found eight at a time.
func blendRow(pix, covers []byte, color Color) {
	for x := 0; x < len(covers); {
		cover, end := covers[x], x
		for end+8 <= len(covers) && binary.LittleEndian.Uint64(covers[end:]) == uint64(cover)*0x0101010101010101 {
			end += 8
		}
		if end > x {
			if cover != 0 {
				inkOf(color, cover).span(pix[4*x : 4*end])
			}
			x = end
			continue
		}
		for end = min(x+8, len(covers)); x < end; x++ {
			if covers[x] != 0 {
				inkOf(color, covers[x]).dot(pix[4*x:])
			}
		}
	}
}
