package chemotaxis

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
	"hamelin/internal/simd"
)

// greedyAgent keeps its last direction in its byte, as the compact view does.
func greedyAgent(s *game.Sense) game.AgentAction {
	move := greedyMove(s, compact.LastChoice(s.Memory))
	return game.AgentAction{Move: move, Memory: byte(move)}
}

// greedyMove steps onto a fresh drop of any colour. Failing that it climbs blue,
// never backwards, or else takes the first open of straight, left, right and back.
func greedyMove(s *game.Sense, heading game.Move) game.Move {
	for _, m := range game.Directions {
		if s.Fresh(m) {
			return m
		}
	}
	if up := compact.Uphill(&s.Levels[game.Blue], heading); up != game.Stay {
		return up
	}
	heading = max(heading, game.North)
	for _, m := range [...]game.Move{heading, heading.Left(), heading.Right()} {
		if s.Exits.Has(m) {
			return m
		}
	}
	return heading.Back()
}

// newGreedyAgents has a kernel, since each step of a learning controller waits for them.
func newGreedyAgents(known game.AgentKnowledge) envs.Policy {
	portable := eachAgent(greedyAgent).New(known)
	return envs.PolicyFunc(func(actions []float64) {
		if !simd.AVX2 {
			portable.Decide(actions)
		} else if alive := known.Alive(); alive > 0 {
			greedyAgentsAVX2(&known, &greedyMoves, actions[:2*alive])
		}
	})
}

// moveTable goes by an agent's heading, its exits and its peaks: the neighbours, but for the
// one behind, with the most blue, if that is more than its own. Both sets have north in bit 0.
type moveTable [1 + game.West][16][16]game.Move

// greedyMoves is greedyMove for an agent that senses no fresh drop.
var greedyMoves = func() (table moveTable) {
	for heading := range table {
		for exits := range table[heading] {
			for peaks := range table[heading][exits] {
				s := game.Sense{Exits: game.Exits(exits << game.North)}
				for i, m := range game.Directions {
					s.Levels[game.Blue][m] = float64(peaks>>i&1) / 2
				}
				table[heading][exits][peaks] = greedyMove(&s, game.Move(heading))
			}
		}
	}
	return table
}()

// greedy drops blue in the way of the oldest agent that is about to leave the
// shortest paths. What is left of the drop often turns the next agents too.
type greedy struct {
	known game.ControllerKnowledge
	sense game.Sense
}

func newGreedy(known game.ControllerKnowledge) envs.Policy {
	g := &greedy{known: known}
	return envs.PolicyFunc(func(action []float64) { g.drop().Write(action, known.Board()) })
}

func greedyBytes(envs.Rules, int) int { return 200 }

func (g *greedy) drop() game.Drop {
	if g.known.BudgetLeft() == 0 {
		return game.Drop{}
	}
	i, way := firstAstray(g.known, func(_ int, a game.Agent) game.Move {
		g.known.SenseAt(a.Cell, &g.sense)
		return greedyMove(&g.sense, a.Heading)
	})
	if way == game.Stay {
		return game.Drop{}
	}
	return game.DropOf(game.Blue, g.known.Board().Next(g.known.Agent(i).Cell, way))
}

// firstAstray returns the oldest agent that needs a cue and the way that it should
// go, or Stay. One that was stopped may face anywhere, so it gets a cue as soon as
// its way is clear.
func firstAstray(known game.ControllerKnowledge, nextMove func(int, game.Agent) game.Move) (int, game.Move) {
	b := known.Board()
	for i := range known.Alive() {
		a := known.Agent(i)
		stopped := !a.Moved && int(a.Born) < known.Turn()-1
		if !stopped && b.Nearer(a.Cell, nextMove(i, a)) {
			continue
		}
		if way := b.Onward(a.Cell, a.Heading); !stopped || !known.Occupied(b.Next(a.Cell, way)) {
			return i, way
		}
	}
	return 0, game.Stay
}
