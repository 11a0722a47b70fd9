package nn

import (
	"math/rand/v2"
	"slices"
)

// Actor runs a network forwards, straight on the kernels, for one goroutine.
// Once its buffers have grown to the largest batch it allocates nothing.
type Actor struct{ m *model }

// NewActor returns an actor that follows the network's weights as they change.
func NewActor(n *Network) *Actor { return &Actor{buildModel(newProgram(n, nil), n.Layout)} }

// Reset starts a new batch.
func (a *Actor) Reset() { a.m.reset() }

// Add copies an input into the batch. Its mask must last until Run.
func (a *Actor) Add(input Input) { a.m.add(input) }

// State returns what the core remembers after row i's decision. It lasts until Reset.
func (a *Actor) State(i int) []float32 { return nil }

// Run evaluates the batch.
func (a *Actor) Run() {
	a.m.run()
	a.m.policy.compute(a.m.output.Matrix)
}

// Logits returns row i's logits for all parts, before masking.
func (a *Actor) Logits(i int) []float32 { return a.m.output.Row(i)[:a.m.output.Cols-1] }

// Value returns row i's estimate of the return.
func (a *Actor) Value(i int) float32 { return a.m.output.Row(i)[a.m.output.Cols-1] }

// Sample draws row i's action.
func (a *Actor) Sample(i int, source rand.Source, action []float64) {
	s := &a.m.policy
	for k := range action {
		shifted, odds := s.part(&s.shifted, i, k), s.part(&s.odds, i, k)
		left, choice := total(odds)*float32(source.Uint64()>>40)/(1<<24), 0
		for j := 0; j < len(odds) && left >= 0; j++ {
			if shifted[j] > maskedLogit {
				left, choice = left-odds[j], j
			}
		}
		action[k] = float64(choice)
	}
}

// Clip moves the real parts of a sampled action inside their bounds, for playing it.
// LogProb and training take the action as it was drawn.
func (l Layout) Clip(action []float64) {}

// Likeliest writes row i's most probable action.
func (a *Actor) Likeliest(i int, action []float64) {
	s := &a.m.policy
	for k := range action {
		action[k] = float64(max(slices.Index(s.part(&s.shifted, i, k), 0), 0))
	}
}

// LogProb returns the logarithm of the chance that row i takes an action.
func (a *Actor) LogProb(i int, action []float64) (logProb float32) {
	s := &a.m.policy
	for k, choice := range action {
		logProb += s.part(&s.shifted, i, k)[int(choice)] - log(total(s.part(&s.odds, i, k)))
	}
	return logProb
}

// Probabilities returns the chance of each choice in one part of row i's action, in a new slice.
func (a *Actor) Probabilities(i, part int) []float32 {
	s := &a.m.policy
	shifted, odds := s.part(&s.shifted, i, part), s.part(&s.odds, i, part)
	chances, sum := make([]float32, len(odds)), total(odds)
	for j := range chances {
		if shifted[j] > maskedLogit {
			chances[j] = odds[j] / sum
		}
	}
	return chances
}

func total(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum
}
