package nn

import "hamelin/internal/linalg"

// Output is what a network makes of one observation: a distribution over
// actions, and a value. A Loss reads the quantities that it needs, and hands the
// derivative of the loss with respect to each to the matching Backward method.
type Output struct {
	model    *model
	row      int
	parts    []categorical
	gradient linalg.Matrix
	// These derivatives reach every logit, so they are summed and applied once.
	dLogProb, dEntropy float32
}

// categorical is the distribution of one part of the action.
type categorical struct {
	shifted, odds, gradient  []float32
	scale, logTotal, entropy float32
}

func newOutput(m *model) Output {
	return Output{model: m, parts: make([]categorical, m.policy.parts()), gradient: linalg.Matrix{Cols: m.output.Cols}}
}

func (o *Output) moveTo(row int) {
	o.row, o.dLogProb, o.dEntropy = row, 0, 0
	s := &o.model.policy
	for k := range o.parts {
		c := &o.parts[k]
		shifted, odds := s.part(&s.shifted, row, k), s.part(&s.odds, row, k)
		var total, weighted float32
		for j, v := range odds {
			total, weighted = total+v, weighted+v*shifted[j]
		}
		c.shifted, c.odds, c.gradient = shifted, odds, s.part(&o.gradient, row, k)
		c.scale, c.logTotal = 1/total, log(total)
		c.entropy = c.logTotal - weighted/total
	}
}

// LogProb is the logarithm of an action's probability.
func (o *Output) LogProb(action []float64) (logProb float32) {
	for k := range o.parts {
		logProb += o.parts[k].shifted[int(action[k])] - o.parts[k].logTotal
	}
	return logProb
}

// BackwardLogProb takes the derivative of the loss with respect to LogProb(action).
func (o *Output) BackwardLogProb(action []float64, derivative float32) {
	for k := range o.parts {
		o.parts[k].gradient[int(action[k])] += derivative
	}
	o.dLogProb += derivative
}

// Entropy is that of the distribution over actions.
func (o *Output) Entropy() (entropy float32) {
	for k := range o.parts {
		entropy += o.parts[k].entropy
	}
	return entropy
}

// BackwardEntropy takes the derivative of the loss with respect to Entropy.
func (o *Output) BackwardEntropy(derivative float32) { o.dEntropy += derivative }

// Value is the estimate of the return.
func (o *Output) Value() float32 { return o.model.output.Row(o.row)[o.gradient.Cols-1] }

// BackwardValue takes the derivative of the loss with respect to Value.
func (o *Output) BackwardValue(derivative float32) {
	o.gradient.Row(o.row)[o.gradient.Cols-1] += derivative
}

func (o *Output) backwardSoftmax() {
	for k := range o.parts {
		c := &o.parts[k]
		constant, slope := c.scale*(o.dLogProb+o.dEntropy*(c.entropy-c.logTotal)), c.scale*o.dEntropy
		shifted, gradient := c.shifted[:len(c.odds)], c.gradient[:len(c.odds)]
		for j, v := range c.odds {
			gradient[j] -= v * (constant + slope*shifted[j])
		}
	}
}
