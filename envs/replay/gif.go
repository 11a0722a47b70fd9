package replay

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/gif"
	"io"
)

const (
	// paletteSamples is the number of pictures from which the colours are chosen.
	paletteSamples = 12
	// lastDelay holds the end before the loop starts again, in hundredths of a second.
	lastDelay = 150
)

func encodeGIF(ctx context.Context, w io.Writer, p *Playback, e Export) error {
	seen := histogram{}
	for _, clock := range p.evenly(paletteSamples) {
		picture, err := p.picture(ctx, clock, e.Size)
		if err != nil {
			return err
		}
		seen.add(picture)
	}
	colors := seen.palette()

	var animation gif.GIF
	var before *image.RGBA
	for _, clock := range p.evenly(e.Frames) {
		picture, err := p.picture(ctx, clock, e.Size)
		if err != nil {
			return err
		}
		animation.Image = append(animation.Image, changes(before, picture, colors))
		animation.Delay = append(animation.Delay, (100+e.FPS/2)/e.FPS)
		animation.Disposal = append(animation.Disposal, gif.DisposalNone)
		before = picture
	}
	animation.Delay[len(animation.Delay)-1] = lastDelay
	animation.Config = image.Config{ColorModel: colors.Palette, Width: before.Rect.Dx(), Height: before.Rect.Dy()}
	return gif.EncodeAll(w, &animation)
}

// evenly picks up to n times, at least two, from the replay's first to its last.
func (p *Playback) evenly(n int) (clocks []int) {
	first, last := p.First(), p.Replay.Outcome.Clock
	stride := max((last-first+n-2)/(n-1), 1)
	for clock := first; clock < last; clock += stride {
		clocks = append(clocks, clock)
	}
	return append(clocks, last)
}

// changes leaves the pixels that are as before transparent, which is most of
// them and costs next to nothing in the file.
func changes(before, picture *image.RGBA, colors *palette) *image.Paletted {
	frame := image.NewPaletted(picture.Rect, colors.Palette)
	const run = 32 // pixels compared at once
	for first := 0; first < len(frame.Pix); first += run {
		end := min(first+run, len(frame.Pix))
		if before != nil && bytes.Equal(picture.Pix[4*first:4*end], before.Pix[4*first:4*end]) {
			continue
		}
		for i := first; i < end; i++ {
			if pixel := pixelAt(picture, i); before == nil || pixel != pixelAt(before, i) {
				frame.Pix[i] = colors.nearest(pixel)
			}
		}
	}
	return frame
}

func pixelAt(picture *image.RGBA, i int) color.RGBA {
	pix := picture.Pix[4*i : 4*i+4]
	return color.RGBA{pix[0], pix[1], pix[2], pix[3]}
}
