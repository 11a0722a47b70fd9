package compact

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

func plainlyNearer(b *game.Board, c game.Cell, m game.Move) bool {
	return b.Open(b.Next(c, m)) && b.Distance(b.Next(c, m)) < b.Distance(c)
}

func plainUrgency(known game.ControllerKnowledge, a game.Agent) urgency {
	b := known.Board()
	var wrong game.Exits
	canGo := a.Moved
	for _, m := range game.Directions {
		if plainlyNearer(b, a.Cell, m) {
			canGo = canGo || !known.Occupied(b.Next(a.Cell, m))
		} else if b.Exits(a.Cell).Has(m) && m != a.Heading.Back() {
			wrong |= 1 << m
		}
	}
	switch {
	case !canGo:
		return queueing
	case !a.Moved || wrong.Has(a.Heading) || plainlyNearer(b, a.Cell, a.Heading.Back()):
		return mustTurn
	case wrong == 0:
		return cruising
	case !b.Exits(a.Cell).Has(a.Heading):
		return mustTurn
	}
	var s game.Sense
	known.SenseAt(a.Cell, &s)
	for colour := range s.Levels {
		if wrong.Has(Uphill(&s.Levels[colour], a.Heading)) {
			return luredAside
		}
	}
	return nearSideWay
}

func plainSight(b *game.Board, from game.Cell) (s sight) {
	for i, m := range game.Directions {
		for at, n := from, 0; n < lookAhead && b.Open(b.Next(at, m)); at, n = b.Next(at, m), n+1 {
			s[i]++
		}
		for at, n := from, 0; n < lookAhead && plainlyNearer(b, at, m); at, n = b.Next(at, m), n+1 {
			s[i] += 1 << 4
		}
	}
	return s
}

func TestShortlistAndSightsMatchPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	e := start(t, envs.Params{"size": 17, "period": 2, "goal": 100}, 0)
	steer := func(a game.Agent) game.Move {
		if random.IntN(6) == 0 {
			return game.Move(random.IntN(5))
		}
		return e.board.Onward(a.Cell, a.Heading)
	}
	for seed := range uint64(30) {
		e.Reset(seed)
		for turn := range 80 {
			want := make([]int32, e.known.Alive())
			for row := range want {
				want[row] = int32(row)
				if cell := e.known.Agent(row).Cell; e.sightFrom(cell) != plainSight(e.board, cell) {
					t.Fatalf("seed %d, turn %d: cell %d has the sight %x", seed, turn, cell, e.sightFrom(cell))
				}
			}
			rank := func(row int32) urgency { return plainUrgency(e.known, e.known.Agent(int(row))) }
			slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(rank(j), rank(i)) })
			want = want[:min(len(want), shortlistAgents)]
			if got := e.shortlist().agents; !slices.Equal(got, want) {
				t.Fatalf("seed %d, turn %d: the shortlist is %v, want %v", seed, turn, got, want)
			}
			playTurn(e, e.chosenDrop(random.IntN(controllerActions.MaskSize())), steer)
		}
	}
}
