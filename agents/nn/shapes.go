package nn

import (
	"fmt"
	"math"

	"hamelin/envs"
	"hamelin/internal/linalg"
)

// Shape names a weight matrix or a bias. A bias has one input, the constant 1.
type Shape struct {
	Name    string
	In, Out int
	Bias    bool
	// Training starts from weights with this Mean, and the deviation Gain/sqrt(In).
	Mean float32
	Gain float64
	// identity adds the identity to the middle rows, so that the layer starts as a residual one would.
	identity bool
}

// outputGain keeps the first policy nearly uniform.
const outputGain = 0.01

type shapes []Shape

func (s *shapes) weight(layer string, in, out int, gain float64) {
	*s = append(*s, Shape{Name: layer + ".weight", In: in, Out: out, Gain: gain})
}

func (s *shapes) dense(layer string, in, out int, gain float64) {
	s.weight(layer, in, out, gain)
	*s = append(*s, Shape{Name: layer + ".bias", In: 1, Out: out, Bias: true})
}

func (s *shapes) residual(layer string, in, out int) {
	s.dense(layer, in, out, 0.5)
	(*s)[len(*s)-2].identity = true
}

// Shapes lists a network's weights, named as PyTorch would name them.
func (l Layout) Shapes() []Shape {
	var s shapes
	for i, t := range l.Tables {
		if t.Kind == envs.Edges {
			l.edgeShapes(&s, i)
		} else {
			l.rowShapes(&s, i)
		}
	}
	width := l.vectorWidth()
	for i, next := range l.Hidden {
		s.dense(fmt.Sprint("trunk.", i), width, next, 1)
		width = next
	}
	for i, name := range l.Layers {
		s = append(s, layerNamed(name).shapes(i, width)...)
	}
	if l.Core == GRU {
		for _, gate := range gruGates {
			s.dense("core.input."+gate, width, width, 1)
		}
		s.weight("core.state.reset", width, width, 1)
		s.weight("core.state.update", width, width, 1)
		s.dense("core.state.new", width, width, 1)
	}
	s.dense("head", width, l.sumOverParts(Part.headColumns)+1, outputGain)
	if reals := l.realParts(); reals > 0 {
		s = append(s, Shape{Name: logStd, In: 1, Out: reals, Bias: true, Mean: -0.5})
	}
	return s
}

const logStd = "log_std"

func (l Layout) rowShapes(s *shapes, table int) {
	t, width, gain, poolGain := l.Tables[table], l.RowWidth, 1.0, 1.0
	if l.rowActivation() == linalg.Rectified {
		gain, poolGain = math.Sqrt2, 0.5
		s.weight(tableLayer(table, "condition"), l.vectorWidth(), width, 0.5)
	}
	s.dense(tableLayer(table, "embed"), l.rowInputs(t), width, gain)
	for i := 1; i < l.RowLayers; i++ {
		s.dense(tableLayer(table, "layers.", i), width, width, gain)
	}
	if t.Kind == envs.Grid {
		for i := range l.Convolutions {
			s.residual(tableLayer(table, "convolutions.", i), taps*width, width)
		}
	}
	pooled := width
	switch l.Pooling {
	case MaxPooling:
		pooled = 2*width + 1
	case Attention:
		pooled = l.Heads*width + 1
		s.dense(tableLayer(table, "query"), l.vectorWidth(), l.Heads*width, 0.5)
	default:
	}
	s.weight(tableLayer(table, "pool"), pooled, l.Hidden[0], poolGain)
	if scores := l.scores(table); scores > 0 {
		s.dense(tableLayer(table, "context"), l.Hidden[len(l.Hidden)-1], width, 1)
		s.weight(tableLayer(table, "mix"), width, width, gain)
		s.dense(tableLayer(table, "score"), width, scores, outputGain)
	}
}

func (l Layout) edgeShapes(s *shapes, table int) {
	for i := range l.Rounds {
		s.dense(tableLayer(table, "rounds.", i, ".edge"), l.Tables[table].Width-2, l.RowWidth, 1)
		s.residual(tableLayer(table, "rounds.", i, ".own"), l.RowWidth, l.RowWidth)
		s.weight(tableLayer(table, "rounds.", i, ".messages"), l.RowWidth, l.RowWidth, 0.25)
	}
}

func (l Layout) rowActivation() linalg.Activation {
	if l.Pooling == "" {
		return linalg.Hyperbolic
	}
	return linalg.Rectified
}

func tableLayer(table int, name ...any) string {
	return fmt.Sprint("tables.", table, ".", fmt.Sprint(name...))
}
