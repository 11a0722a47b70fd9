package nn

import (
	"bytes"
	"math"
	"slices"

	"hamelin/internal/aligned"
	"hamelin/internal/linalg"
)

// maskedLogit stands in for the logit of a masked choice, relative to the likeliest.
// Its probability is lost in rounding, and unlike -Inf it can be multiplied by zero.
const maskedLogit = -32

// heads turns a model's outputs into a distribution for each part of each sample's action.
// It keeps only the choices that are allowed, so masked ones cost next to nothing.
type heads struct {
	parts   []headPart
	logStd  []float32
	allowed []byte // a mask that allows everything

	// By sample: its value, and the logarithm of its distribution's normalising constant.
	values, logScales []float32
	distributions     []distribution // by sample and part
	// By option, up to used: the option, its logit less the largest of its part, and e to that power.
	used          int
	options       []option
	shifted, odds []float32
}

// headPart is a Part with the first of its columns in the head, in its table's scores, in a mask and in logStd.
type headPart struct {
	Part
	choices, head, score, mask, real int
}

// option is a choice that is allowed. Its logit lies at source in the head or the scores; an absent row's is 0, and has none.
type option struct{ choice, source int32 }

const noSource = -1

// distribution has the options from first up to end. Those before rows have their logits in the
// head, and the rest in a table's scores. A real part has only a mean.
type distribution struct {
	first, rows, end int32
	// largest is the logit that was subtracted from each, and total the sum of the odds.
	largest, total float32
	// mean is that of the shifted logits, or of a real part.
	mean float32
}

func newHeads(m *model) heads {
	var (
		h    heads
		next headPart
	)
	scores := make([]int, len(m.tables))
	for _, p := range m.layout.Parts {
		next.Part, next.choices = p, m.layout.Choices(p)
		if p.PerRow > 0 {
			next.score = scores[p.Table]
			scores[p.Table] += p.PerRow
		}
		h.parts = append(h.parts, next)
		next.head += p.headColumns()
		next.mask += next.choices
		next.real += int(bit(p.isReal()))
	}
	if weights := m.weights[logStd]; weights != nil {
		h.logStd = weights.Data
	}
	h.allowed = bytes.Repeat([]byte{1}, next.mask)
	return h
}

func (h *heads) reset() {
	h.values, h.logScales, h.distributions, h.used = h.values[:0], h.logScales[:0], h.distributions[:0], 0
}

func (h *heads) of(sample int) []distribution {
	return h.distributions[sample*len(h.parts):][:len(h.parts)]
}

// add appends the samples of a pass that has run. It takes one stage at a time for them all,
// so that the processor can overlap the samples.
func (h *heads) add(m *model) {
	before, usedBefore := len(h.values), h.used
	h.distributions = append(h.distributions, make([]distribution, m.samples()*len(h.parts))...)
	for i, mask := range m.masks {
		allowed, head, distributions := h.allowed, m.head.Row(i), h.of(before+i)
		if len(mask) > 0 {
			allowed = aligned.Raw(mask)
		}
		h.values = append(h.values, head[len(head)-1])
		for k := range distributions {
			if p := &h.parts[k]; p.choices == 0 {
				distributions[k].mean = head[p.head]
			} else {
				h.addChoices(&distributions[k], m, i, p, allowed[p.mask:][:p.choices])
			}
		}
	}
	first, end := usedBefore&^(linalg.Lanes-1), linalg.Pad(h.used)
	linalg.Exp(h.odds[first:end], h.shifted[first:end])
	for i := before * len(h.parts); i < len(h.distributions); i++ {
		if d := &h.distributions[i]; d.first < d.end {
			d.total, d.mean = totalAndMean(h.odds[d.first:d.end], h.shifted[d.first:d.end])
		}
	}
	realScale := h.realLogScale()
	for i := before; i < len(h.values); i++ {
		product := 1.0
		for _, d := range h.of(i) {
			if d.first < d.end {
				product *= float64(d.total)
			}
		}
		h.logScales = append(h.logScales, realScale+float32(math.Log(product)))
	}
}

func totalAndMean(odds, values []float32) (total, mean float32) {
	values = values[:len(odds)]
	for j, v := range odds {
		total, mean = total+v, mean+v*values[j]
	}
	return total, mean / total
}

func (h *heads) addChoices(d *distribution, m *model, sample int, p *headPart, allowed []byte) {
	if h.used+p.choices+linalg.Lanes >= len(h.options) {
		h.grow(h.used + p.choices + linalg.Lanes)
	}
	d.first = int32(h.used)
	h.addRun(0, m.head.Data, sample*linalg.Pad(m.head.Cols)+p.head, allowed[:p.Plain])
	d.rows = int32(h.used)
	if p.PerRow > 0 {
		t, scores, next := m.tables[p.Table], m.scores[p.Table], p.Plain
		first, end := t.span(sample)
		for row := first; row < end; row++ {
			choice := p.Plain + int(t.places[row])*p.PerRow
			if choice > next {
				h.addAbsent(next, allowed[:choice])
			}
			next = choice + p.PerRow
			h.addRun(choice, scores.Data, row*linalg.Pad(scores.Cols)+p.score, allowed[choice:next])
		}
		h.addAbsent(next, allowed)
	}
	if h.used == int(d.first) {
		h.addAbsent(0, h.allowed[:1]) // Choice 0 does nothing, and stands in if all are masked.
	}
	d.end = int32(h.used)
	d.largest = shift(h.shifted[d.first:d.end])
}

func (h *heads) grow(by int) {
	h.options = append(h.options, make([]option, by)...)
	h.shifted, h.odds = append(h.shifted, make([]float32, by)...), append(h.odds, make([]float32, by)...)
}

// addRun writes every choice and keeps those allowed, since a branch on the mask would be mispredicted.
func (h *heads) addRun(choice int, logits []float32, source int, allowed []byte) {
	options, kept := h.options[h.used:], 0
	shifted := h.shifted[h.used:][:len(options)]
	for j, logit := range logits[source:][:len(allowed)] {
		options[kept], shifted[kept] = option{int32(choice + j), int32(source + j)}, logit
		kept += int(allowed[j])
	}
	h.used += kept
}

// addAbsent adds the allowed choices from one on, which are those of absent rows.
func (h *heads) addAbsent(choice int, allowed []byte) {
	for {
		skipped := bytes.IndexByte(allowed[choice:], 1)
		if skipped < 0 {
			return
		}
		choice += skipped
		h.options[h.used], h.shifted[h.used] = option{int32(choice), noSource}, 0
		h.used++
		choice++
	}
}

// ordered maps floats to integers in the same order, and back. The largest
// of integers is found without branches, which logits would mispredict.
func ordered(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

// shift subtracts the largest logit from each, and returns it.
func shift(logits []float32) float32 {
	top := int32(math.MinInt32)
	for _, v := range logits {
		top = max(top, ordered(int32(math.Float32bits(v))))
	}
	largest := math.Float32frombits(uint32(ordered(top)))
	for j := range logits {
		logits[j] -= largest
	}
	return largest
}

// find returns the index of a choice's option, or -1 if it is masked.
func (h *heads) find(d *distribution, choice float64) int {
	options := h.options[d.first:d.end]
	if i := int(choice); i < len(options) && options[i].choice == int32(i) {
		return int(d.first) + i
	}
	i, ok := slices.BinarySearchFunc(options, int32(choice), func(o option, choice int32) int { return int(o.choice - choice) })
	if !ok {
		return -1
	}
	return int(d.first) + i
}

// realLogScale is the real parts' share of each of logScales.
func (h *heads) realLogScale() (sum float32) {
	for _, p := range h.parts {
		if p.choices == 0 {
			sum += h.logStd[p.real] + float32(math.Log(math.Sqrt(2*math.Pi)*p.radius()))
		}
	}
	return sum
}

func (h *heads) logProb(sample int, action []float64) (sum float32) {
	distributions := h.of(sample)
	for k := range h.parts {
		p, d := &h.parts[k], &distributions[k]
		if p.choices == 0 {
			z, _ := h.standardise(p, d, action[k])
			sum -= z * z / 2
		} else if i := h.find(d, action[k]); i >= 0 {
			sum += h.shifted[i]
		} else {
			sum += maskedLogit
		}
	}
	return sum - h.logScales[sample]
}

// A real part's mean and deviation count in units in which its bounds are -1 and 1.
func (p Part) middle() float64 { return (p.Low + p.High) / 2 }
func (p Part) radius() float64 { return (p.High - p.Low) / 2 }

func (h *heads) deviation(p *headPart) float64 { return math.Exp(float64(h.logStd[p.real])) }

// standardise returns how many deviations a real action lies above the mean, and the deviation.
func (h *heads) standardise(p *headPart, d *distribution, action float64) (z, deviation float32) {
	deviation = float32(h.deviation(p))
	return (float32((action-p.middle())/p.radius()) - d.mean) / deviation, deviation
}
