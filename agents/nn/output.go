package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// Output is what a network makes of one observation: a distribution over
// actions, and a value. A Loss reads the quantities that it needs, and hands the
// derivative of the loss with respect to each to the matching Backward method.
type Output struct {
	heads
	sample int
	// omitted holds the parts that the entropy leaves out.
	omitted PartSet
	// These derivatives reach every logit, so they are summed and applied once.
	dLogProb, dEntropy float32
	dHead, dLogStd     linalg.Matrix
	dScores            []linalg.Matrix // by table
}

// PartSet has a bit for each part of an action, the first lowest.
type PartSet uint32

func (s PartSet) has(part int) bool { return s>>part&1 != 0 }

func (o *Output) moveTo(sample int) { o.sample, o.omitted, o.dLogProb, o.dEntropy = sample, 0, 0, 0 }

// LogProb is the logarithm of an action's probability, or of its density if it has real parts.
func (o *Output) LogProb(action []float64) float32 { return o.logProb(o.sample, action) }

// BackwardLogProb takes the derivative of the loss with respect to LogProb(action).
func (o *Output) BackwardLogProb(action []float64, derivative float32) {
	distributions := o.of(o.sample)
	for k := range o.parts {
		p, d := &o.parts[k], &distributions[k]
		if p.choices == 0 {
			z, deviation := o.standardise(p, d, action[k])
			o.dHead.Row(o.sample)[p.head] += derivative * z / deviation
			o.dLogStd.Data[p.real] += derivative * z * z
			continue
		}
		switch i := o.find(d, action[k]); {
		case i < 0 || o.options[i].source == noSource:
		case i < int(d.rows):
			o.dHead.Data[o.options[i].source] += derivative
		default:
			o.dScores[p.Table].Data[o.options[i].source] += derivative
		}
	}
	o.dLogProb += derivative
}

// OmitFromEntropy leaves parts with choices out of this sample's Entropy, and of its gradient.
func (o *Output) OmitFromEntropy(parts PartSet) { o.omitted = parts }

// Entropy is that of the distribution over actions.
func (o *Output) Entropy() float32 {
	entropy, distributions := o.logScales[o.sample], o.of(o.sample)
	for k := range distributions {
		switch {
		case o.parts[k].choices == 0:
			entropy += 0.5
		case o.omitted.has(k):
			entropy -= float32(math.Log(float64(distributions[k].total)))
		default:
			entropy -= distributions[k].mean
		}
	}
	return entropy
}

// BackwardEntropy takes the derivative of the loss with respect to Entropy.
func (o *Output) BackwardEntropy(derivative float32) { o.dEntropy += derivative }

// Value is the estimate of the return.
func (o *Output) Value() float32 { return o.values[o.sample] }

// BackwardValue takes the derivative of the loss with respect to Value.
func (o *Output) BackwardValue(derivative float32) {
	o.dHead.Row(o.sample)[o.dHead.Cols-1] += derivative
}

// backwardScale applies the derivatives that go through a whole distribution.
func (o *Output) backwardScale() {
	distributions := o.of(o.sample)
	for k := range o.parts {
		p, d := &o.parts[k], &distributions[k]
		if p.choices == 0 {
			o.dLogStd.Data[p.real] += o.dEntropy - o.dLogProb
			continue
		}
		dEntropy := o.dEntropy
		if o.omitted.has(k) {
			dEntropy = 0
		}
		constant, slope := (o.dLogProb-dEntropy*d.mean)/d.total, dEntropy/d.total
		o.backwardOptions(o.dHead.Data, d.first, d.rows, constant, slope)
		if p.PerRow > 0 {
			o.backwardOptions(o.dScores[p.Table].Data, d.rows, d.end, constant, slope)
		}
	}
}

func (o *Output) backwardOptions(gradient []float32, first, end int32, constant, slope float32) {
	shifted, odds := o.shifted[first:end], o.odds[first:end]
	for j, option := range o.options[first:end] {
		if option.source != noSource {
			gradient[option.source] -= odds[j] * (constant + slope*shifted[j])
		}
	}
}
