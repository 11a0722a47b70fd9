package chemotaxis

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// Agent is what the controller can see of an agent.
type Agent struct {
	// Born is the turn at whose end it spawned: 0 for the first.
	Born int32
	Cell Cell
	// Heading is its last step that succeeded, and Stay until there is one.
	Heading Move
	// Moved says that it made that step on the last turn.
	Moved bool
}

// agent's fields are exported for the codec.
type agent struct {
	Agent
	// Its last reward was UnpaidTurns ago, when it was PaidDistance from the target.
	UnpaidTurns  int32
	PaidDistance int16
	AgentAction
}

type env struct {
	*rules
	board *Board
	field *Field
	seed  uint64

	// played counts the finished turns. The next is under way if agentsDue.
	played     int
	agentsDue  bool
	budgetLeft int
	delivered  int
	// draws counts the random numbers of the finished turns.
	draws uint32
	// nextDrop is the controller's action, and dropped the last one that it paid for.
	nextDrop, dropped Drop
	droppedOn         int

	// agents and their slots are in spawn order.
	agents   []agent
	slots    []int32
	occupied []bool
	ledger   ledger

	// revision counts ticks, resets and loads, and mapRevision the last two.
	revision, mapRevision uint64
	source                rand.PCG
	random                *rand.Rand
}

func (e *env) Reset(seed uint64) {
	e.seed = seed
	e.layOut()
	e.played, e.agentsDue, e.budgetLeft, e.delivered, e.draws = 0, false, e.Budget, 0, 0
	e.nextDrop, e.dropped, e.droppedOn = Drop{}, Drop{}, 0
	e.agents, e.slots = e.agents[:0], e.slots[:0]
	e.ledger = ledger{slots: e.ledger.slots[:0]}
	e.spawn()
	e.ledger.paidWay = e.workLeft()
}

// layOut clears the board, and generates the seed's map unless it has a file.
func (e *env) layOut() {
	if e.fixed == nil {
		if e.random == nil {
			e.random = rand.New(&e.source)
		}
		e.source.Seed(e.seed, 0x6368656d6f)
		e.board.generate(e.generator, e.mapSet, e.random)
	}
	for colour := range e.field {
		e.field[colour].Clear()
	}
	clear(e.occupied)
	e.revision++
	e.mapRevision++
}

func (e *env) Prefetch() {
	b := e.board
	simd.Prefetch(e.agents)
	simd.PrefetchSmall(e.occupied)
	simd.PrefetchSmall(b.open)
	simd.PrefetchSmall(b.exits)
	simd.PrefetchSmall(b.nearer)
	simd.PrefetchSmall(b.distance)
	b.medium.Prefetch(e.field[:])
}

var controllerSlots = []int32{0}

func (e *env) Agents(role int) []int32 {
	if role == ControllerRole {
		return controllerSlots
	}
	return e.slots
}

func (e *env) Due(role int) bool { return e.agentsDue == (role == AgentRole) }

func (e *env) Tick() bool {
	e.revision++
	e.agentsDue = !e.agentsDue
	if e.agentsDue {
		e.place(e.nextDrop)
		return false
	}
	e.moveAgents()
	for colour := range e.field {
		e.field[colour].Step()
	}
	e.played++
	if e.delivered >= e.Goal {
		return true
	}
	if e.played%e.Period == 0 && !e.occupied[e.board.start] {
		e.spawn()
	}
	return e.played >= e.Limit
}

// place makes a drop whole or not at all. One on a wall is paid for and lost.
func (e *env) place(d Drop) {
	if cost := d.Cost(); cost > 0 && cost <= e.budgetLeft {
		e.budgetLeft -= cost
		e.dropped, e.droppedOn = d, e.played+1
		for colour, doses := range d.Doses {
			if doses > 0 && e.board.open[d.Cell] {
				e.field[colour].Set(int(d.Cell), 1)
			}
		}
	}
}

// moveAgents goes from the oldest to the youngest, so an agent can follow an
// older one but is stopped by a younger one.
func (e *env) moveAgents() {
	b, before, agents, occupied := e.board, e.delivered, e.agents, aligned.Raw(e.occupied)
	e.draws += uint32(len(agents))
	exits := b.exits[:len(occupied)]
	// Whether an agent moves defeats branch prediction, so it is a factor of 0 or 1. No
	// address depends on it, or each agent would wait for the one before.
	for i := range agents {
		a := &agents[i]
		from, move, step := a.Cell, a.Move, b.steps[a.Move]
		taken := occupied[from+step]
		moved := uint8(exits[from]>>(move&7)) & 1 &^ taken
		occupied[from+step], occupied[from] = taken|moved, 1^moved
		a.Cell, a.Moved, a.Heading = from+step*Cell(moved), moved != 0, a.Heading+(move-a.Heading)*Move(moved)
		a.UnpaidTurns++
		if from+step == b.target {
			occupied[b.target] = 0
			e.delivered++
		}
	}
	for i := 0; before < e.delivered; {
		if e.agents[i].Cell != b.target {
			i++
			continue
		}
		e.ledger.vacate(e.slots[i], e.settle(&e.agents[i]))
		e.agents, e.slots = slices.Delete(e.agents, i, i+1), slices.Delete(e.slots, i, i+1)
		before++
	}
}

func (e *env) spawn() {
	start := e.board.start
	e.occupied[start] = true
	e.agents = append(e.agents, agent{Agent: Agent{Born: int32(e.played), Cell: start}, PaidDistance: e.board.distance[start]})
	e.slots = append(e.slots, e.ledger.takeSlot())
}

// randomFor returns this turn's number of the agent in a row. It hashes a
// counter one to one, so an episode's numbers are distinct, and only those that are
// read are computed.
func (e *env) randomFor(row int) int32 {
	key := (e.seed + 1) * 0x9e3779b97f4a7c15
	x := e.draws + uint32(row) + uint32(key>>32)
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15 ^ uint32(key)) * 0x846ca68b
	x = (x ^ x>>16) * 0x7feb352d
	return int32(x ^ x>>15)
}

// Bound is the turn on which the last agent arrives if all walk a shortest path.
func (s Settings) Bound(b *Board) int { return (s.Goal-1)*s.Period + b.Distance(b.start) }

func (e *env) Outcome() envs.Outcome {
	o := envs.Outcome{
		Terminated: e.delivered >= e.Goal,
		Score:      float64(e.Limit),
		Progress:   float64(e.delivered),
		Bound:      float64(min(e.Bound(e.board), e.Limit)),
		Clock:      e.played,
	}
	if o.Terminated {
		o.Score = float64(e.played)
	} else {
		o.Truncated = e.played >= e.Limit
	}
	return o
}
