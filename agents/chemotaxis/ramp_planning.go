package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
)

// canRamp reports whether there are drops enough, and red and green can still be a flag.
func (p *planner) canRamp() bool {
	const fewestDrops = 8
	start := p.board.Start()
	return p.known.BudgetLeft() >= fewestDrops && p.known.Level(game.Red, start) == p.known.Level(game.Green, start)
}

// tryRamp makes a ramp the best plan if it is expected to finish before a turn.
func (p *planner) tryRamp(before int) bool {
	if !p.canRamp() {
		return false
	}
	ramp, formsIn := p.designRamp()
	finish := p.simulateRamp(&ramp, formsIn, before)
	if finish < before {
		p.best, p.bestScore = plan{schedule: ramp}, finish
	}
	return finish < before
}

// rampShape says how a ramp is laid.
type rampShape struct {
	// share is that of the budget, and depth how far from the path a drop is taken to spread.
	share, depth float64
	// The level rises as a line at convexity 0, and as a parabola at 1.
	convexity float64
}

// designRamp returns the ramp that leads agents soonest, and its evaluation. It tries a
// shape that suits mazes and one that suits wide halls, then changes the best so far
// at random.
func (p *planner) designRamp() (best schedule, bestScore int) {
	const designs = 30
	first := [...]rampShape{{0.45, 15, 0.9}, {0.4, 60, 0}}
	vary := func(x, low, high float64) float64 {
		return min(max(x+float64((high-low)*(p.random.Float64()-0.5))/2, low), high)
	}
	var bestShape rampShape
	path, bestScore, until := p.shortestPath(), lost, p.spent+rampAllowance
	for design := 0; design < designs && p.spent < until; design++ {
		shape := rampShape{vary(bestShape.share, 0, 0.7), vary(bestShape.depth, 2, 60), vary(bestShape.convexity, 0, 1)}
		if design < len(first) {
			shape = first[design]
		}
		ramp := p.layRamp(path, shape)
		if score := p.evaluateRamp(&ramp, bestScore); score < bestScore {
			best, bestShape, bestScore = ramp, shape, score
		}
	}
	return best, bestScore
}

func (p *planner) shortestPath() []game.Cell {
	path := []game.Cell{p.board.Start()}
	for cell, heading := path[0], game.Stay; cell != p.board.Target(); {
		heading = p.board.Onward(cell, heading)
		cell = p.board.Next(cell, heading)
		path = append(path, cell)
	}
	return path
}

// areas counts, for each cell of a path, the cells up to a depth that lie nearest
// to it. They share what is dropped there.
func (p *planner) areas(path []game.Cell, depth int) []float64 {
	area, seen := make([]float64, len(path)), make([]bool, p.board.Cells())
	type visit struct {
		cell          game.Cell
		origin, steps int
	}
	var queue []visit
	for i, cell := range path {
		queue, seen[cell] = append(queue, visit{cell, i, 0}), true
	}
	for ; len(queue) > 0 && queue[0].steps < depth; queue = queue[1:] {
		v := queue[0]
		area[v.origin]++
		for _, m := range game.Directions {
			if next := p.board.Next(v.cell, m); p.board.Open(next) && !seen[next] {
				queue, seen[next] = append(queue, visit{next, v.origin, v.steps + 1}), true
			}
		}
	}
	return area
}

// layRamp spreads drops along a path, more of them where they have more cells to fill.
func (p *planner) layRamp(path []game.Cell, shape rampShape) schedule {
	const mostDrops = 200
	area, drops := p.areas(path, int(shape.depth)), int(shape.share*float64(min(p.known.BudgetLeft(), mostDrops)))
	cumulative, total := make([]float64, len(path)), 0.0
	for i := range path {
		x := float64(i)/float64(len(path)) + 0.1
		total += float64(area[i] * x * (1 - shape.convexity + float64(shape.convexity*x)))
		cumulative[i] = total
	}
	s := schedule{first: p.now}
	s.set(p.now, rampFlag(p.board))
	for drop := range drops {
		i, _ := slices.BinarySearch(cumulative, (float64(drop)+0.5)*total/float64(drops))
		s.add(cue{p.now, path[i], game.Blue})
	}
	return s
}

// evaluateRamp diffuses a ramp without agents, which is quick. It returns the turns that
// pass until it has led to the target for long enough, or a larger score if that
// is more than best.
func (p *planner) evaluateRamp(s *schedule, best int) int {
	const checkEvery, nearTarget, enough = 16, 4, 1000
	b, field := p.board, p.board.NewField()
	p.known.CopyField(field)
	blue, interval := &field[game.Blue], feedInterval(p.known, p.known.BudgetLeft()-s.cost)
	wanted := min(p.needed*p.period, enough)
	longest := min(best, p.known.Settings().Limit-p.now, 2*enough+p.way*p.way/8, rampAllowance/4/p.planeCost)
	gap := p.way
	for age := 1; age < longest; age++ {
		if drop := s.at(p.now + age); drop.Cost() > 0 {
			blue.Set(int(drop.Cell), 1)
		} else if age%interval == 0 {
			blue.Set(int(b.Target()), 1)
		}
		blue.Step()
		p.spend(p.planeCost)
		if age%checkEvery > 0 {
			continue
		}
		gap = b.Distance(p.summit(field))
		if gap <= nearTarget {
			wanted -= checkEvery / min(1+gap, 2)
		}
		if wanted <= 0 {
			return age
		}
	}
	return lost/2 + wanted*b.Cells() + gap
}

// summit is where the steepest ascent of blue from the start ends.
func (p *planner) summit(field *game.Field) game.Cell {
	var levels [5]float64
	cell := p.board.Start()
	for cell != p.board.Target() {
		field[game.Blue].Around(int(cell), game.Threshold, &levels)
		way := compact.Uphill(&levels, game.Stay)
		if way == game.Stay {
			break
		}
		cell = p.board.Next(cell, way)
		p.spend(stepCost / 4)
	}
	return cell
}

// simulateRamp plays the whole game under the real rules until a turn, and returns
// the turn of its finish. If that is too much work, it estimates the rest from the
// latest pace or, before the first arrivals, from the turns that the ramp takes to form.
func (p *planner) simulateRamp(s *schedule, formsIn, before int) int {
	p.sandbox.Restart(p.memories, p.random.Uint64())
	future, settings, began := p.sandbox.Knowledge(), p.known.Settings(), p.spent
	playFor := func(operations int) {
		for future.Needed() > 0 && future.Turn() <= before && p.spent-began < operations {
			p.spend(len(game.Colours)*p.planeCost + stepCost/2*future.Alive())
			p.sandbox.Play(rampDrop(future, s), expertAgent)
		}
	}
	playFor(rampAllowance / 4)
	halfTurn, halfNeeded := future.Turn(), future.Needed()
	playFor(rampAllowance / 2)
	turn, needed := future.Turn(), future.Needed()
	switch {
	case needed == 0:
		return turn - 1
	case turn > before:
		return lost
	case needed == halfNeeded:
		return min(turn+formsIn+needed*max(p.period, slowestPace), settings.Limit+1)
	}
	return min(turn+needed*(turn-halfTurn)/(halfNeeded-needed), settings.Limit+1)
}
