package training

import (
	"math"
	"math/rand/v2"
	"testing"

	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/codec"
)

// toy is a short game that scores 1 for the right answer in its last tick, and otherwise 0.
type toy struct {
	observation   envs.Space
	parts         []envs.Part
	agents, ticks int
	// deal fills in the agents' first observations, end to end, and returns the answer.
	deal func(random *rand.Rand, obs []float32) (answer float64)
	// between, if set, writes the next observations from the actions. Otherwise they are zeros.
	between func(actions []float64, obs []float32)
	// judge, if set, takes the place of a look at the last agent's action in the last tick.
	judge func(g *toyGame) (right, ended bool)
}

type toyGame struct {
	*toy
	obs           []float32
	actions       []float64
	answer, score float64
	tick          int
	ended         bool
}

func (t toy) entry() catalog.Entry {
	t.agents, t.ticks = max(t.agents, 1), max(t.ticks, 1)
	view := &envs.View{Name: "toy", Version: 1, Open: func(envs.Rules, envs.Params, int) (envs.RoleView, error) {
		return envs.RoleView{Observation: t.observation, New: func(game any) envs.EnvView { return game.(*toyGame) }}, nil
	}}
	return catalog.Entry{Policies: map[string]envs.PolicyFactory{"greedy": envs.Strategy[*toyGame]{New: answering}.ForRole}, Game: &envs.Game{
		Name: "toy", Version: 1, Views: []*envs.View{view}, Scoring: envs.Scoring{Name: "right", HigherIsBetter: true},
		Open: func(envs.Params) (envs.Rules, error) { return &t, nil },
	}}
}

func answering(g *toyGame) envs.Policy {
	return envs.PolicyFunc(func(actions []float64) {
		clear(actions)
		actions[0] = g.answer
	})
}

func (t *toy) Spec() *envs.Spec {
	return &envs.Spec{Roles: []envs.Role{{Name: "player", Slots: t.agents, Action: envs.ActionSpace{Parts: t.parts}}}, State: envs.Space{{Name: "answer", High: 100}}}
}

func (t *toy) NewEnv() envs.Env {
	return &toyGame{toy: t, obs: make([]float32, t.agents*t.observation.Size()), actions: make([]float64, t.agents*len(t.parts))}
}

func (g *toyGame) Reset(seed uint64) {
	clear(g.obs)
	g.answer, g.score, g.tick, g.ended = g.deal(rand.New(rand.NewPCG(seed, 0)), g.obs), 0, 0, false
}

func (g *toyGame) Tick() bool {
	g.tick++
	right, ended := g.actions[len(g.actions)-len(g.parts)] == g.answer, g.tick == g.ticks
	if g.judge != nil {
		right, ended = g.judge(g)
	}
	if g.ended = ended; ended && right {
		g.score = 1
	}
	clear(g.obs)
	if g.between != nil {
		g.between(g.actions, g.obs)
	}
	return ended
}

func (g *toyGame) CollectRewards(_ int, into *envs.Rewards) {
	for slot := range into.Reward {
		into.Reward[slot] = float32(g.score)
	}
}

func (g *toyGame) Agents(int) []int32                      { return []int32{0, 1}[:g.agents] }
func (g *toyGame) Knowledge(int) any                       { return g }
func (g *toyGame) Act(_ int, actions []float64)            { copy(g.actions, actions) }
func (g *toyGame) Codec(*codec.Codec)                      {}
func (g *toyGame) State(state []float32)                   { state[0] = float32(g.answer) }
func (g *toyGame) Observe(obs envs.Observations, _ []bool) { copy(obs.Float32s(), g.obs) }

func (g *toyGame) ObserveAgent(agent int, obs envs.Observations, _ []bool) {
	copy(obs.Float32s(), row(g.obs, agent, g.observation.Size()))
}

func (g *toyGame) Outcome() envs.Outcome {
	return envs.Outcome{Terminated: g.ended, Score: g.score, Bound: 1, Clock: g.tick}
}

// learn trains on the toy, and returns the last status.
func (t toy) learn(tb *testing.T, steps int, change func(*Settings)) Status {
	entry := t.entry()
	s := must(Defaults(entry))
	s.Steps, s.Threads, s.Evaluations, s.Episodes, s.Hidden, s.Scorer = steps, 2, 1, 200, []int{32}, 16
	s.Envs, s.Rollout, s.Minibatch, s.Epochs, s.Rate, s.Stagger = 16, 512, 128, 3, 0.01, 0
	if change != nil {
		change(&s)
	}
	return must(Train(tb.Context(), NewFolder(tb.TempDir()), must(NewJob(entry, s, ""))))
}

// wantOnlyWith checks that the learner with some part solves a toy, and that the one without it is far from that.
func wantOnlyWith(t *testing.T, with, without Status) {
	t.Helper()
	t.Logf("%.2f with it, and %.2f without", with.Latest.Score, without.Latest.Score)
	if with.Latest.Score < 0.9 || without.Latest.Score > 0.6 {
		t.Error("want 0.9 or more with it, and 0.6 or less without")
	}
}

// flat is the same game, with an observation that declares no structure.
func (t toy) flat() toy {
	t.observation = envs.Space{{Name: "all", Shape: []int{t.observation.Size()}, Low: -1, High: 1}}
	t.parts = []envs.Part{{Name: "answer", Choices: t.parts[0].Choices}}
	return t
}

func vectorOf(size int) envs.Space {
	return envs.Space{{Name: "shown", Shape: []int{size}, Low: -1, High: 1}}
}

func showOneOfThree(random *rand.Rand, obs []float32) float64 {
	answer := random.IntN(3)
	obs[answer] = 1
	return float64(answer)
}

// In recall, the answer shows only in the first of five ticks.
var recall = toy{observation: vectorOf(3), parts: []envs.Part{{Name: "answer", Choices: 3}}, ticks: 5, deal: showOneOfThree}

func withGRU(s *Settings) { s.Core = nn.GRU }

func TestACoreRemembers(t *testing.T) {
	wantOnlyWith(t, recall.learn(t, 20_000, withGRU), recall.learn(t, 20_000, nil))
}

// One agent sees the answer, and the other must give it.
func TestTwoAgentsAgreeOnAMessage(t *testing.T) {
	silent := toy{observation: vectorOf(9), parts: []envs.Part{{Name: "answer", Choices: 3}, {Name: "symbol", Choices: 6}}, agents: 2, ticks: 2, deal: showOneOfThree}
	talking := silent
	talking.between = func(actions []float64, obs []float32) { obs[9+3+int(actions[1])] = 1 }
	wantOnlyWith(t, talking.learn(t, 30_000, nil), silent.learn(t, 30_000, nil))
}

// The answer is the one row, of up to 48, whose two values agree in sign.
func TestAPointerPicksARow(t *testing.T) {
	const rows = 48
	table := toy{
		observation: envs.Space{{Name: "rows", Kind: envs.Entities, Shape: []int{rows, 2}, Low: -1, High: 1}},
		parts:       []envs.Part{{Name: "answer", Choices: rows, Candidates: "rows", PerCandidate: 1}},
		deal: func(random *rand.Rand, obs []float32) float64 {
			present := rows - random.IntN(8)
			for i := range present {
				obs[2*i] = float32(2*random.IntN(2) - 1)
				obs[2*i+1] = -obs[2*i] / 2
			}
			answer := random.IntN(present)
			obs[2*answer+1] *= -1
			return float64(answer)
		},
	}
	wantOnlyWith(t, table.learn(t, 16_000, nil), table.flat().learn(t, 16_000, nil))
}

// The answer is the cell to the right of the mark, which looks like any other.
func TestAConvolutionPicksACell(t *testing.T) {
	const side = 9
	grid := toy{
		observation: envs.Space{{Name: "planes", Kind: envs.Grid, Shape: []int{2, side, side}, High: 1}},
		parts:       []envs.Part{{Name: "answer", Choices: side * side, Candidates: "planes", PerCandidate: 1}},
		deal: func(random *rand.Rand, obs []float32) float64 {
			for cell := range side * side {
				obs[side*side+cell] = random.Float32()/2 + 0.25
			}
			mark := side*random.IntN(side) + random.IntN(side-1)
			obs[mark] = 1
			return float64(mark + 1)
		},
	}
	wantOnlyWith(t, grid.learn(t, 5000, nil), grid.flat().learn(t, 5000, nil))
}

// Edges pair the nodes off, and the answer is the mate of the marked one.
func TestMessagesPassAlongEdges(t *testing.T) {
	const nodes = 12
	graph := toy{
		observation: envs.Space{
			{Name: "nodes", Kind: envs.Entities, Shape: []int{nodes, 2}, High: 1},
			{Name: "edges", Kind: envs.Edges, Shape: []int{nodes / 2, 3}, High: 1, Of: "nodes"},
		},
		parts: []envs.Part{{Name: "answer", Choices: nodes, Candidates: "nodes", PerCandidate: 1}},
		deal: func(random *rand.Rand, obs []float32) float64 {
			order := random.Perm(nodes)
			for i, node := range order {
				obs[2*node] = 1
				obs[2*nodes+3*(i/2)+i%2] = float32(node+1) / nodes
			}
			marked := random.IntN(nodes)
			obs[2*order[marked]+1] = 1
			return float64(order[marked^1])
		},
	}
	tables := graph
	tables.observation = envs.Space{graph.observation[0], {Name: "edges", Kind: envs.Entities, Shape: []int{nodes / 2, 3}, High: 1}}
	wantOnlyWith(t, graph.learn(t, 6000, nil), tables.learn(t, 6000, nil))
}

// In aim, the answer is a real number, to be hit within a tenth.
var aim = toy{
	observation: vectorOf(1), parts: []envs.Part{{Name: "answer", Low: -1, High: 1}},
	deal: func(random *rand.Rand, obs []float32) float64 {
		obs[0] = 2*random.Float32() - 1
		return float64(obs[0])
	},
	judge: func(g *toyGame) (bool, bool) { return math.Abs(g.actions[0]-g.answer) < 0.1, true },
}

func TestAGaussianHeadAims(t *testing.T) {
	coarse := aim
	coarse.parts = []envs.Part{{Name: "answer", Choices: 5}}
	coarse.judge = func(g *toyGame) (bool, bool) { return math.Abs(0.4*(g.actions[0]-2)-g.answer) < 0.1, true }
	without := coarse.learn(t, 40_000, nil)
	wantOnlyWith(t, aim.learn(t, 40_000, nil), without)
	wantOnlyWith(t, aim.learn(t, 40_000, func(s *Settings) { s.Imitate, s.ImitationRate = 1, 0.01 }), without)
}

// The first tick shows a delay, after which the agent must ring. Nothing shows meanwhile.
func TestChosenHoldsKeepTime(t *testing.T) {
	delays := []int{2, 3, 5}
	everyTick := toy{
		observation: vectorOf(3), parts: []envs.Part{{Name: "ring", Choices: 2}}, deal: showOneOfThree,
		judge: func(g *toyGame) (bool, bool) {
			rang := g.actions[0] == 1
			return rang && g.tick-1 == delays[int(g.answer)], rang || g.tick > 6
		},
	}
	holding := everyTick
	holding.parts = append(holding.parts[:1:1], envs.Part{Name: "hold", Choices: len(delays), Holds: delays})
	wantOnlyWith(t, holding.learn(t, 8000, nil), everyTick.learn(t, 8000, nil))
}

// The agent sees nothing, and is paid only if the answer is 0. So only the state foretells the return.
func TestTheCriticSeesTheState(t *testing.T) {
	hidden := toy{
		observation: vectorOf(1), parts: []envs.Part{{Name: "answer", Choices: 1}}, agents: 2, ticks: 3,
		deal: func(random *rand.Rand, _ []float32) float64 { return float64(random.IntN(2)) },
	}
	central := hidden.learn(t, 8000, func(s *Settings) { s.Critic = true }).Update.Value
	if own := hidden.learn(t, 8000, nil).Update.Value; central > own/20 {
		t.Errorf("the value loss is %v with the critic, and %v without", central, own)
	}
}

// A blind agent cannot see an answer that is shown, and can learn one that goes by the clock.
func TestABlindPolicyLearnsOnlyATimetable(t *testing.T) {
	blind := func(s *Settings) { s.Blind = true }
	shown := toy{observation: vectorOf(3), parts: recall.parts, deal: showOneOfThree}
	wantOnlyWith(t, shown.learn(t, 4000, nil), shown.learn(t, 4000, blind))

	timetable := shown
	timetable.agents, timetable.deal = 2, func(*rand.Rand, []float32) float64 { return 0 }
	timetable.judge = func(g *toyGame) (bool, bool) {
		right := int(g.actions[0]) == g.tick%3 && int(g.actions[1]) == 2*g.tick%3
		return right, !right || g.tick == 2
	}
	wantOnlyWith(t, timetable.learn(t, 20_000, blind), timetable.learn(t, 20_000, nil))
}
