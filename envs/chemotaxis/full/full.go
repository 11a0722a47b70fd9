// Package full is the view of Chemotaxis that holds all that the rules let a role
// know, in the game's own units. Its actions are the native ones.
package full

import (
	"math"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/internal/scale"
)

// View is the full view.
var View = &envs.View{Name: "full", Help: "all that the rules allow, in the game's own units", Version: 1, Open: open}

func open(rules envs.Rules, _ envs.Params, role int) (envs.RoleView, error) {
	if role == game.AgentRole {
		return envs.RoleView{Observation: agentSpace, DType: envs.Float64s,
			New: func(known any) envs.EnvView { return agents{known.(game.AgentKnowledge)} }}, nil
	}
	return envs.RoleView{Observation: controllerSpace(game.SettingsOf(rules).Size), DType: envs.Float64s,
		New: func(known any) envs.EnvView { return controller{known.(game.ControllerKnowledge)} }}, nil
}

func controllerSpace(size int) envs.Space {
	last := float64(size - 1)
	return envs.Space{
		{Name: "turn", High: game.MaxLimit + 1},
		{Name: "limit", High: game.MaxLimit},
		{Name: "goal", High: game.MaxGoal},
		{Name: "period", High: game.MaxPeriod},
		{Name: "budget", High: game.MaxBudget},
		{Name: "budget_left", High: game.MaxBudget},
		// Up to four agents arrive on the last turn.
		{Name: "delivered", High: game.MaxGoal + 3},
		{Name: "start", Shape: []int{2}, High: last},
		{Name: "target", Shape: []int{2}, High: last},
		{Name: "blocked", Shape: []int{size, size}, High: 1},
		{Name: "spawn_turn", Shape: []int{size, size}, Low: -1, High: game.MaxLimit},
		{Name: "concentration", Kind: envs.Grid, Shape: []int{len(game.Colours), size, size}, High: 1},
	}
}

type controller struct{ known game.ControllerKnowledge }

func (v controller) Observe(into envs.Observations, _ []bool) {
	k, obs := v.known, into.Float64s()
	b, s := k.Board(), k.Settings()
	startRow, startColumn := b.RowColumn(b.Start())
	targetRow, targetColumn := b.RowColumn(b.Target())
	header := [...]int{k.Turn(), s.Limit, s.Goal, s.Period, s.Budget, k.BudgetLeft(), k.Delivered(),
		startRow, startColumn, targetRow, targetColumn}
	for i, n := range header {
		obs[i] = float64(n)
	}
	area := s.Size * s.Size
	blocked, spawnTurn, levels := obs[len(header):], obs[len(header)+area:], obs[len(header)+2*area:]
	game.WriteWalls(b, blocked, s.Size)
	for i := range spawnTurn[:area] {
		spawnTurn[i] = -1
	}
	for i := range k.Alive() {
		row, column := b.RowColumn(k.Agent(i).Cell)
		spawnTurn[row*s.Size+column] = float64(k.Agent(i).Born)
	}
	for i, colour := range game.Colours {
		k.WriteLevels(colour, levels[i*area:][:area])
	}
}

var agentSpace = envs.Space{
	{Name: "concentration", Shape: []int{len(game.Colours), 5}, High: 1},
	{Name: "blocked", Shape: []int{4}, High: 1},
	{Name: "memory", High: math.MaxUint8},
	{Name: "random", Low: math.MinInt32, High: math.MaxInt32},
}

type agents struct{ known game.AgentKnowledge }

func (v agents) Observe(into envs.Observations, _ []bool) {
	var s game.Sense
	out := into.Float64s()[:0]
	for row := range v.known.Alive() {
		v.known.Sense(row, &s)
		for colour := range s.Levels {
			out = append(out, s.Levels[colour][:]...)
		}
		for _, m := range game.Directions {
			out = append(out, float64(scale.Flag(!s.Exits.Has(m))))
		}
		out = append(out, float64(s.Memory), float64(s.Random))
	}
}
