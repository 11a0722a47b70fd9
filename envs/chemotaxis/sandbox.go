package chemotaxis

// Sandbox lets a controller try out a future under the real rules. It starts
// from what the controller knows: the caller guesses the agents' bytes, and the random
// numbers are the sandbox's own.
type Sandbox struct {
	from  ControllerKnowledge
	env   env
	sense Sense
}

// NewSandbox returns a sandbox for the episode. Call Restart next.
func NewSandbox(from ControllerKnowledge) *Sandbox {
	b := from.Board()
	return &Sandbox{from: from, env: env{rules: from.env.rules, board: b, field: b.NewField(), occupied: make([]bool, b.Cells())}}
}

// Restart copies the present turn, with one byte for each living agent.
func (s *Sandbox) Restart(memories []byte, seed uint64) {
	e, from := &s.env, s.from
	e.seed, e.draws, e.agentsDue = seed, 0, false
	e.played, e.budgetLeft, e.delivered = from.Turn()-1, from.BudgetLeft(), from.Delivered()
	e.dropped, e.droppedOn = from.LastDrop(), from.LastDropTurn()
	e.agents, e.slots, e.ledger.slots = e.agents[:0], e.slots[:0], e.ledger.slots[:0]
	e.revision++
	from.CopyField(e.field)
	clear(e.occupied)
	for i, memory := range memories {
		e.agents = append(e.agents, agent{Agent: from.Agent(i), AgentAction: AgentAction{Memory: memory}})
		e.slots, e.ledger.slots = append(e.slots, int32(i)), append(e.ledger.slots, slotState{Taken: true})
		e.occupied[from.Agent(i).Cell] = true
	}
}

// Play plays a whole turn in which every agent runs the program, and
// reports whether the game has ended.
func (s *Sandbox) Play(drop Drop, program func(*Sense) AgentAction) bool {
	e := &s.env
	e.nextDrop = drop
	e.Tick()
	for row := range e.agents {
		e.sense(row, &s.sense)
		e.agents[row].AgentAction = program(&s.sense)
	}
	return e.Tick()
}

// Knowledge shows the sandbox's game.
func (s *Sandbox) Knowledge() ControllerKnowledge { return ControllerKnowledge{&s.env} }
