package pipers

import (
	"math"

	game "hamelin/envs/pipers"
	"hamelin/internal/simd"
)

// forecast knows where free rats will be, since each moves like a billiard ball.
type forecast struct {
	field  game.Field
	now    float64
	tracks []track
	blocks []trackBlock
}

// track is a free rat's course. Its distance from the fence rises and falls in
// the same way in either half, so one in the left half is tracked by its mirror
// image, which becomes real at entry.
type track struct {
	at, stride vec
	entry      float64
}

// trackBlock holds eight tracks for hear. Times count from now, and x and y are
// phases: one unit takes a rat across its half and back.
type trackBlock struct{ x, y, strideX, strideY, absentUntil [8]float32 }

// probe is a disc at one time, in the units of trackBlock.
type probe struct{ time, x, y, reach2 float32 }

// begin empties the forecast.
func (f *forecast) begin(field game.Field, now float64) {
	f.field, f.now, f.tracks, f.blocks = field, now, f.tracks[:0], f.blocks[:0]
}

// add tracks a rat, and reports whether it will be in the right half at the given time.
func (f *forecast) add(at, stride vec, until float64) (remains bool) {
	t, half := track{at, stride, f.now}, f.field.Half
	remains = at.X > half
	if speed := math.Abs(stride.X); speed > 0 {
		way := math.Abs(at.X - half)
		if remains == (stride.X > 0) {
			way = f.field.Side - way
		}
		for ticks := way / speed; f.now+ticks < until; ticks += f.field.Side / speed {
			if math.Abs(f.field.Drift(at, stride, ticks).Y-half) <= game.GateRadius {
				remains, t.entry = !remains, f.now+ticks
			}
		}
	}
	lane, scale := len(f.tracks)%8, 1/f.field.Side
	if lane == 0 {
		f.blocks = append(f.blocks, trackBlock{})
	}
	b := &f.blocks[len(f.blocks)-1]
	b.x[lane], b.strideX[lane] = float32((at.X-half)*scale), float32(stride.X*scale)
	b.y[lane], b.strideY[lane] = float32(at.Y*scale/2), float32(stride.Y*scale/2)
	b.absentUntil[lane] = float32(t.entry - f.now - 0.5)
	f.tracks = append(f.tracks, t)
	return remains
}

// place returns where a rat will be.
func (f *forecast) place(rat int32, time float64) vec {
	t := &f.tracks[rat]
	return f.field.Drift(t.at, t.stride, time-f.now)
}

func (f *forecast) probe(at vec, time, reach float64) probe {
	scale := 1 / f.field.Side
	return probe{float32(time - f.now), float32((at.X - f.field.Half) * scale), float32(at.Y * scale / 2), float32(reach * reach * scale * scale)}
}

// hear writes a set for each probe, of the rats inside it. The bits past the
// last track mean nothing.
func (f *forecast) hear(probes []probe, rows []uint64) {
	words := wordsFor(len(f.tracks))
	rows = rows[:words*len(probes)]
	if len(rows) == 0 {
		return
	}
	if simd.AVX2 {
		hearAVX2(f.blocks, probes, rows, 8*words)
		return
	}
	clear(rows)
	for i, p := range probes {
		for rat := range len(f.tracks) {
			b, lane := &f.blocks[rat/8], rat%8
			x := triangleWave(float32(p.time*b.strideX[lane])+b.x[lane]) - p.x
			if float32(x*x) >= p.reach2 {
				continue
			}
			y := triangleWave(float32(p.time*b.strideY[lane])+b.y[lane]) - p.y
			y += y
			if float32(x*x)+float32(y*y) < p.reach2 && p.time > b.absentUntil[lane] {
				ratSet(rows[i*words:]).add(int32(rat))
			}
		}
	}
}

// triangleWave is the distance to the nearest whole number.
func triangleWave(phase float32) float32 {
	return float32(math.Abs(float64(phase) - math.RoundToEven(float64(phase))))
}
