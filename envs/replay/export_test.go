package replay

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"strings"
	"testing"

	"hamelin/envs"
)

// difference is the mean distance between two pictures' channels.
func difference(a, b *image.RGBA) float64 {
	total := 0
	for i, value := range a.Pix {
		total += int(max(value, b.Pix[i]) - min(value, b.Pix[i]))
	}
	return float64(total) / float64(len(a.Pix))
}

func TestAGIFShowsTheEpisodeFromStartToEnd(t *testing.T) {
	r := record("chemotaxis", "greedy", envs.Params{"size": 12})
	film := must(gif.DecodeAll(bytes.NewReader(must(r.Export(t.Context(), Export{Name: "a.GIF", Size: 120, Frames: 8, FPS: 20})))))
	p := must(r.Play())
	clocks := p.evenly(8)
	if len(film.Image) != len(clocks) || len(clocks) > 8 || clocks[0] != 0 || clocks[len(clocks)-1] != r.Outcome.Clock || film.Delay[0] != 5 {
		t.Fatalf("%d frames with delays %v show times %v of %v", len(film.Image), film.Delay, clocks, r)
	}
	screen := image.NewRGBA(film.Image[0].Rect)
	for i, frame := range film.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		if off := difference(screen, must(p.picture(t.Context(), clocks[i], 120))); off > 1 {
			t.Errorf("frame %d is off by %.2f levels", i, off)
		}
	}
}

func TestAPNGShowsTheChosenTime(t *testing.T) {
	r := record("relay", "greedy", nil)
	for at, clock := range map[*int]int{nil: r.Outcome.Clock, new(0): 0, new(1): 1} {
		picture := must(png.Decode(bytes.NewReader(must(r.Export(t.Context(), Export{Name: "a.png", At: at})))))
		p := must(r.Play())
		for p.Env.Outcome().Clock < clock && p.Tick() == nil {
		}
		if difference(p.Scene(envs.Viewpoint{}).Render(DefaultSize), picture.(*image.RGBA)) != 0 {
			t.Errorf("the picture does not show time %d", clock)
		}
	}
}

func TestBadExportsAreRefused(t *testing.T) {
	for want, e := range map[string]Export{
		".mp4 file":   {Name: "a.mp4"},
		"size is 9":   {Name: "a.png", Size: 9},
		"fps is 200":  {Name: "a.gif", FPS: 200},
		"only for a":  {Name: "a.gif", At: new(3)},
		"frames is 1": {Name: "a.gif", Frames: 1},
		"2 to 32":     {Name: "a.gif", Size: 4096},
	} {
		if err := e.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
