package nn

import (
	"fmt"
	"math"
	"slices"

	"hamelin/envs"
)

// reference is docs/networks.md in plain float64, one sample at a time. It shares no code with the model.
type reference struct {
	Layout
	weights map[string][][]float64 // each In×Out
	state   vector
}

type vector = []float64

func newReference(n *Network) *reference {
	r := &reference{Layout: n.Layout, weights: map[string][][]float64{}}
	for name, m := range n.Matrices(n.Weights) {
		for i := range m.Rows {
			r.weights[name] = append(r.weights[name], widened(m.Row(i)))
		}
	}
	return r
}

func widened(values []float32) (wide vector) {
	for _, v := range values {
		wide = append(wide, float64(v))
	}
	return wide
}

func plus(terms ...vector) (sum vector) {
	for _, term := range terms {
		sum = append(sum, make(vector, max(len(term)-len(sum), 0))...)
		for i, v := range term {
			sum[i] += v
		}
	}
	return sum
}

func mapped(f func(float64) float64, x vector) (y vector) {
	for _, v := range x {
		y = append(y, f(v))
	}
	return y
}

func scaled(by float64, x vector) vector { return mapped(func(v float64) float64 { return by * v }, x) }
func relu(x float64) float64             { return max(x, 0) }

func softmax(x vector) vector {
	total := 0.0
	for _, v := range x {
		total += math.Exp(v)
	}
	return mapped(func(v float64) float64 { return math.Exp(v) / total }, x)
}

func (r *reference) linear(x vector, name ...any) (y vector) {
	layer := fmt.Sprint(name...)
	y = plus(r.weights[layer+".bias"]...)
	for i, row := range r.weights[layer+".weight"] {
		y = append(y, make(vector, len(row)-len(y))...)
		for j, w := range row {
			y[j] += x[i] * w
		}
	}
	return y
}

func (r *reference) f(x vector) vector {
	if r.Pooling == "" {
		return mapped(math.Tanh, x)
	}
	return mapped(relu, x)
}

// rows are nil where they are absent.
func (r *reference) embed(name string, t Table, field, own vector) []vector {
	rows := make([]vector, t.Rows)
	for place := range rows {
		row, empty := make(vector, t.Width), plus(make(vector, t.Width), widened(t.Empty))
		for j := range row {
			row[j] = field[place*t.Width+j]
			if t.Kind == envs.Grid {
				row[j] = field[j*t.Rows+place]
			}
		}
		if !slices.Equal(row, empty) {
			rows[place] = row
		}
	}
	if r.Slopes && t.Kind == envs.Grid {
		rows = withSlopes(rows, t)
	}
	for place, row := range rows {
		if row == nil {
			continue
		}
		rows[place] = r.f(plus(r.linear(row, name, "embed"), r.linear(own, name, "condition")))
		for k := 1; k < r.RowLayers; k++ {
			rows[place] = r.f(r.linear(rows[place], name, "layers.", k))
		}
	}
	for k := 0; t.Kind == envs.Grid && k < r.Convolutions; k++ {
		rows = r.convolve(rows, t.Columns, 1<<(k%4), fmt.Sprint(name, "convolutions.", k))
	}
	return rows
}

func withSlopes(cells []vector, t Table) []vector {
	next := make([]vector, len(cells))
	for place, own := range cells {
		if own == nil {
			continue
		}
		row := slices.Clone(own)
		for _, step := range [][2]int{{-1, 0}, {0, 1}, {1, 0}, {0, -1}} {
			y, x, rises := place/t.Columns+step[0], place%t.Columns+step[1], plus(make(vector, t.Width), widened(t.Empty))
			if y >= 0 && y < len(cells)/t.Columns && x >= 0 && x < t.Columns && cells[y*t.Columns+x] != nil {
				rises = scaled(256, plus(cells[y*t.Columns+x], scaled(-1, own)))
			}
			row = append(row, rises...)
		}
		next[place] = mapped(math.Tanh, row)
	}
	return next
}

func (r *reference) convolve(cells []vector, columns, step int, layer string) []vector {
	next := make([]vector, len(cells))
	for place := range cells {
		var patch vector
		for tap := range 9 {
			y, x, cell := place/columns+(tap/3-1)*step, place%columns+(tap%3-1)*step, make(vector, r.RowWidth)
			if y >= 0 && y < len(cells)/columns && x >= 0 && x < columns {
				copy(cell, cells[y*columns+x])
			}
			patch = append(patch, cell...)
		}
		if cells[place] != nil {
			next[place] = r.f(r.linear(patch, layer))
		}
	}
	return next
}

func (r *reference) round(nodes []vector, t Table, field vector, layer string) {
	sums := slices.Repeat([]vector{make(vector, r.RowWidth)}, len(nodes))
	for edge := range slices.Chunk(field, t.Width) {
		a, b := int(math.Round(edge[0]*float64(len(nodes))))-1, int(math.Round(edge[1]*float64(len(nodes))))-1
		if a >= 0 && b >= 0 && nodes[a] != nil && nodes[b] != nil {
			features := r.linear(edge[2:], layer, ".edge")
			sums[a] = plus(sums[a], mapped(relu, plus(nodes[b], features)))
			sums[b] = plus(sums[b], mapped(relu, plus(nodes[a], features)))
		}
	}
	for i, node := range nodes {
		if node != nil {
			nodes[i] = r.f(plus(r.linear(node, layer, ".own"), r.linear(sums[i], layer, ".messages")))
		}
	}
}

func (r *reference) pool(name string, rows []vector, own vector) (pooled vector) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row vector) bool { return row == nil })
	if len(rows) == 0 {
		return nil
	}
	pooled = scaled(1/float64(len(rows)), plus(rows...))
	switch r.Pooling {
	case MaxPooling:
		for j := range r.RowWidth {
			pooled = append(pooled, slices.MaxFunc(rows, func(a, b vector) int { return int(math.Copysign(1, a[j]-b[j])) })[j])
		}
	case Attention:
		pooled = nil
		for query := range slices.Chunk(r.linear(own, name, "query"), r.RowWidth) {
			scores, head := make(vector, len(rows)), vector{}
			for i, row := range rows {
				for j, v := range row {
					scores[i] += v * query[j]
				}
			}
			for i, weight := range softmax(scores) {
				head = plus(head, scaled(weight, rows[i]))
			}
			pooled = append(pooled, head...)
		}
	default:
	}
	return r.linear(append(pooled, math.Log(float64(1+len(rows)))/4), name, "pool")
}

func (r *reference) gru(x vector) vector {
	gate := func(name string) vector {
		return mapped(func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }, plus(r.linear(x, "core.input.", name), r.linear(r.state, "core.state.", name)))
	}
	reset, update, fresh, recalled := gate("reset"), gate("update"), r.linear(x, "core.input.new"), r.linear(r.state, "core.state.new")
	for i := range r.state {
		r.state[i] = (1-update[i])*math.Tanh(fresh[i]+reset[i]*recalled[i]) + update[i]*r.state[i]
	}
	return r.state
}

// forward returns each part's logits before masking, or its mean, and the value.
func (r *reference) forward(input Input) (logits []vector, value float64) {
	observation, own, at := widened(input.Observation), vector{}, 0
	fields, rows := make([]vector, len(r.Tables)), make([][]vector, len(r.Tables))
	for i, t := range r.Tables {
		own, fields[i], at = append(own, observation[at:t.Offset]...), observation[t.Offset:][:t.Rows*t.Width], t.Offset+t.Rows*t.Width
	}
	own = append(own, observation[at:]...)
	name := func(table int) string { return fmt.Sprint("tables.", table, ".") }
	for i, t := range r.Tables {
		if t.Kind != envs.Edges {
			rows[i] = r.embed(name(i), t, fields[i], own)
		}
	}
	for i, t := range r.Tables {
		for k := 0; t.Kind == envs.Edges && k < r.Rounds; k++ {
			r.round(rows[t.Of], t, fields[i], fmt.Sprint(name(i), "rounds.", k))
		}
	}
	h := r.linear(own, "trunk.0")
	for i := range r.Tables {
		h = plus(h, r.pool(name(i), rows[i], own))
	}
	h = mapped(math.Tanh, h)
	for k := 1; k < len(r.Hidden); k++ {
		h = mapped(math.Tanh, r.linear(h, "trunk.", k))
	}
	for k := range r.Layers { // All are "gate", which nn_test.go registers.
		for j, v := range r.linear(h, "layers.", k, ".gate") {
			h[j] += h[j] * math.Tanh(v)
		}
	}
	if r.Core == GRU {
		if input.State != nil {
			r.state = widened(input.State)
		}
		h = r.gru(h)
	}
	head, taken := r.linear(h, "head"), map[int]int{}
	for _, p := range r.Parts {
		part := slices.Clone(head[:p.headColumns()])
		head = head[len(part):]
		for place := 0; p.PerRow > 0 && place < r.Tables[p.Table].Rows; place++ {
			scores := make(vector, p.PerRow)
			if row, table := rows[p.Table][place], name(p.Table); row != nil {
				copy(scores, r.linear(r.f(plus(r.linear(row, table, "mix"), r.linear(h, table, "context"))), table, "score")[taken[p.Table]:])
			}
			part = append(part, scores...)
		}
		logits, taken[p.Table] = append(logits, part), taken[p.Table]+p.PerRow
	}
	return logits, head[0]
}

// evaluate returns the log-probabilities of an example's action and advice, its entropy and its value.
func (r *reference) evaluate(e *example) (action, advice, entropy, value float64) {
	logits, value := r.forward(e.Input)
	mask, logStds := e.Mask, plus(r.weights["log_std"]...)
	for k, p := range r.Parts {
		if p.isReal() {
			mean, deviation := p.Low+(logits[k][0]+1)*(p.High-p.Low)/2, math.Exp(logStds[0])*(p.High-p.Low)/2
			density := func(x float64) float64 {
				return -(x-mean)*(x-mean)/(2*deviation*deviation) - math.Log(deviation*math.Sqrt(2*math.Pi))
			}
			action, advice, entropy = action+density(e.Action[k]), advice+density(e.Advice[k]), entropy+0.5-density(mean)
			logStds = logStds[1:]
			continue
		}
		for j := 0; e.Mask != nil && j < len(logits[k]); j, mask = j+1, mask[1:] {
			if !mask[0] {
				logits[k][j] = math.Inf(-1)
			}
		}
		chances := softmax(logits[k])
		action, advice = action+math.Log(chances[int(e.Action[k])]), advice+math.Log(chances[int(e.Advice[k])])
		for _, chance := range chances {
			entropy -= chance * math.Log(max(chance, 1e-300))
		}
	}
	return action, advice, entropy, value
}

func (r *reference) loss(l *testLoss) (sum float64) {
	for _, e := range l.examples {
		action, advice, entropy, value := r.evaluate(e)
		sum += actionWeight*action + adviceWeight*advice + entropyWeight*entropy + valueWeight*value*value
	}
	return sum
}
