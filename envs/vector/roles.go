package vector

import (
	"errors"
	"fmt"
	"slices"

	"hamelin/envs"
)

// Played is a role that the caller plays, with its spaces in its view.
type Played struct {
	Name string
	// Role is the index into Spec.Roles.
	Role        int
	Slots       int
	OpenRoster  bool
	Observation envs.Space
	DType       envs.DType
	Action      envs.ActionSpace
	// Capacity is the number of rows that a frame has room for. It grows as needed
	// in a sparse role, and is otherwise one for each slot of each env.
	Capacity int

	sparse bool
	// defaultRoster says that the slots were sized so as never to cut an episode.
	defaultRoster      bool
	rowBytes, maskSize int
	emptyMask          []bool // of a slot that does not act
	// Where each env's packed rows and sparse results start, and then their totals.
	firstRow, firstResult []int32
}

// initialSparseRows is a sparse role's Capacity for each env, until it needs more.
const initialSparseRows = 32

// playedRoles lists the caller's roles in the game's order.
func playedRoles(setup *envs.Setup, config Config) ([]Played, error) {
	for _, name := range config.Roles {
		role, err := setup.Spec.RoleIndex(name)
		if err != nil {
			return nil, err
		}
		if setup.Spec.Roles[role].Slots == 0 {
			return nil, fmt.Errorf("role %s has no agents with these parameters", name)
		}
	}
	var played []Played
	for role, r := range setup.Spec.Roles {
		if r.Slots == 0 || config.Roles != nil && !slices.Contains(config.Roles, r.Name) {
			continue
		}
		if len(played) > 0 && setup.Views[role].Hold != setup.Views[played[0].Role].Hold {
			return nil, fmt.Errorf("the views of roles %s and %s hold their actions for different times", played[0].Name, r.Name)
		}
		played = append(played, newPlayed(setup, role, config))
	}
	if len(played) == 0 {
		return nil, errors.New("roles is empty; the caller must play at least one role")
	}
	return played, nil
}

func newPlayed(setup *envs.Setup, role int, config Config) Played {
	r, view := setup.Spec.Roles[role], setup.Views[role]
	p := Played{
		Name: r.Name, Role: role, Slots: config.slots(r), OpenRoster: r.OpenRoster,
		Observation: view.Observation, DType: view.DType, Action: view.Action,
		sparse: config.Sparse && r.OpenRoster, defaultRoster: r.OpenRoster && r.Slots == r.MaxAgents,
		rowBytes: view.Observation.Size() * view.DType.Size(), maskSize: view.Action.MaskSize(),
	}
	p.Capacity = config.Envs * p.Slots
	if p.sparse {
		p.Capacity = config.Envs * min(p.Slots, initialSparseRows)
	}
	if p.Action.Masked {
		// One choice stays open, so that a masked softmax is always defined.
		for _, part := range p.Action.Parts {
			p.emptyMask = append(append(p.emptyMask, true), make([]bool, part.Choices-1)...)
		}
	}
	return p
}

func (c *Config) slots(r envs.Role) int {
	if r.OpenRoster {
		return r.Slots * max(c.RosterFactor, 1)
	}
	return r.Slots
}

// slotsInUse counts the slots up to the last one that is held.
func slotsInUse(agents []int32) int {
	if len(agents) == 0 {
		return 0
	}
	return int(slices.Max(agents)) + 1
}

// roster is the slots at which an episode is cut, and the reason that it then gives.
type roster struct {
	slots    int
	outgrown string
}

func (b *Batch) rosters(setup *envs.Setup) (rosters []roster) {
	for _, p := range b.played {
		if setup.Params.Has(envs.SlotsParam) {
			p.Slots = b.config.slots(setup.Spec.Roles[p.Role])
		}
		rosters = append(rosters, roster{p.Slots, fmt.Sprintf("role %s outgrew its %d slots", p.Name, p.Slots)})
	}
	return rosters
}

// outgrown says which role, if any, has an agent beyond its slots.
func (b *Batch) outgrown(g *game) string {
	for i := range b.played {
		if p := &b.played[i]; p.OpenRoster && slotsInUse(g.Env.Agents(p.Role)) > g.variant.rosters[i].slots {
			return g.variant.rosters[i].outgrown
		}
	}
	return ""
}
