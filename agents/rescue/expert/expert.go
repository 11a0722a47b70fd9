// Package expert is rescue's strongest hand-coded team. Each agent keeps a memory of its
// own, and learns of the others only by sight and by their sentences.
//
//   - Ambulances schedule the victims by deadline (schedule.go, ambulance.go).
//   - Brigades put out the fires that threaten most for their water (heat.go, fires.go, brigade.go).
//   - Police serve those who are stuck, and open the ways that others will need (errands.go, police.go).
//   - Whoever has no work searches the city, a sector at a time (search.go).
//   - News crosses between kinds through the centres, or by voice (news.go, liaison.go).
//
// Choices are made with whole numbers, and heat is estimated without fused arithmetic, so that all
// processors agree. The weights come from a search on generated cities and drawn scenarios.
package expert

import (
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// version is that of the saved memories.
const version = 3

// ForRole readies the expert for a role. It is an envs.PolicyFactory.
func ForRole(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	tables, slots := newTables(setup.Rules, role), setup.Spec.Roles[role].Slots
	return envs.Strategy[*rescue.Team]{
		New:     func(team *rescue.Team) envs.Policy { return newPolicy(team, tables, slots) },
		Version: version,
		Bytes:   func(envs.Rules, int) int { return tables.policyBytes(role, slots) },
	}.ForRole(setup, role)
}

// policy plays one role in one game.
type policy struct {
	team     *rescue.Team
	memories []memory
	planner  planner
}

// planner is one agent while it decides.
type planner struct {
	*rescue.Agent
	*memory
	tables *tables
	// now is the cycle to be played.
	now   int
	order act.Order
	// costs holds the lengths of the shortest ways from a platoon to each node.
	costs []uint16
	// inSight holds the kinds of the other platoons in sight.
	inSight kinds
	// policeAtHand says that a police force is on the same road.
	policeAtHand bool
	// refugeInReach says that it can count on a way to a refuge.
	refugeInReach bool

	// The rest is working space, which keeps nothing from one agent to the next.
	router router
	jobs   []job
	blazes []blaze
	// alight holds the known fires, and warming the degrees that each building gains from them.
	alight  city.Set
	warming []float32
}

func newPolicy(team *rescue.Team, t *tables, slots int) *policy {
	p := &policy{team: team, memories: make([]memory, slots), planner: planner{tables: t}}
	for slot := range p.memories {
		p.memories[slot] = newMemory(t, team.Role)
	}
	p.planner.router, p.planner.alight = newRouter(team.City), city.NewSet(len(team.City.Buildings))
	p.planner.jobs, p.planner.blazes = make([]job, 0, team.Humans()), make([]blaze, 0, len(team.City.Buildings))
	p.planner.warming = make([]float32, len(team.City.Buildings))
	return p
}

func (p *policy) Start(uint64) {
	for slot := range p.memories {
		p.memories[slot].forget()
	}
}

func (p *policy) Decide(actions []float64) {
	for row := range p.team.Len() {
		agent := p.team.Agent(row)
		p.planner.decide(agent, &p.memories[agent.Self.Slot])
		p.team.WriteOrder(actions, row, &p.planner.order)
	}
}

func (p *policy) Codec(c *codec.Codec) {
	for slot := range p.memories {
		p.memories[slot].codec(c, p.planner.tables)
	}
}

func (p *planner) decide(agent *rescue.Agent, m *memory) {
	p.Agent, p.memory, p.now = agent, m, int(agent.Cycle)
	p.order, p.inSight, p.policeAtHand = act.Order{}, 0, false
	p.update()
	if p.CanAct() {
		p.order.Action = p.action()
		p.chooseRoute()
	}
	if p.CanSpeak() {
		p.speak()
	}
	p.Decided, p.WasAt, p.Advised = p.Cycle, p.At, p.order.Speech
}

// update brings the memory up to date.
func (p *planner) update() {
	if p.Decided == 0 {
		p.begin()
	}
	if p.Decided != p.Cycle-1 {
		p.recallVictims()
	}
	p.tidyOutbox()
	p.listen()
	p.reportFires()
	if p.Self.Centre {
		return
	}
	p.costs = p.City.CostsFrom(p.NearestNode())
	p.refugeInReach = p.findsRefuge()
	p.findAlight()
	p.reviewMove()
	if p.Self.Kind == city.AmbulanceTeam {
		p.followDigging()
	}
	if p.Self.Kind == city.FireBrigade {
		p.followHeat()
	}
	p.reportIgnitions()
	p.lookAround()
}

// begin works out what follows from where the platoons started.
func (p *planner) begin() {
	p.appointLiaisons()
	if p.Self.Centre {
		return
	}
	for slot, start := range p.startsOf(p.Self.Kind) {
		p.mates[slot] = mate{At: p.City.Locate(start), Job: city.None}
	}
	p.Home = p.chooseHome()
	if p.Self.Kind == city.PoliceForce {
		p.planOpening()
	}
}

func (p *planner) action() act.Action {
	switch {
	case p.Carrying() || p.needsCare():
		return p.toRefuge()
	case p.onLiaisonDuty() && p.Self.Kind != city.PoliceForce:
		return p.toHub()
	case p.Self.Kind == city.FireBrigade:
		return p.brigadeAction()
	case p.Self.Kind == city.PoliceForce:
		return p.policeAction()
	default:
		return p.ambulanceAction()
	}
}
