package chemotaxis

import (
	"math/rand/v2"
	"slices"

	game "hamelin/envs/chemotaxis"
)

// Work is counted in operations, so that a plan never depends on the clock. One
// takes about a nanosecond.
const (
	stepCost  = 60 // an agent senses and moves
	labelCost = 80 // a route's label is queued and expanded
	// maxAllowance is the most that a plan may take. The statement allows a second.
	maxAllowance = 1_200_000_000
	// rampAllowance is what designing a ramp may take. Simulating it takes half as much.
	rampAllowance = 200_000_000
	// A part of a long game is so short that this many simulations fit in its allowance.
	fewestSimulations = 25
)

const (
	// shortStream is the most agents for which a plan may depend on chance.
	shortStream = 200
	// slack is the turns by which a plan may miss a bound and still count as on it.
	slack = 30
)

// plan is a schedule, with the route whose signposts it maintains, if any.
type plan struct {
	schedule schedule
	route    route
	// cutOn, if not 0, is the turn at which an unfinished chain breaks off.
	cutOn int
}

// planner searches for the plan that finishes soonest from the present turn.
type planner struct {
	known game.ControllerKnowledge
	board *game.Board
	// memories holds the bytes that the living agents are believed to have.
	memories []byte
	random   *rand.Rand
	// way is the length of the shortest path.
	now, period, way int
	// needed agents are to be delivered with budget drops. A game that is too long
	// to plan at once is taken a part at a time.
	needed, budget int

	allowance, spent int
	planeCost        int
	// interrupted, if set, is asked once spent reaches nextPoll.
	interrupted func() bool
	nextPoll    int

	best      plan
	bestScore int
	// visits holds places and times that agents passed under the best plan.
	visits, passed []cue

	sandbox *game.Sandbox
	line    *timeline
	router  *router
	// chains and routes count the attempts; chainShare is the most of the game
	// that the budget would cover with a chain.
	chains, routes int
	chainShare     float64
}

// newPlanner returns a planner that spends at most so many operations.
func newPlanner(known game.ControllerKnowledge, memories []byte, seed uint64, most int) *planner {
	b, settings := known.Board(), known.Settings()
	p := &planner{
		known: known, board: b, memories: memories, random: rand.New(rand.NewPCG(seed, uint64(known.Turn()))),
		now: known.Turn(), period: settings.Period, way: b.Distance(b.Start()),
		needed: known.Needed(), budget: known.BudgetLeft(),
		planeCost: 30 + b.Cells()/3, bestScore: lost, sandbox: game.NewSandbox(known),
	}
	turnCost := len(game.Colours)*p.planeCost + stepCost*(1+min(p.way/p.period, p.needed))
	if part := known.Alive() + max(most/fewestSimulations/turnCost/p.period, 3); part < p.needed {
		p.needed, p.budget = part, min(p.budget*part/p.needed+1, p.budget)
	}
	// Those that cannot arrive before the limit need no plan.
	p.needed = min(p.needed, max(known.Alive()+(settings.Limit-p.now-p.way+1)/p.period, 1))
	simulations := 400 + 8*max(p.needed-10, 0)
	if p.budget < 2*p.needed {
		simulations *= 8
	}
	if p.budget <= 2 {
		simulations *= 2
	}
	p.allowance = min(simulations*(p.needed*p.period+p.way)*turnCost, most)
	return p
}

// spend counts work. An interruption uses up every allowance.
func (p *planner) spend(operations int) {
	const pollEvery = 5_000_000
	p.spent += operations
	if p.spent >= p.nextPoll && p.interrupted != nil {
		if p.interrupted() {
			p.spent += maxAllowance
		}
		p.nextPoll = p.spent + pollEvery
	}
}

func (p *planner) exhausted() bool { return p.spent >= p.allowance }

// lastBirth is the turn at whose end the last needed agent spawns, if so many are
// on their way.
func (p *planner) lastBirth(alive int) int {
	return ((p.now-1)/p.period + p.needed - alive) * p.period
}

// bound is the soonest finish if new agents take so many steps.
func (p *planner) bound(steps int) int {
	if alive := p.known.Alive(); alive < p.needed {
		return p.lastBirth(alive) + steps
	}
	distances := make([]int, p.known.Alive())
	for i := range distances {
		distances[i] = p.board.Distance(p.known.Agent(i).Cell)
	}
	slices.Sort(distances)
	return p.now - 1 + distances[p.needed-1] + steps - p.way
}

// choose returns the best plan that it can find, starting from an old one. A long
// stream gets a ramp unless another plan is sure to work, since nothing clears a
// jam once the fields are in use.
func (p *planner) choose(old plan) plan {
	settings, long := p.known.Settings(), p.needed > shortStream
	// A part that is planned well can leave fields in which the next cannot be.
	if p.known.Delivered() == 0 && p.needed < settings.Goal && p.tryRamp(settings.Limit+1) {
		return p.best
	}
	if long && p.canRamp() {
		// The rest of the time is left for the ramp.
		p.allowance = min(p.allowance, maxAllowance*3/5)
	}
	p.improve(old)
	// A plan that misses its own route's bound loses agents on the way.
	fragile := p.bestScore > p.bound(max(p.best.route.length(), p.way))+slack
	switch {
	case p.bestScore <= p.bound(p.way)+slack:
	case long && fragile && finishes(p.bestScore):
		p.tryRamp(settings.Limit + 1)
	case long && fragile:
		// Even a ramp that seems too slow is better than a plan that fails.
		p.tryRamp(settings.Limit + 2)
	case long || p.now == 1 && p.best.cutOn == 0:
		// In a short game, repairs in play do better with a chain that was cut short,
		// or with agents that are already under way.
		p.tryRamp(min(p.bestScore, settings.Limit+2))
	}
	return p.best
}

// improve searches for chains and signposts that beat an old plan. The
// methods take turns in proportion to their weights, until one meets the bound.
func (p *planner) improve(old plan) {
	p.best = old
	if old.cutOn == 0 {
		p.consider(old)
	}
	enough := p.bound(p.way)
	if enough > p.known.Settings().Limit {
		return
	}
	if len(old.route.posts) > 0 {
		// Agents are on that route, so maintaining it is enough.
		enough = p.bound(old.route.length())
		for try := 0; try < 2 && p.bestScore > enough; try++ {
			p.maintain(old.route)
		}
	}
	methods := [...]func(){p.tryChain, p.trySignposts, p.tryEdit}
	var spent [len(methods)]int
	for p.bestScore > enough && !p.exhausted() {
		weights, next := p.weights(), 0
		for i := range methods {
			if spent[i]*weights[next] < spent[next]*weights[i] {
				next = i
			}
		}
		before := p.spent
		methods[next]()
		p.spend(20 * stepCost)
		spent[next] += p.spent - before
	}
}

// weights gives the shares of chains, signposts and edits.
func (p *planner) weights() [3]int {
	w := [...]int{4, 6, 2}
	switch {
	case p.chainShare == 1 && p.routes > 20:
		w[0] = 40
	case p.chainShare > 0.6:
		w[0] = 8
	case p.chains > 1 && p.chainShare < 0.35:
		w[0] = 1
	}
	if p.budget <= 2 {
		w[2] = 20
	} else if p.spent < p.allowance/3 || p.budget > 50 {
		w[2] = 0
	}
	return w
}

// drawTolerated draws how many agents a plan may lose and still be the best.
func (p *planner) drawTolerated(steps int) int {
	spare := (p.cutoff() - 1 - p.bound(steps)) / p.period
	return p.random.IntN(2) * p.random.IntN(1+max(min(spare, 1+p.needed/20), 0))
}

// uncuedSteps is as far as agents can be trusted to go without a cue. One that
// starts to explore can jam the rest, and a long stream has more chances to.
func (p *planner) uncuedSteps() int { return 150 + 2000/max(p.needed, 10) }

// promising reports whether a schedule is worth a simulation.
func (p *planner) promising(result buildResult) bool {
	return result.share > 0.7 || result.share > 0.3 && !finishes(p.bestScore)
}

func (p *planner) timeline() *timeline {
	if p.line == nil {
		p.line = newTimeline(p)
	}
	return p.line
}
