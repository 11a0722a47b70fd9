package scene

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"
)

var black = RGB(0, 0, 0)

func render(shapes ...Shape) *image.RGBA {
	return (&Scene{Width: 100, Height: 100, Shapes: shapes}).Render(200)
}

// inked is the area that black covers, in scene units.
func inked(picture *image.RGBA) (area float64) {
	for i := 0; i < len(picture.Pix); i += 4 {
		area += float64(255-picture.Pix[i]) / 255 / 4
	}
	return area
}

func TestShapesCoverTheirArea(t *testing.T) {
	square := []Point{{10.3, 10.3}, {50.3, 10.3}, {50.3, 50.3}, {10.3, 50.3}}
	for name, c := range map[string]struct {
		shape Shape
		area  float64
	}{
		"disc":             {Shape{Points: []Point{{40.2, 51.7}}, Radius: 20, Fill: black}, math.Pi * 400},
		"disc in a corner": {Shape{Points: []Point{{0, 0}}, Radius: 20, Fill: black}, math.Pi * 100},
		"ring":             {Shape{Points: []Point{{40.2, 51.7}}, Radius: 20, Width: 3, Stroke: black}, math.Pi * 120},
		"hairline ring":    {Shape{Points: []Point{{50, 50}}, Radius: 20, Stroke: black}, math.Pi * 20},
		"triangle":         {Shape{Kind: Polygon, Points: square[:3], Fill: black}, 800},
		"clipped triangle": {Shape{Kind: Polygon, Points: []Point{{-100, 0}, {100, 0}, {-100, 200}}, Fill: black}, 5000},
		"outline":          {Shape{Kind: Polygon, Points: square, Width: 2, Stroke: black}, 320},
		"hairline":         {Shape{Kind: Line, Points: []Point{{10, 10}, {70, 90}}, Stroke: black}, 50},
		"line that doubles back": {Shape{Kind: Line, Points: []Point{{10, 10}, {90, 10}, {10, 10}}, Width: 4,
			Stroke: black.Alpha(128)}, (320 + 4*math.Pi) / 2},
		"grid": {Shape{Kind: Grid, Points: []Point{{20, 20}, {80, 60}}, Columns: 3, Cells: []Color{black, 0, 0, 0, 0, black}}, 800},
	} {
		if got := inked(render(c.shape)); math.Abs(got-c.area) > 0.015*c.area {
			t.Errorf("%s covers %.1f; want %.1f", name, got, c.area)
		}
	}
}

func TestColoursBlendInOrder(t *testing.T) {
	disc := func(fill Color) Shape { return Shape{Points: []Point{{50, 50}}, Radius: 9, Fill: fill} }
	picture := render(disc(RGB(200, 1, 255)), Shape{Kind: Grid, Points: []Point{{50, 0}, {100, 100}}, Columns: 1,
		Cells: []Color{RGB(0, 101, 55).Alpha(128)}})
	for x, want := range map[int]color.RGBA{0: {255, 255, 255, 255}, 95: {200, 1, 255, 255}, 105: {100, 51, 155, 255}} {
		if got := picture.RGBAAt(x, 100); got != want {
			t.Errorf("pixel %d is %v; want %v", x, got, want)
		}
	}
}

func TestSizesAreEvenAndBounded(t *testing.T) {
	for _, c := range []struct {
		scene               Scene
		long, width, height int
	}{
		{Scene{Width: 3, Height: 1}, 501, 500, 166},
		{Scene{Width: 1, Height: 1e6}, 100, 2, 100},
		{Scene{}, -5, 2, 2},
		{Scene{Width: 1000, Height: 1}, 1 << 30, MaxLongSide, 4},
	} {
		if got := c.scene.Render(c.long).Rect; got != image.Rect(0, 0, c.width, c.height) {
			t.Errorf("%v by %v at %d gives %v", c.scene.Width, c.scene.Height, c.long, got)
		}
	}
}

func TestOddShapesLeaveThePictureOpaque(t *testing.T) {
	draw := rand.New(rand.NewPCG(1, 2))
	odd := []float32{0, -1, 100, 1e-9, 3e4, -3e4, 1e30, float32(math.NaN()), float32(math.Inf(1))}
	number := func() float32 {
		if draw.IntN(5) == 0 {
			return odd[draw.IntN(len(odd))]
		}
		return draw.Float32()*140 - 20
	}
	shapes := make([]Shape, 1000)
	for i := range shapes {
		shapes[i] = Shape{Kind: Kind(i % 5), Radius: number(), Width: number(), Fill: Color(draw.Uint32()),
			Stroke: Color(draw.Uint32()), Columns: draw.IntN(4), Cells: make([]Color, draw.IntN(7))}
		for range draw.IntN(5) {
			shapes[i].Points = append(shapes[i].Points, Point{number(), number()})
		}
	}
	if !render(shapes...).Opaque() {
		t.Error("the picture is not opaque")
	}
}

func BenchmarkRenderCity(b *testing.B) {
	draw := rand.New(rand.NewPCG(1, 2))
	city := Scene{Width: 400, Height: 320, Background: RGB(140, 140, 140)}
	for i := range 2000 {
		x, y := draw.Float32()*400, draw.Float32()*320
		shape := Shape{Kind: Polygon, Points: []Point{{x, y}, {x + 8, y + 1}, {x + 7, y + 9}, {x - 1, y + 8}}, Fill: RGB(90, 90, 90), Stroke: black}
		if i%2 == 0 {
			shape = Shape{Kind: Line, Points: []Point{{x, y}, {x + 12, y + 3}}, Width: 3, Stroke: black}
		}
		city.Add(shape)
	}
	for b.Loop() {
		city.Render(640)
	}
}

func TestARowOfCoversBlendsAsItsPixelsWould(t *testing.T) {
	draw := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var covers, got []byte
		for range 5 {
			covers = append(covers, bytes.Repeat([]byte{[]byte{0, 90, 255}[draw.IntN(3)]}, draw.IntN(30))...)
		}
		for range covers {
			got = append(got, byte(draw.Uint32()), byte(draw.Uint32()), byte(draw.Uint32()), 255)
		}
		want, color := bytes.Clone(got), Color(draw.Uint32())|Color(255*draw.IntN(2))
		for x, cover := range covers {
			inkOf(color, cover).dot(want[4*x:])
		}
		blendRow(got, covers, color)
		if !bytes.Equal(got, want) {
			t.Fatalf("%08x with the covers %v gives %v; want %v", color, covers, got, want)
		}
	}
}
