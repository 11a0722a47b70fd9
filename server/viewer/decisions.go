package viewer

import (
	"context"
	"slices"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

// decision is one agent's action and what lay behind it, as the page receives it.
type decision struct {
	// Clock is when it was taken, which is earlier than the frame's while an action is held.
	Clock         int         `json:"clock"`
	View          string      `json:"view"`
	Fields        envs.Space  `json:"fields"`
	Observation   []float32   `json:"observation"`
	Parts         []envs.Part `json:"parts"`
	Action        []float64   `json:"action"`
	Probabilities [][]float32 `json:"probabilities"`
	Value         *float32    `json:"value"`
}

// decisions finds what an episode's policies decided, by playing it again with the
// policies themselves. A playback would not do: it has no policy's memory, and it
// never stands between two roles' turns.
type decisions struct {
	job  evaluation.Job
	seed uint64

	match *vector.Match // nil until an agent is picked
	// wanted is the time last asked for, and latest holds each explaining role's
	// decisions by then, by slot.
	wanted int
	latest map[int]map[int]*decision
}

// at returns the agent's latest decision at a time, or nil if its policy explains none.
func (d *decisions) at(ctx context.Context, clock int, agent envs.Viewpoint) (*decision, error) {
	if d.match == nil {
		d.newMatch()
	}
	if _, explains := d.latest[agent.Role]; !explains {
		return nil, nil
	}
	if clock < d.wanted || d.match.Ticks() == 0 {
		for _, bySlot := range d.latest {
			clear(bySlot)
		}
		d.match.Reset(d.seed)
	}
	d.wanted = clock
	for !d.match.Ended() && d.match.Env.Outcome().Clock <= clock {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		d.match.Tick()
	}
	return d.latest[agent.Role][agent.Slot], nil
}

func (d *decisions) newMatch() {
	d.latest = map[int]map[int]*decision{}
	policies := slices.Clone(d.job.Policies)
	for role, original := range d.job.Policies {
		if original == nil {
			continue
		}
		watched := *original
		watched.New = func(input any) envs.Policy {
			policy := original.New(input)
			explainer, ok := policy.(envs.Explainer)
			if !ok {
				return policy
			}
			d.latest[role] = map[int]*decision{}
			dueView, _ := input.(envs.DueView)
			return explained{policy, explainer, d, role, dueView}
		}
		policies[role] = &watched
	}
	d.match = vector.NewMatch(d.job.Setup, policies)
}

// explained is a policy that notes its decisions once the wanted time is near.
type explained struct {
	envs.Policy
	envs.Explainer
	*decisions
	role    int
	dueView envs.DueView // nil unless the agents choose their holds
}

func (p explained) Decide(actions []float64) {
	policy, latest, clock := p.job.Policies[p.role], p.latest[p.role], p.match.Env.Outcome().Clock
	if clock+longestHold(policy) < p.wanted {
		p.Policy.Decide(actions)
		return
	}
	slots, view := p.match.Env.Agents(p.role), policy.View
	if p.dueView != nil {
		slots = slices.Clone(p.dueView.Due())
	}
	parts := view.Action.Parts
	for row, e := range p.Explain(actions) {
		latest[int(slots[row])] = &decision{
			Clock: clock, View: view.Name, Fields: view.Observation, Observation: e.Observation,
			Parts: parts, Action: slices.Clone(actions[row*len(parts):][:len(parts)]), Probabilities: e.Probabilities, Value: e.Value,
		}
	}
}

// longestHold allows for a game's own hold, which rounds a chosen one up.
func longestHold(policy *envs.RolePolicy) int {
	action, pace := policy.View.Action, max(policy.Hold, 1)
	if part := action.HoldPart(); part >= 0 {
		return slices.Max(action.Parts[part].Holds) + pace - 1
	}
	return pace
}
