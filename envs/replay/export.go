package replay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"hamelin/envs"
	"hamelin/envs/scene"
)

// Export says what to make of a replay. Zero values stand for the defaults.
type Export struct {
	// Name is the file's. Its extension picks a GIF, a PNG or else a replay file.
	Name string
	// Size is the longer side of the game's picture, in pixels.
	Size int
	// Frames bounds a GIF's frames; a longer episode is sampled evenly.
	Frames int
	// FPS is a GIF's frames a second.
	FPS int
	// At is the time on the game's clock that a PNG shows. Nil is the end.
	At *int
}

// The defaults of an Export.
const (
	DefaultSize   = 512
	DefaultFrames = 320
	DefaultFPS    = 10
)

const (
	minSize = 64
	// Browsers slow down a GIF whose frames are shorter than 20 ms.
	maxFPS = 50
	// A GIF's frames are all in memory at once, at a byte a pixel.
	maxGIFPixels = 512 << 20
)

// otherMedia would mislead as the extension of a replay file.
var otherMedia = []string{".apng", ".avi", ".bmp", ".jpeg", ".jpg", ".mkv", ".mov", ".mp4", ".pdf", ".svg", ".webm", ".webp"}

func (e Export) extension() string { return strings.ToLower(filepath.Ext(e.Name)) }

func (e Export) withDefaults() Export {
	e.Size, e.Frames, e.FPS = cmp.Or(e.Size, DefaultSize), cmp.Or(e.Frames, DefaultFrames), cmp.Or(e.FPS, DefaultFPS)
	return e
}

// Check reports what is wrong with the settings, before any work is done.
func (e Export) Check() error {
	e = e.withDefaults()
	switch {
	case slices.Contains(otherMedia, e.extension()):
		return fmt.Errorf("cannot write a %s file; allowed: .gif, .png or .replay", e.extension())
	case e.Size < minSize || e.Size > scene.MaxLongSide:
		return fmt.Errorf("size is %d; allowed: %d to %d", e.Size, minSize, scene.MaxLongSide)
	case e.FPS < 1 || e.FPS > maxFPS:
		return fmt.Errorf("fps is %d; allowed: 1 to %d", e.FPS, maxFPS)
	case e.At != nil && (*e.At < 0 || e.extension() != ".png"):
		return fmt.Errorf("at is %d; allowed: 0 or more, and only for a PNG", *e.At)
	case e.extension() == ".gif" && (e.Frames < 2 || e.Frames > maxGIFPixels/(e.Size*e.Size)):
		return fmt.Errorf("frames is %d; allowed at size %d: 2 to %d", e.Frames, e.Size, maxGIFPixels/(e.Size*e.Size))
	}
	return nil
}

// Export returns the contents of a GIF, a PNG or a replay file.
func (r *Replay) Export(ctx context.Context, e Export) ([]byte, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	e = e.withDefaults()
	encode := map[string]func(context.Context, io.Writer, *Playback, Export) error{".gif": encodeGIF, ".png": encodePNG}[e.extension()]
	if encode == nil {
		return r.Save()
	}
	p, err := r.Verify(ctx)
	if err != nil {
		return nil, err
	}
	if _, ok := p.Env.(envs.Drawer); !ok {
		return nil, fmt.Errorf("%s has no drawing; save a .replay instead", r.Setup.Game.Name)
	}
	var file bytes.Buffer
	err = encode(ctx, &file, p, e)
	return file.Bytes(), err
}

// Verify plays the replay to its end, where it must meet its outcome.
func (r *Replay) Verify(ctx context.Context) (*Playback, error) {
	p, err := r.Play()
	if err != nil {
		return nil, err
	}
	return p, p.Seek(ctx, math.MaxInt)
}

func encodePNG(ctx context.Context, w io.Writer, p *Playback, e Export) error {
	clock := p.Replay.Outcome.Clock
	if e.At != nil {
		clock = *e.At
	}
	picture, err := p.picture(ctx, clock, e.Size)
	if err != nil {
		return err
	}
	return png.Encode(w, picture)
}

var captionFont = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(goregular.TTF) })

// picture draws the game at a time, with its status in a strip below.
func (p *Playback) picture(ctx context.Context, clock, size int) (*image.RGBA, error) {
	if err := p.Seek(ctx, clock); err != nil {
		return nil, err
	}
	s := p.Scene(envs.Viewpoint{})
	game := s.Render(size)
	strip := max(size/44, 6) * 2
	picture := image.NewRGBA(image.Rect(0, 0, game.Rect.Dx(), game.Rect.Dy()+strip))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{0x1b, 0x1f, 0x27, 0xff}), image.Point{}, draw.Src)
	copy(picture.Pix, game.Pix)

	typeface, err := captionFont()
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 0.55 * float64(strip), DPI: 72})
	if err != nil {
		return nil, err
	}
	pen := font.Drawer{Dst: picture, Src: image.White, Face: face, Dot: fixed.P(strip/3, picture.Rect.Dy()-strip*3/10)}
	pen.DrawString(s.Status)
	return picture, nil
}
