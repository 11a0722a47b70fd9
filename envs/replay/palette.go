package replay

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
)

// histogram counts the pixels of each colour.
type histogram map[color.RGBA]int

func (h histogram) add(picture *image.RGBA) {
	pixels := len(picture.Pix) / 4
	for i := 0; i < pixels; {
		first, pixel := i, pixelAt(picture, i)
		for i < pixels && pixelAt(picture, i) == pixel {
			i++
		}
		h[pixel] += i - first
	}
}

// palette is a GIF's colours. The first is transparent.
type palette struct {
	color.Palette
	known map[color.RGBA]uint8
}

// palette keeps taking the colour that is worst served so far, by its distance
// and how common it is. Flat areas and small bright marks so keep their exact
// colours, and the rest of the palette goes to edges and gradients.
func (h histogram) palette() *palette {
	type candidate struct {
		color            color.RGBA
		weight, distance float64
	}
	var candidates []candidate
	for _, c := range slices.SortedFunc(maps.Keys(h), func(a, b color.RGBA) int {
		return cmp.Or(cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	}) {
		candidates = append(candidates, candidate{c, math.Sqrt(float64(h[c])), math.MaxInt32})
	}
	p := &palette{Palette: color.Palette{color.RGBA{}}, known: map[color.RGBA]uint8{}}
	for range min(len(candidates), 255) {
		chosen := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.weight*a.distance, b.weight*b.distance) }).color
		p.Palette = append(p.Palette, chosen)
		for i := range candidates {
			c := &candidates[i]
			r, g, b := int(c.color.R)-int(chosen.R), int(c.color.G)-int(chosen.G), int(c.color.B)-int(chosen.B)
			c.distance = min(c.distance, float64(r*r+g*g+b*b))
		}
	}
	return p
}

func (p *palette) nearest(pixel color.RGBA) uint8 {
	index, ok := p.known[pixel]
	if !ok {
		index = uint8(1 + p.Palette[1:].Index(pixel))
		p.known[pixel] = index
	}
	return index
}
