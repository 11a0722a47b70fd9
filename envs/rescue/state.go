package rescue

import (
	"hamelin/envs"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
)

// The state lays the whole city on a grid, so that one critic serves every map.
const stateSide = 8

// The layers of the grid. Each kind of platoon has the one of its number.
const (
	burningLayer = iota + int(city.Civilian)
	lostLayer
	closedLayer
	victimLayer
	buriednessLayer
	layers
)

var stateSpace = envs.Space{
	{Name: "time", High: 1}, {Name: "alive", High: 1}, {Name: "health", High: 1}, {Name: "hurt", High: 1},
	{Name: "hurt_health", High: 1}, {Name: "buriedness", High: 1}, {Name: "standing", High: 1}, {Name: "burning", High: 1},
	{Name: "closed", High: 1}, {Name: "water", High: 1}, {Name: "humans", High: 1},
	{Name: "team", Shape: []int{int(city.Civilian)}, High: 1},
	{Name: "grid", Kind: envs.Grid, Shape: []int{layers, stateSide, stateSide}, High: 1},
}

// layerScales is the count at which each layer reads 0.5.
var layerScales = [layers]float32{2, 2, 2, 3, 12, 4, 1, 60}

func (e *env) State(state []float32) {
	clear(state)
	grid := state[len(state)-layers*stateSide*stateSide:]
	add := func(layer int, at city.Point, amount float32) {
		row, column := int(at.Y/(e.City.Size.Y/stateSide+1)), int(at.X/(e.City.Size.X/stateSide+1))
		grid[(layer*stateSide+row)*stateSide+column] += amount
	}
	for b, fieryness := range e.fire.Fieryness {
		if fieryness.Alight() {
			add(burningLayer, e.City.Buildings[b].At, 1)
		}
		if lost := 3 - fieryness.Thirds(); lost > 0 {
			add(lostLayer, e.City.Buildings[b].At, float32(lost))
		}
	}
	for road, closure := range e.closures {
		if closure != city.Open {
			add(closedLayer, e.City.Roads[road].Middle, 1)
		}
	}
	var water int32
	for i := range e.humans {
		h := &e.humans[i]
		if h.HP > 0 && h.Kind != city.Civilian {
			add(int(h.Kind), h.At, 1)
			water += h.Water
		}
		if h.HP > 0 && h.Buriedness+h.Damage > 0 {
			add(victimLayer, h.At, 1)
			add(buriednessLayer, h.At, float32(h.Buriedness))
		}
	}
	for i, count := range grid {
		if count > 0 {
			grid[i] = squash(count, layerScales[i/(stateSide*stateSide)])
		}
	}
	c, humans := e.census(), len(e.humans)
	share := func(part, whole int) float32 { return float32(part) / float32(max(whole, 1)) }
	_ = append(state[:0], share(int(e.cycle), int(e.Cycles)), share(c.alive, humans), share(c.hp, injury.FullHP*humans), share(c.hurt, humans),
		share(c.hurtHP, injury.FullHP*humans), share(c.buriedness, injury.MaxBuriedness*humans), float32(e.standing()),
		squash(len(e.fire.Alight()), 20), share(e.closedRoads, len(e.closures)), share(int(water), int(e.Tank)*e.Team[city.FireBrigade]),
		squash(humans, 100), squash(e.Team[0], 8), squash(e.Team[1], 8), squash(e.Team[2], 8))
}

// squash maps 0 to 0, half to 0.5 and infinity to 1.
func squash[T int | float32](x T, half float32) float32 { return float32(x) / (float32(x) + half) }
