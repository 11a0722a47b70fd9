package pipers

import "hamelin/envs"

func fullSpace(s Settings) envs.Space {
	return envs.Space{
		{Name: "id", High: float64(s.Pipers)},
		{Name: "field", High: s.Field.Side},
		{Name: "tick", High: float64(s.Limit)},
		{Name: "pipers", Shape: []int{s.Pipers, 2}, High: s.Field.Side},
		{Name: "music", Shape: []int{s.Pipers}, High: 1},
		{Name: "rats", Shape: []int{s.Rats, 2}, High: s.Field.Side},
		{Name: "headings", Shape: []int{s.Rats}, High: Headings - 1},
		{Name: "leaders", Shape: []int{s.Rats}, Low: Nobody, High: float64(s.Pipers)},
		{Name: "alive", Shape: []int{s.Rats}, High: 1},
	}
}

// ObserveFull writes what a Sight shows. The rows differ only in the id.
func (e *env) ObserveFull(_ int, obs []float64) {
	sight := Sight{e}
	row := append(obs[:0], 0, e.Field.Side, float64(e.tick))
	for id := range e.pipers {
		row = append(row, e.pipers[id].At.X, e.pipers[id].At.Y)
	}
	for id := range e.pipers {
		row = append(row, bit[float64](e.pipers[id].Playing))
	}
	n, rest := e.Rats, obs[len(row):]
	places, headings, leaders, alive := rest[:2*n], rest[2*n:3*n], rest[3*n:4*n], rest[4*n:5*n]
	for i := range n {
		at := sight.Rat(i)
		places[2*i], places[2*i+1] = at.X, at.Y
		headings[i], leaders[i], alive[i] = float64(sight.Heading(i)), float64(sight.Leader(i)), bit[float64](sight.Alive(i))
	}
	width := len(row) + 5*n
	for id := 1; id < e.Pipers; id++ {
		copy(obs[id*width:], obs[:width])
		obs[id*width] = float64(id)
	}
}

func stateSpace(s Settings) envs.Space {
	return envs.Space{
		{Name: "time", High: 1},
		{Name: "rats_left", High: 1},
		{Name: "pipers", Shape: []int{s.Pipers, 3}, Low: -1, High: 1},
		{Name: "rats", Shape: []int{s.Rats, 5}, Low: -1, High: 1},
	}
}

// State gives each piper's place and music, and each rat's place, direction and
// whether it listens. Places run from -1 to 1, and a removed rat is all zeros.
func (e *env) State(state []float32) {
	scaled := func(x float64) float32 { return float32(x/e.Field.Half - 1) }
	state = append(state[:0], float32(e.tick)/float32(e.Limit), float32(e.remaining)/float32(e.Rats))
	for _, p := range e.pipers {
		state = append(state, scaled(p.At.X), scaled(p.At.Y), bit[float32](p.Playing))
	}
	for i := range e.Rats {
		if e.rats.gone(i) {
			state = append(state, 0, 0, 0, 0, 0)
			continue
		}
		way := strides[e.rats.heading[i]].Scale(1 / WalkSpeed)
		state = append(state, scaled(e.rats.x[i]), scaled(e.rats.y[i]),
			float32(way.X), float32(way.Y), bit[float32](e.rats.leader[i] != Nobody))
	}
}
