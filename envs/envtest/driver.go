package envtest

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// Driver plays a batch with random actions that depend only on each env's seed
// and step, so that envs can be compared between batches.
type Driver struct {
	*vector.Batch
	Frame   *vector.Frame
	Actions [][]float64

	t     testing.TB
	block []byte
}

// Drive makes a batch and resets env i with the seed first+i.
func Drive(t testing.TB, setup *envs.Setup, config vector.Config, first uint64) *Driver {
	return DriveGrid(t, setup.Grid(), config, first)
}

// DriveGrid is Drive for a batch that varies.
func DriveGrid(t testing.TB, grid *envs.ParamGrid, config vector.Config, first uint64) *Driver {
	d := &Driver{Batch: must(vector.NewVariedBatch(grid, config)), t: t}
	t.Cleanup(d.Close)
	d.block = aligned.Bytes(d.FrameBytes())
	d.Frame, d.Actions = d.NewFrame(d.block), make([][]float64, len(d.Played()))
	seeds := make([]*uint64, config.Envs)
	for i := range seeds {
		seeds[i] = new(first + uint64(i))
	}
	check(d.Reset(vector.Restart{Seeds: seeds}, d.Frame))
	return d
}

// SizeActions gives Actions the rows that the next step takes.
func (d *Driver) SizeActions() {
	for i, p := range d.Played() {
		n := d.ActionRows(i) * len(p.Action.Parts)
		d.Actions[i] = slices.Grow(d.Actions[i][:0], n)[:n]
	}
}

// Choose fills Actions at random, void choices included.
func (d *Driver) Choose() {
	d.SizeActions()
	for i, p := range d.Played() {
		for row := range d.ActionRows(i) {
			env, slot := row/p.Slots, row%p.Slots
			if d.Config().Packed {
				r := d.Frame.Roles[i]
				env, slot = int(r.Env[row]), int(r.Slot[row])
			}
			m := d.Match(env)
			draw := rand.New(rand.NewPCG(m.Seed(), uint64(m.Ticks()<<24+slot<<4+i)))
			for k, part := range p.Action.Parts {
				value := part.Low + float64(draw.Float64()*(part.High-part.Low))
				if part.Choices > 0 {
					value = float64(draw.IntN(part.Choices))
				}
				d.Actions[i][row*len(p.Action.Parts)+k] = value
			}
		}
	}
}

// Advance steps with Actions, into a frame filled with rubbish.
func (d *Driver) Advance() {
	for i := range d.block {
		d.block[i] = 0xff
	}
	if err := d.Step(d.Actions, d.Frame); err != nil {
		d.t.Fatal(err)
	}
}

// Wander takes one random step.
func (d *Driver) Wander() {
	d.Choose()
	d.Advance()
}

// Digest copies all that the frame of an unpacked batch says about one env.
func (d *Driver) Digest(env int) []byte {
	var digest bytes.Buffer
	for _, a := range d.Frame.Arrays {
		size := (a.End() - a.Offset) / d.Config().Envs
		digest.Write(d.block[a.Offset+env*size:][:size])
	}
	for _, e := range d.Frame.Episodes {
		if e.Env == env {
			digest.Write(aligned.Raw([]float64{e.Score, e.Progress, float64(e.Seed), float64(e.Steps)}))
			digest.Write(slices.Concat(e.FinalObs...))
		}
	}
	return digest.Bytes()
}
