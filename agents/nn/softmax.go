package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// maskedLogit stands in for the logit of a masked choice, relative to the likeliest.
// Its probability is lost in rounding, and unlike -Inf it can be multiplied by zero.
const maskedLogit = -32

// softmax turns a batch's logits into a distribution for each part of the action.
type softmax struct {
	// Part k's choices are the columns from edges[k] up to edges[k+1].
	edges []int
	masks [][]bool
	// shifted is each logit less the largest of its part, and odds is e to that power.
	shifted, odds linalg.Matrix
}

func newSoftmax(layout Layout) softmax {
	s := softmax{edges: []int{0}}
	for k, part := range layout.Parts {
		s.edges = append(s.edges, s.edges[k]+layout.Choices(part))
	}
	s.shifted.Cols, s.odds.Cols = layout.Logits(), layout.Logits()
	return s
}

func (s *softmax) parts() int { return len(s.edges) - 1 }

func (s *softmax) part(m *linalg.Matrix, row, k int) []float32 {
	first := row * linalg.Pad(m.Cols)
	return m.Data[first+s.edges[k] : first+s.edges[k+1]]
}

func (s *softmax) compute(logits linalg.Matrix) {
	s.shifted.Resize(logits.Rows)
	s.odds.Resize(logits.Rows)
	for i, mask := range s.masks {
		for k := range s.parts() {
			from, to := s.part(&logits, i, k), s.part(&s.shifted, i, k)
			if len(mask) == 0 {
				shift(to, from)
			} else {
				shiftMasked(to, from, mask[s.edges[k]:])
			}
		}
	}
	linalg.Exp(s.odds.Data, s.shifted.Data)
}

// ordered maps floats to integers in the same order, and back. The largest
// of integers is found without branches, which logits would mispredict.
func ordered(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

func shift(to, logits []float32) {
	top := int32(math.MinInt32)
	for _, v := range logits {
		top = max(top, ordered(int32(math.Float32bits(v))))
	}
	largest := math.Float32frombits(uint32(ordered(top)))
	for j, v := range logits {
		to[j] = v - largest
	}
}

func shiftMasked(to, logits []float32, allowed []bool) {
	largest := float32(-math.MaxFloat32)
	for j, v := range logits {
		if allowed[j] && v > largest {
			largest = v
		}
	}
	for j, v := range logits {
		to[j] = maskedLogit
		if allowed[j] {
			to[j] = v - largest
		}
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }
