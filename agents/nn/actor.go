package nn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// RealBins is the number of equal ranges into which Probabilities cuts a real part.
const RealBins = 20

// Actor runs a network forwards, for one goroutine. Once its buffers have grown
// to the largest batch it allocates nothing.
type Actor struct {
	model  *model
	heads  heads
	states []float32
}

// NewActor returns an actor that follows the network's weights as they change.
func NewActor(n *Network) *Actor {
	m := newModel(n, passRows)
	m.compile()
	return &Actor{model: m, heads: newHeads(m)}
}

// Reset starts a new batch.
func (a *Actor) Reset() {
	a.model.reset()
	a.heads.reset()
	a.states = a.states[:0]
}

// Add puts an input into the batch. Its mask must last until Run.
func (a *Actor) Add(input Input) {
	if a.model.full() {
		a.Run()
	}
	if input.State == nil && a.model.samples() == 0 && len(a.states) > 0 {
		input.State = a.State(len(a.heads.values) - 1)
	}
	a.model.add(&input)
}

// Run evaluates the batch.
func (a *Actor) Run() {
	m := a.model
	if m.samples() == 0 {
		return
	}
	m.run()
	a.heads.add(m)
	if m.layout.Core != "" {
		for i := range m.samples() {
			a.states = append(a.states, m.state.Row(i)...)
		}
	}
	m.reset()
}

// Value returns row i's estimate of the return.
func (a *Actor) Value(i int) float32 { return a.heads.values[i] }

// State returns what the core remembers after row i's decision. It lasts until Reset.
func (a *Actor) State(i int) []float32 {
	size := a.model.layout.StateSize()
	return a.states[i*size:][:size]
}

// Sample draws row i's action. A real part may lie outside its bounds: see Layout.Clip.
func (a *Actor) Sample(i int, source rand.Source, action []float64) {
	h := &a.heads
	for k, d := range h.of(i) {
		if p := &h.parts[k]; p.choices == 0 {
			action[k] = p.middle() + p.radius()*(float64(d.mean)+h.deviation(p)*rand.New(source).NormFloat64())
			continue
		}
		left, drawn := d.total*float32(source.Uint64()>>40)/(1<<24), d.first
		for j := d.first; j < d.end && left >= 0; j++ {
			if h.shifted[j] > maskedLogit {
				left, drawn = left-h.odds[j], j
			}
		}
		action[k] = float64(h.options[drawn].choice)
	}
}

// Likeliest writes row i's most probable action. A real part is its mean, moved inside its bounds.
func (a *Actor) Likeliest(i int, action []float64) {
	h := &a.heads
	for k, d := range h.of(i) {
		if p := &h.parts[k]; p.choices == 0 {
			action[k] = p.clip(p.middle() + p.radius()*float64(d.mean))
		} else {
			action[k] = float64(h.options[int(d.first)+max(slices.Index(h.shifted[d.first:d.end], 0), 0)].choice)
		}
	}
}

// LogProb returns the logarithm of the chance that row i takes an action, or of its density if it has real parts.
func (a *Actor) LogProb(i int, action []float64) float32 { return a.heads.logProb(i, action) }

// Logits returns row i's logits for all parts, in a new slice. That of a masked choice
// is -Inf, and a real part has its mean, in units in which its bounds are -1 and 1.
func (a *Actor) Logits(i int) (logits []float32) {
	h := &a.heads
	for k, d := range h.of(i) {
		part := slices.Repeat([]float32{float32(math.Inf(-1))}, h.parts[k].choices)
		for j := d.first; j < d.end; j++ {
			part[h.options[j].choice] = h.shifted[j] + d.largest
		}
		if len(part) == 0 {
			part = append(part, d.mean)
		}
		logits = append(logits, part...)
	}
	return logits
}

// Probabilities returns the chance of each choice in one part of row i's action, in a new
// slice. For a real part, it returns the chance that the clipped action lies in each of RealBins.
func (a *Actor) Probabilities(i, part int) []float32 {
	h := &a.heads
	p, d := &h.parts[part], &h.of(i)[part]
	if p.choices == 0 {
		return h.binChances(p, d)
	}
	chances := make([]float32, p.choices)
	for j := d.first; j < d.end; j++ {
		if h.shifted[j] > maskedLogit {
			chances[h.options[j].choice] = h.odds[j] / d.total
		}
	}
	return chances
}

func (h *heads) binChances(p *headPart, d *distribution) []float32 {
	chances, below := make([]float32, RealBins), 0.0
	for bin := range RealBins - 1 {
		z, _ := h.standardise(p, d, p.Low+(p.High-p.Low)*float64(bin+1)/RealBins)
		next := math.Erfc(-float64(z)/math.Sqrt2) / 2
		chances[bin], below = float32(next-below), next
	}
	chances[RealBins-1] = float32(1 - below)
	return chances
}
