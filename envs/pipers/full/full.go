// Package full is the pipers' view for hand-written strategies: the whole field in
// the game's own units, and the native actions.
package full

import (
	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
)

// View declares the view.
var View = &envs.View{Name: "full", Help: "all that the rules allow, in the game's own units", Version: 1, Open: open}

func open(rules envs.Rules, p envs.Params, _ int) (envs.RoleView, error) {
	return envs.RoleView{
		Observation: space(pipers.SettingsOf(rules)), DType: envs.Float64s, Hold: pipers.Hold(p, 1),
		New: func(known any) envs.EnvView { return view{known.(pipers.Knowledge)} },
	}, nil
}

func space(s pipers.Settings) envs.Space {
	return envs.Space{
		{Name: "id", High: float64(s.Pipers)},
		{Name: "field", High: s.Field.Side},
		{Name: "tick", High: float64(s.Limit)},
		{Name: "pipers", Kind: envs.Entities, Shape: []int{s.Pipers, 2}, High: s.Field.Side},
		{Name: "music", Shape: []int{s.Pipers}, High: 1},
		{Name: "rats", Kind: envs.Entities, Shape: []int{s.Rats, 2}, High: s.Field.Side},
		{Name: "headings", Shape: []int{s.Rats}, High: pipers.Headings - 1},
		{Name: "leaders", Shape: []int{s.Rats}, Low: pipers.Nobody, High: float64(s.Pipers)},
		{Name: "alive", Shape: []int{s.Rats}, High: 1},
	}
}

type view struct{ known pipers.Knowledge }

// Observe writes rows that differ only in the id.
func (v view) Observe(out envs.Observations, _ []bool) {
	obs, known, s := out.Float64s(), v.known, v.known.Settings()
	row := append(obs[:0], 0, s.Field.Side, float64(known.Tick()))
	for id := range s.Pipers {
		row = append(row, known.Piper(id).X, known.Piper(id).Y)
	}
	for id := range s.Pipers {
		row = append(row, arith.Bit[float64](known.Playing(id)))
	}
	n, rest := s.Rats, obs[len(row):]
	places, headings, leaders, alive := rest[:2*n], rest[2*n:3*n], rest[3*n:4*n], rest[4*n:5*n]
	for i := range n {
		at := known.Rat(i)
		places[2*i], places[2*i+1] = at.X, at.Y
		headings[i], leaders[i], alive[i] = float64(known.Heading(i)), float64(known.Leader(i)), arith.Bit[float64](known.Alive(i))
	}
	width := len(row) + 5*n
	for id := 1; id < s.Pipers; id++ {
		copy(obs[id*width:], obs[:width])
		obs[id*width] = float64(id)
	}
}
