package envtest

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/scene"
	"hamelin/internal/aligned"
)

// Relay is a tiny game for testing what drives games. It uses every feature of
// the contract: two roles that act in turn, agents that come and go, candidate
// actions with a mask, and refusals.
//
// Each turn the starter may send a runner. Then every runner sees three doors,
// one of them open and perhaps one barred, and must pick the open one to move
// on. The game is won when enough runners have passed two doors.
var Relay = &envs.Game{
	Name: "relay", Help: "Runners pick open doors.", Version: 1,
	Scoring: envs.Scoring{Name: "turns", Progress: "runners home"},
	Params: []envs.Param{
		{Name: "goal", Kind: envs.Int, Default: 3, Min: 1, Max: 1000, Help: "runners to bring home"},
		{Name: "slots", Kind: envs.Int, Default: 8, Min: 1, Max: 1000, Help: "runners that a caller can play"},
		{Name: "limit", Kind: envs.Int, Default: 30, Min: 1, Max: 1e6, Help: "turns before truncation"},
	},
	Views: []*envs.View{
		{Name: "compact", Version: 1, Open: openRelayView[float32](envs.Float32s, true)},
		{Name: "full", Version: 1, Open: openRelayView[float64](envs.Float64s, false)},
	},
	Open: func(p envs.Params) (envs.Rules, error) {
		return &relayRules{goal: p.Int("goal"), slots: p.Int("slots"), limit: p.Int("limit")}, nil
	},
}

const (
	starter, runner = 0, 1
	doors, laps     = 3, 2
	doorFeatures    = 2
)

type relayRules struct{ goal, slots, limit int }

func (r *relayRules) NewEnv() envs.Env {
	return &relay{relayRules: r, runners: make([]relayRunner, 0, 64), agents: make([]int32, 0, 64), home: make([]relayRunner, 0, 64)}
}

var shareHome = envs.Space{{Name: "share_home", High: 1}}

func (r *relayRules) Spec() *envs.Spec {
	return &envs.Spec{
		Roles: []envs.Role{
			{Name: "starter", Slots: 1, Action: envs.ActionSpace{Parts: []envs.Part{{Name: "send", Choices: 2}}}},
			{Name: "runner", Slots: r.slots, OpenRoster: true, MaxAgents: r.limit + 1, Action: envs.ActionSpace{Parts: []envs.Part{{Name: "door", Choices: 1 + doors}}}},
		},
		State: shareHome, Refusals: []string{"", "the door is barred"}, EnvBytes: 4096,
	}
}

type relayRunner struct {
	Slot, Sent              int32
	Lap, Open, Barred, Pick uint8
	Refusal                 uint8
	Owed                    float32
}

type relay struct {
	*relayRules
	source            rand.PCG
	turn, arrived     int
	runnersDue, sends bool
	starterOwed       float32
	// home holds the runners that arrived since runners last acted, until they are paid.
	runners, home []relayRunner
	agents        []int32
}

func (e *relay) Reset(seed uint64) {
	*e = relay{relayRules: e.relayRules, runners: e.runners[:0], home: e.home[:0], agents: e.agents[:0]}
	e.source.Seed(seed, seed)
	e.send()
}

func (e *relay) send() {
	r := relayRunner{Sent: int32(e.turn)}
	for slices.Contains(e.Agents(runner), r.Slot) {
		r.Slot++
	}
	e.shuffleDoors(&r)
	e.runners = append(e.runners, r)
}

func (e *relay) shuffleDoors(r *relayRunner) {
	r.Open = uint8(e.source.Uint64() % doors)
	r.Barred = (r.Open + 1 + uint8(e.source.Uint64()%2)) % doors
}

var onlySlot = []int32{0}

func (e *relay) Agents(role int) []int32 {
	if role == starter {
		return onlySlot
	}
	e.agents = e.agents[:0]
	for _, r := range e.runners {
		e.agents = append(e.agents, r.Slot)
	}
	return e.agents
}

// AgentNumber is the turn in which a runner was sent.
func (e *relay) AgentNumber(role int, slot int32) int32 {
	if role == starter {
		return 0
	}
	return e.runners[slices.Index(e.Agents(runner), slot)].Sent
}

func (e *relay) Due(role int) bool { return e.runnersDue == (role == runner) }

func (e *relay) Act(role int, actions []float64) {
	if role == starter {
		e.sends = actions[0] == 1
		return
	}
	e.home = e.home[:0] // A caller has collected these by now, and a built-in policy never will.
	for i, pick := range actions {
		e.runners[i].Pick = uint8(pick)
	}
}

func (e *relay) Tick() bool {
	if e.runnersDue {
		e.run()
	} else if e.sends {
		e.send()
	}
	e.runnersDue = !e.runnersDue
	return e.ended()
}

func (e *relay) run() {
	e.turn++
	e.starterOwed -= 0.1
	still := e.runners[:0]
	for _, r := range e.runners {
		r.Refusal = 0
		if r.Pick == r.Barred+1 {
			r.Refusal = 1
		}
		if r.Pick == r.Open+1 {
			r.Lap++
			r.Owed++
		}
		e.shuffleDoors(&r)
		if r.Lap < laps {
			still = append(still, r)
		} else {
			e.home = append(e.home, r)
			e.arrived++
			e.starterOwed++
		}
	}
	e.runners = still
}

func (e *relay) ended() bool { return e.arrived >= e.goal || e.turn >= e.limit }

func observeRelay[T float32 | float64](e *relay, role int, obs []T) {
	if role == starter {
		obs[0] = T(min(e.arrived, e.goal)) / T(e.goal)
		return
	}
	clear(obs)
	for i, r := range e.runners {
		row := obs[i*(1+doors*doorFeatures):]
		row[0], row[1+r.Open*doorFeatures], row[2+r.Barred*doorFeatures] = T(r.Lap)/laps, 1, 1
	}
}

// Knowledge hides nothing, since every role sees the whole of this game.
func (e *relay) Knowledge(role int) any { return relayKnowledge{e, role} }

type relayKnowledge struct {
	env  *relay
	role int
}

type relayView[T float32 | float64] relayKnowledge

func openRelayView[T float32 | float64](dtype envs.DType, masked bool) func(envs.Rules, envs.Params, int) (envs.RoleView, error) {
	return func(_ envs.Rules, _ envs.Params, role int) (envs.RoleView, error) {
		view := envs.RoleView{Observation: shareHome, DType: dtype, New: func(k any) envs.EnvView { return relayView[T](k.(relayKnowledge)) }}
		if role == runner {
			view.Observation = envs.Space{{Name: "lap", High: 1}, {Name: "doors", Kind: envs.Entities, Shape: []int{doors, doorFeatures}, High: 1}}
		}
		if role == runner && masked {
			view.Action = envs.ActionSpace{Masked: true, Parts: []envs.Part{{Name: "door", Choices: 1 + doors, Candidates: "doors", PerCandidate: 1}}}
		}
		return view, nil
	}
}

func (v relayView[T]) Observe(obs envs.Observations, mask []bool) {
	observeRelay(v.env, v.role, aligned.As[T](obs))
	for i := range mask {
		mask[i] = i%(1+doors) != 1+int(v.env.runners[i/(1+doors)].Barred)
	}
}

func (e *relay) State(state []float32) { observeRelay(e, starter, state) }

func (e *relay) CollectRewards(role int, into *envs.Rewards) {
	settle := e.Due(role) || into.Last
	if role == starter {
		if settle {
			into.Reward[0], e.starterOwed = e.starterOwed, 0
		}
		return
	}
	for _, r := range e.home {
		into.Add(r.Slot, r.Owed)
		into.MarkDone(r.Slot)
	}
	e.home = e.home[:0]
	for i := range e.runners {
		if r := &e.runners[i]; settle && int(r.Slot) < len(into.Refusal) {
			into.Add(r.Slot, r.Owed)
			into.Refusal[r.Slot], r.Owed, r.Refusal = r.Refusal, 0, 0
		}
	}
}

func (e *relay) Outcome() envs.Outcome {
	o := envs.Outcome{Score: float64(e.limit), Progress: float64(e.arrived), Bound: float64(min(e.goal, e.limit)), Clock: e.turn}
	o.Terminated = e.arrived >= e.goal
	if o.Terminated {
		o.Score = float64(e.turn)
	}
	o.Truncated = !o.Terminated && e.ended()
	return o
}

func (e *relay) Draw(s *scene.Scene, _ envs.Viewpoint) {
	s.Width, s.Height, s.Background = laps, 1, scene.RGB(255, 255, 255)
	s.Legend = []scene.Key{{Label: "runner", Fill: scene.RGB(0, 90, 200)}}
	for _, r := range e.runners {
		at := scene.Point{X: float32(r.Lap) + 0.5, Y: (float32(r.Slot) + 0.5) / float32(e.slots)}
		s.Add(scene.Shape{Points: []scene.Point{at}, Radius: 0.05, Fill: s.Legend[0].Fill})
	}
}

func (e *relay) Codec(c *codec.Codec) {
	c.Values(&e.source, &e.turn, &e.arrived, &e.runnersDue, &e.sends, &e.starterOwed)
	codec.Slice(c, &e.runners)
	codec.Slice(c, &e.home)
	for _, r := range slices.Concat(e.runners, e.home) {
		c.Require(r.Slot >= 0 && r.Open < doors && r.Barred < doors, "a runner is out of range")
	}
}

// RelayPolicies holds Relay's "greedy", which plays perfectly.
var RelayPolicies = map[string]envs.PolicyFactory{"greedy": func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	policy, err := envs.Strategy[relayKnowledge]{New: newPerfect}.ForRole(setup, role)
	policy.Name = "greedy"
	return policy, err
}}

func newPerfect(k relayKnowledge) envs.Policy {
	return envs.PolicyFunc(func(actions []float64) {
		for i := range actions {
			actions[i] = 1
			if k.role == runner {
				actions[i] += float64(k.env.runners[i].Open)
			}
		}
	})
}
