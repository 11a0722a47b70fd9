package vector

import (
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// maxPanels bounds the teams whose advisers are remembered. The one that was
// first asked longest ago makes room for a new one.
const maxPanels = 8

// panel is one team's advisers: one for each env and played role.
type panel struct {
	team     string
	players  []*envs.RolePolicy // by played role; nil until recruited
	advisers [][]adviser
	// restoredBytes is what a snapshot brought for all the advisers.
	restoredBytes int
}

// adviser is a policy that watches a role which the caller plays.
type adviser struct {
	policy  envs.Policy
	started bool
	// answer, in the caller's view, stands for the tick at which it was given
	// and for the rest of the policy's hold.
	answer []float64
	tick   int
	// restored is the policy's state from a snapshot, kept until it is next
	// asked: only then is its team at hand.
	restored []byte
}

func (b *Batch) newPanel(team string) *panel {
	p := &panel{team: team, advisers: make([][]adviser, len(b.games))}
	for env := range p.advisers {
		p.advisers[env] = make([]adviser, len(b.played))
	}
	return p
}

func (p *panel) forget(env int) {
	for i := range p.advisers[env] {
		a := &p.advisers[env][i]
		a.started, a.restored = false, nil
	}
}

// Advise writes what a team would do now in the caller's place, as arguments
// for Step. Each slice of actions must have room for ActionRows rows. Slots
// that do not act get zeros.
func (b *Batch) Advise(team envs.JointPolicy, actions [][]float64) error {
	if err := b.Ready(); err != nil {
		return err
	}
	p, err := b.panelOf(team)
	if err != nil {
		return err
	}
	for _, a := range actions {
		clear(a)
	}
	b.advising, b.actions = p, actions
	b.pool.Repeat(&b.adviseJob)
	return nil
}

func (b *Batch) panelOf(team envs.JointPolicy) (*panel, error) {
	at := slices.IndexFunc(b.panels, func(p *panel) bool { return p.team == team.Name })
	if at >= 0 && b.panels[at].players != nil {
		return b.panels[at], nil
	}
	players := make([]*envs.RolePolicy, len(b.played))
	for i, played := range b.played {
		player, err := team.ForRole(b.setup, played.Role)
		if err != nil {
			return nil, err
		}
		players[i] = &player
	}
	panels := slices.Clone(b.panels)
	if at < 0 {
		panels = append(panels[max(len(panels)+1-maxPanels, 0):], b.newPanel(team.Name))
		at = len(panels) - 1
	}
	p := panels[at]
	p.players = players
	if err := b.reserve(b.needs(b.setup, b.others, panels)); err != nil {
		p.players = nil
		return nil, fmt.Errorf("no room for advice from %.200s: %w", team.Name, err)
	}
	b.panels = panels
	b.releaseSpare()
	return p, nil
}

func (b *Batch) adviseOne(worker, env int) {
	g := &b.games[env]
	for i := range b.played {
		p, a, player := &b.played[i], &b.advising.advisers[env][i], b.advising.players[i]
		slots, parts := b.acting(g, p), len(p.Action.Parts)
		if len(slots) == 0 {
			continue
		}
		a.prepare(g, player, p.Role)
		if hold := max(player.Hold, 1); len(a.answer) != len(slots)*parts || a.tick/hold != g.ticks/hold {
			a.answer, a.tick = resized(a.answer, len(slots)*parts), g.ticks
			b.consult(g, a, player.View, p.Role, len(slots), &b.scratch[worker])
		}
		for k, slot := range slots {
			copy(row(b.actions[i], b.rowOf(p, env, k, slot), parts), row(a.answer, k, parts))
		}
	}
}

// prepare makes the policy, and resumes or starts it.
func (a *adviser) prepare(g *game, player *envs.RolePolicy, role int) {
	if a.policy == nil {
		a.policy = player.New(g.Env)
	}
	if a.restored != nil {
		loader := codec.NewDecoder(a.restored)
		a.policy.Codec(loader)
		_, err := loader.Close()
		a.started, a.restored = err == nil, nil
	}
	if !a.started {
		a.policy.Start(policySeed(g.seed, role))
		a.started, a.answer = true, a.answer[:0]
	}
}

// consult asks the policy and translates its answer into the caller's view.
func (b *Batch) consult(g *game, a *adviser, view envs.View, role, agents int, s *scratch) {
	if view == b.view {
		a.policy.Decide(a.answer)
		return
	}
	s.advice = resized(s.advice, agents*len(b.setup.Spec.Roles[role].Action[view].Parts))
	a.policy.Decide(s.advice)
	if view == envs.Full {
		g.Env.Nearest(role, s.advice, a.answer)
	} else {
		g.Env.Expand(role, s.advice, a.answer)
	}
}

func (a *adviser) archive(ar *codec.Codec) {
	ar.Values(&a.started)
	if !a.started {
		return
	}
	state := a.restored
	if !ar.Decoding() && state == nil {
		saver := codec.NewEncoder(nil)
		a.policy.Codec(saver)
		var err error
		state, err = saver.Close()
		ar.Fail(err)
	}
	ar.Values(&a.tick)
	codec.Slice(ar, &a.answer)
	codec.Slice(ar, &state)
	if ar.Decoding() {
		a.restored = append([]byte{}, state...)
	}
}
