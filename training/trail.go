package training

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"hamelin/agents/nn"
)

// What can follow a decision, besides the index of the same agent's next one.
const (
	// awaited: nothing yet. The decision moves on to the next rollout.
	awaited = -1 - iota
	// nothing: the agent left or the game is over, so no more reward can come.
	nothing
	// unknown: the episode was stopped here. Only the decision's value is of use.
	unknown
)

// decision is one agent's turn.
type decision struct {
	logProb, value, reward, advantage float32
	next                              int32
	seat                              *seat
}

func (d *decision) complete() bool { return d.next != awaited && d.next != unknown }

// seat follows whichever agent holds one slot of one env.
type seat struct {
	setup    int
	occupied bool
	last     int32 // the agent's last decision
	// discounted is the running discounted sum of its rewards, by which they are scaled.
	discounted float32
}

// trail holds one worker's decisions for one role, in the order they were made.
type trail struct {
	*student
	actor, judge *nn.Actor
	decisions    []decision
	// These have a row for each decision. An input is the observation, and then the state if there is a critic.
	inputs          []float32
	masks           []bool
	actions, advice []float64
	// evaluated counts the decisions whose value is known.
	evaluated int

	rewards, returns moments
	advantages       []moments // by setup
	examples         []nn.Example
	setups           []int // of the examples
	_                cacheLines
}

func newTrail(s *student) *trail {
	const apart = 6 // spare moments, for the same reason as cacheLines
	t := &trail{student: s, advantages: make([]moments, len(s.spreads), len(s.spreads)+apart), actor: nn.NewActor(s.policy.Network)}
	if t.judge = t.actor; s.critic != nil {
		t.judge = nn.NewActor(s.critic.Network)
	}
	return t
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }

func extend[T any](rows []T, width int) []T { return slices.Grow(rows, width)[:len(rows)+width] }

// begin forgets the last rollout, but for the decisions whose outcome is awaited.
func (t *trail) begin() {
	kept := 0
	for i, d := range t.decisions {
		if d.next == awaited {
			t.decisions[kept], d.seat.last = d, int32(kept)
			copy(row(t.inputs, kept, t.width), row(t.inputs, i, t.width))
			copy(row(t.masks, kept, t.maskSize), row(t.masks, i, t.maskSize))
			copy(row(t.actions, kept, t.parts), row(t.actions, i, t.parts))
			copy(row(t.advice, kept, t.parts), row(t.advice, i, t.parts))
			kept++
		}
	}
	t.decisions, t.inputs, t.masks = t.decisions[:kept], t.inputs[:kept*t.width], t.masks[:kept*t.maskSize]
	t.actions, t.advice = t.actions[:kept*t.parts], t.advice[:kept*t.parts]
	t.evaluated, t.rewards, t.returns = kept, moments{}, moments{}
}

// add records what an agent sees, as the sequel to its last decision.
func (t *trail) add(s *seat, observation, state []float32, mask []bool) {
	i := len(t.decisions)
	t.follow(s, int32(i))
	s.occupied, s.last = true, int32(i)
	t.decisions = append(t.decisions, decision{next: awaited, seat: s})
	t.inputs = append(append(t.inputs, observation...), state...)
	t.masks, t.actions, t.advice = extend(t.masks, t.maskSize), extend(t.actions, t.parts), extend(t.advice, t.parts)
	copy(row(t.masks, i, t.maskSize), mask)
}

func (t *trail) follow(s *seat, next int32) {
	if s.occupied {
		t.decisions[s.last].next = next
	}
}

// vacate ends an agent's run of decisions, with nothing or unknown.
func (t *trail) vacate(s *seat, next int32) {
	t.follow(s, next)
	s.occupied = false
}

// pay credits an agent's last decision.
func (t *trail) pay(s *seat, reward float32) {
	if s.occupied {
		t.decisions[s.last].reward += reward
	}
}

// evaluate runs the networks on the new decisions, and returns the index of the first.
func (t *trail) evaluate() (first int) {
	first, t.evaluated = t.evaluated, len(t.decisions)
	run := func(actor *nn.Actor) {
		actor.Reset()
		for i := first; i < t.evaluated; i++ {
			actor.Add(row(t.inputs, i, t.width), row(t.masks, i, t.maskSize))
		}
		actor.Run()
	}
	if first == t.evaluated {
		return first
	}
	if run(t.actor); t.judge != t.actor {
		run(t.judge)
	}
	for i := first; i < t.evaluated; i++ {
		t.decisions[i].value = t.judge.Value(i - first)
	}
	return first
}

// choose picks the actions of the new decisions, and returns them. Each is the
// teacher's with the given chance.
func (t *trail) choose(source *rand.PCG, advice []float64, obedience float64) []float64 {
	first := t.evaluate()
	copy(t.advice[first*t.parts:], advice)
	for i := first; i < t.evaluated; i++ {
		action := row(t.actions, i, t.parts)
		if len(advice) > 0 {
			t.voidToZero(row(t.advice, i, t.parts), row(t.masks, i, t.maskSize))
		}
		if obedience > 0 && float64(source.Uint64()>>11)/(1<<53) < obedience {
			copy(action, row(t.advice, i, t.parts))
		} else {
			t.actor.Sample(i-first, source, action)
		}
		t.decisions[i].logProb = t.actor.LogProb(i-first, action)
	}
	return t.actions[first*t.parts:]
}

// voidToZero replaces each masked choice by choice 0, which does nothing too and can be learned.
func (t *trail) voidToZero(action []float64, mask []bool) {
	for k := 0; len(mask) > 0; k++ {
		if !mask[int(action[k])] {
			action[k] = 0
		}
		mask = mask[t.policy.Choices(t.policy.Parts[k]):]
	}
}

// measure gathers the size of the rewards whose decisions are complete.
func (t *trail) measure() {
	for i := range t.decisions {
		d := &t.decisions[i]
		if d.complete() {
			d.seat.discounted = t.gamma*d.seat.discounted + d.reward
			t.rewards.add(d.reward)
			t.returns.add(d.seat.discounted)
		}
		if d.next == nothing || d.next == unknown {
			d.seat.discounted = 0
		}
	}
}

// estimate turns each complete decision into an example, by generalised advantage estimation.
func (t *trail) estimate(lambda, rewardScale float32) {
	t.examples, t.setups = t.examples[:0], t.setups[:0]
	clear(t.advantages)
	for i := len(t.decisions) - 1; i >= 0; i-- {
		d := &t.decisions[i]
		if !d.complete() {
			d.advantage = 0
			continue
		}
		d.advantage = rewardScale*d.reward - d.value
		if d.next != nothing {
			next := &t.decisions[d.next]
			d.advantage += t.gamma * (next.value + lambda*next.advantage)
		}
		t.advantages[d.seat.setup].add(d.advantage)
		t.setups = append(t.setups, d.seat.setup)
		t.examples = append(t.examples, nn.Example{
			Observation: row(t.inputs, i, t.width), Mask: row(t.masks, i, t.maskSize),
			Action: row(t.actions, i, t.parts), Advice: row(t.advice, i, t.parts),
			LogProb: d.logProb, Advantage: d.advantage, Return: d.value + d.advantage,
		})
	}
}

// moments holds the count, sum and sum of squares of some numbers.
type moments struct{ count, sum, squares float64 }

func (m *moments) add(x float32) { m.merge(moments{1, float64(x), float64(x) * float64(x)}) }

func (m *moments) merge(other moments) {
	*m = moments{m.count + other.count, m.sum + other.sum, m.squares + other.squares}
}

// fade scales the weight of the numbers so far.
func (m *moments) fade(keep float64) { *m = moments{keep * m.count, keep * m.sum, keep * m.squares} }

func (m moments) mean() float64       { return m.sum / cmp.Or(m.count, 1) }
func (m moments) meanSquare() float64 { return m.squares / cmp.Or(m.count, 1) }
func (m moments) deviation() float64  { return math.Sqrt(max(m.meanSquare()-m.mean()*m.mean(), 0)) }
