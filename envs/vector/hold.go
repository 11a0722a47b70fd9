package vector

import (
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// holds keeps the actions of a role whose agents each choose how long theirs stands:
// see envs.Part.Holds. An agent is due once its hold has run out.
type holds struct {
	match *Match
	role  int
	view  BoundView
	// part is the one that chooses the hold, and ticks has the length of each choice.
	part  int
	ticks []int
	// rowBytes and maskSize measure one agent's observation.
	rowBytes, maskSize int

	// By slot: the tick at which it is next due, its native action, and the reward
	// that has accrued since it acted.
	until    []int64
	standing []float64
	accrued  []float32

	// dueSlots and dueRows are what Due found. The rows are indexes into Env.Agents.
	dueSlots, dueRows []int32
	// actions is room for an action of the view for every agent.
	actions []float64
}

// newHolds returns nil unless there is a view, and its agents choose their holds.
func (m *Match) newHolds(view *envs.RoleView, role int) *holds {
	if view == nil || view.Action.HoldPart() < 0 {
		return nil
	}
	part, bound, slots := view.Action.HoldPart(), m.View(view, role), m.Setup.Spec.Roles[role].Slots
	return &holds{
		match: m, role: role, view: bound, part: part, ticks: view.Action.Parts[part].Holds,
		rowBytes: view.Observation.Size() * view.DType.Size(), maskSize: view.Action.MaskSize(),
		until: make([]int64, slots), standing: make([]float64, slots*bound.nativeParts), accrued: make([]float32, slots),
		dueSlots: make([]int32, 0, slots), dueRows: make([]int32, 0, slots), actions: make([]float64, slots*bound.parts),
	}
}

// holdsOf returns the holds of whoever plays the role, or nil.
func (m *Match) holdsOf(role int) *holds {
	if m.holds == nil {
		return nil
	}
	return m.holds[role]
}

func (h *holds) reset() {
	clear(h.until)
	clear(h.standing)
	clear(h.accrued)
}

func (h *holds) holding(slot int32) bool { return h.until[slot] > int64(h.match.ticks) }

// allHolding is false for a role without agents.
func (h *holds) allHolding() bool {
	agents := h.match.Env.Agents(h.role)
	for _, slot := range agents {
		if !h.holding(slot) {
			return false
		}
	}
	return len(agents) > 0
}

// Due lists the slots that act in the coming tick.
func (h *holds) Due() []int32 {
	h.dueSlots, h.dueRows = h.dueSlots[:0], h.dueRows[:0]
	if !h.match.hasTurn(h.role) {
		return nil
	}
	for i, slot := range h.match.Env.Agents(h.role) {
		if !h.holding(slot) {
			h.dueSlots, h.dueRows = append(h.dueSlots, slot), append(h.dueRows, int32(i))
		}
	}
	return h.dueSlots
}

// Observe writes a row for each agent that is due.
func (h *holds) Observe(obs envs.Observations, mask []bool) {
	for k := range h.Due() {
		h.observeDue(k, k, obs, mask)
	}
}

// observeDue writes the k-th agent that Due found into a row.
func (h *holds) observeDue(k, into int, obs envs.Observations, mask []bool) {
	h.view.single.ObserveAgent(int(h.dueRows[k]), row(obs, into, h.rowBytes), row(mask, into, h.maskSize))
}

// spread copies the actions of the agents that Due found into rows for all agents.
func (h *holds) spread(due, all []float64) {
	for k, agent := range h.dueRows {
		copy(row(all, int(agent), h.view.parts), row(due, k, h.view.parts))
	}
}

// begin starts a hold for each agent that Due found, and returns the native actions
// that now stand for all agents. They are valid until the buffer or begin is next used.
func (h *holds) begin(actions []float64, buffer *[]float64) []float64 {
	agents, parts, nativeParts := h.match.Env.Agents(h.role), h.view.parts, h.view.nativeParts
	h.spread(actions, h.actions)
	native := h.view.Decode(h.actions[:len(agents)*parts], buffer)
	for i, slot := range agents {
		decoded, standing := row(native, i, nativeParts), row(h.standing, int(slot), nativeParts)
		if h.holding(slot) {
			copy(decoded, standing)
			continue
		}
		copy(standing, decoded)
		h.until[slot] = int64(h.match.ticks + h.ticks[int(h.actions[i*parts+h.part])])
	}
	return native
}

// accrue keeps back the rewards of the agents that are holding, and pays the others theirs.
func (h *holds) accrue(r *envs.Rewards) {
	for slot := range h.accrued {
		total := h.accrued[slot] + r.Reward[slot]
		if r.Done[slot] {
			h.until[slot] = 0
		}
		if h.holding(int32(slot)) && !r.Last {
			h.accrued[slot], r.Reward[slot] = total, 0
		} else {
			h.accrued[slot], r.Reward[slot] = 0, total
		}
	}
}

// codec needs the match's ticks to be loaded first.
func (h *holds) codec(c *codec.Codec) {
	c.Section("holds", 1, func(c *codec.Codec) { c.Values(h.until, h.standing, h.accrued) })
	if !c.Decoding() {
		return
	}
	native, longest := h.match.Setup.Spec.Roles[h.role].Action, slices.Max(h.ticks)
	for slot, until := range h.until {
		c.Require(until <= int64(h.match.ticks+longest), "a hold is too long")
		c.Require(math.Abs(float64(h.accrued[slot])) <= math.MaxFloat32, "an accrued reward is not finite")
		if h.holding(int32(slot)) {
			c.Fail(native.Check(row(h.standing, slot, h.view.nativeParts)))
		}
	}
}
