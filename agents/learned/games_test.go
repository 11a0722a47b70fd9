package learned_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configure(game string, params envs.Params) *envs.Setup {
	return must(must(builtin.Catalog.Find(game)).Game.Configure(params))
}

// untrained has networks for a setup's views, with weights so large that every input shows in the actions.
func untrained(setup *envs.Setup, core nn.Core) *learned.Checkpoint {
	random, view := rand.New(rand.NewPCG(1, 2)), setup.Views[0]
	c := &learned.Checkpoint{
		Game: setup.Game.Name, View: view.Name, ViewVersion: view.Version, ViewParams: setup.ViewParams(0), Hold: view.Hold,
		Networks: map[string]*nn.Network{},
	}
	for role, view := range setup.Views {
		n := nn.New(nn.LayoutFor(view.Observation, view.Action, nn.Architecture{Hidden: []int{8}, Core: core}))
		n.Randomize(random)
		matrices := n.Matrices(n.Weights)
		for _, last := range [][]float32{matrices["head.weight"].Data, matrices["tables.0.score.weight"].Data} {
			for i := range last {
				last[i] *= 200
			}
		}
		c.Networks[setup.Spec.Roles[role].Name] = n
	}
	return must(learned.Decode(c.Encode()))
}

func policies(c *learned.Checkpoint, setup *envs.Setup) []*envs.RolePolicy {
	return must(envs.JointPolicy{ForRole: c.PolicyFactory(learned.Sample)}.ForRoles(setup))
}

var withMemory = map[string]*envs.Setup{
	"open roster":  must(envtest.Relay.Configure(envs.Params{"goal": 30, "limit": 60})),
	"chosen holds": configure("pipers", envs.Params{"view": "entities", "rats": 5, "limit": 120}),
	"real actions": configure("pipers", envs.Params{"view": "entities", "rats": 5, "limit": 120, "actions": "continuous"}),
}

// witness compares each decision's value with what the network makes of that agent's whole life so far.
type witness struct {
	envs.Policy
	t       *testing.T
	roster  envs.RosterView
	network *nn.Network
	// lives is by slot and number.
	lives map[[2]int32][]nn.Input
}

func (w *witness) Start(seed uint64) {
	w.Policy.Start(seed)
	clear(w.lives)
}

func (w *witness) Decide(actions []float64) {
	slots, actor := slices.Clone(w.roster.Deciding()), nn.NewActor(w.network)
	for i, e := range w.Policy.(envs.Explainer).Explain(actions) {
		agent := [2]int32{slots[i], w.roster.AgentNumber(slots[i])}
		w.lives[agent] = append(w.lives[agent], nn.Input{Observation: e.Observation})
		actor.Reset()
		for _, input := range w.lives[agent] {
			actor.Add(input)
		}
		actor.Run()
		if want := actor.Value(len(w.lives[agent]) - 1); *e.Value != want {
			w.t.Fatalf("decision %d of agent %v has the value %v, want %v", len(w.lives[agent]), agent, *e.Value, want)
		}
	}
}

func TestEachAgentRemembersItsOwnDecisionsAndNoOthers(t *testing.T) {
	for _, name := range []string{"open roster", "chosen holds"} {
		t.Run(name, func(t *testing.T) {
			setup := withMemory[name]
			c, role := untrained(setup, nn.GRU), len(setup.Spec.Roles)-1
			ready := policies(c, setup)
			w := &witness{t: t, network: c.Networks[setup.Spec.Roles[role].Name], lives: map[[2]int32][]nn.Input{}}
			inner := ready[role].New
			ready[role].New = func(input any) envs.Policy {
				w.Policy, w.roster = inner(input), input.(envs.RosterView)
				return w
			}
			match := vector.NewMatch(setup, ready)
			match.Play(1)
			match.Play(2)
			inFirstSlot, lengths := 0, map[int]bool{}
			for agent, life := range w.lives {
				lengths[len(life)] = true
				if agent[0] == 0 {
					inFirstSlot++
				}
			}
			if len(lengths) < 2 || name == "open roster" && inFirstSlot < 2 {
				t.Errorf("the game is too plain a test: %d agents held slot 0, and lives had the lengths %v", inFirstSlot, lengths)
			}
		})
	}
}

func saved(state interface{ Codec(*codec.Codec) }) []byte {
	c := codec.NewEncoder(nil)
	state.Codec(c)
	return must(c.Close())
}

func TestAPolicyWithMemoryGoesOnExactlyFromASnapshot(t *testing.T) {
	for name, setup := range withMemory {
		t.Run(name, func(t *testing.T) {
			ready := policies(untrained(setup, nn.GRU), setup)
			first, second := vector.NewMatch(setup, ready), vector.NewMatch(setup, ready)
			first.Reset(1)
			for range 25 {
				first.Tick()
			}
			second.Play(2)
			c := codec.NewDecoder(saved(first))
			second.Codec(c)
			must(c.Close())
			for !first.Tick() {
				second.Tick()
				if !slices.Equal(saved(first), saved(second)) {
					t.Fatalf("they differ after %d ticks", first.Ticks())
				}
			}
		})
	}
}

func TestAPolicyWithMemoryMeetsTheContract(t *testing.T) {
	c := untrained(withMemory["open roster"], nn.GRU)
	envtest.Check(t, envtest.Relay, nil, map[string]envs.PolicyFactory{"learned": c.PolicyFactory(learned.Sample)})
}

func TestRepeatedAdviceMovesNoMemory(t *testing.T) {
	setup := withMemory["chosen holds"]
	policy := envs.JointPolicy{Name: "learned", ForRole: untrained(setup, nn.GRU).PolicyFactory(learned.Likeliest)}
	play := func(asks int) []byte {
		batch := must(vector.NewBatch(setup, vector.Config{Envs: 1}))
		defer batch.Close()
		frame, actions := batch.NewFrame(nil), [][]float64{make([]float64, 3*batch.ActionRows(0))}
		err := batch.Reset(vector.Restart{Seed: new(uint64(7))}, frame)
		for range 10 {
			for range asks {
				err = errors.Join(err, batch.Advise(policy, actions))
			}
			err = errors.Join(err, batch.Step(actions, frame))
		}
		if err != nil {
			t.Fatal(err)
		}
		return must(batch.Snapshot())
	}
	if !slices.Equal(play(1), play(3)) {
		t.Error("asking again changed the batch")
	}
}

func TestItChoosesItsHoldsOnlyIfItLearnedTo(t *testing.T) {
	choosing, fixed := withMemory["chosen holds"], configure("pipers", envs.Params{"view": "entities", "hold": 4})
	if policy := policies(untrained(choosing, nn.NoCore), fixed)[0]; policy.View.Action.HoldPart() < 0 || policy.Hold != 1 {
		t.Errorf("in a game with a hold it has the hold %d and the action %+v", policy.Hold, policy.View.Action)
	}
	if policy := policies(untrained(fixed, nn.NoCore), choosing)[0]; policy.View.Action.HoldPart() >= 0 || policy.Hold != 4 {
		t.Errorf("in a game without a hold it has the hold %d and the action %+v", policy.Hold, policy.View.Action)
	}
}

func TestAHoldIsRefusedBesideANetworkThatChoosesItsOwn(t *testing.T) {
	setup := withMemory["chosen holds"]
	c := untrained(setup, nn.NoCore)
	c.Hold = 7
	if _, _, err := c.Network(setup, 0); !errors.Is(err, learned.ErrDoesNotFit) || !strings.Contains(err.Error(), "its hold is 7") {
		t.Errorf("got %v", err)
	}
}

func TestAViewsParameterThatIsNullHasItsDefault(t *testing.T) {
	setup := configure("chemotaxis", envs.Params{"paths": false})
	c := untrained(setup, nn.NoCore)
	c.ViewParams["paths"] = nil
	_, played, err := c.Network(setup, 0)
	if err != nil || played != must(setup.ViewWith(c.View, 0, envs.Params{"paths": true})) {
		t.Errorf("it does not play with paths: %v", err)
	}
}

func TestAGridsNetworkPlaysAnySide(t *testing.T) {
	c := untrained(configure("chemotaxis", envs.Params{"view": "grid", "size": 12, "side": 14}), nn.NoCore)
	play := func(size, side int) []byte {
		setup := configure("chemotaxis", envs.Params{"view": "grid", "size": size, "side": side, "limit": 30})
		match := vector.NewMatch(setup, policies(c, setup))
		match.Play(1)
		return saved(match)
	}
	if !slices.Equal(play(12, 12), play(12, 100)) {
		t.Error("padding changed the game")
	}
	play(100, 100)
}

func TestItSeesPathsOnlyIfItLearnedWithThem(t *testing.T) {
	for _, view := range []string{"compact", "grid"} {
		for _, paths := range []bool{false, true} {
			trained := configure("chemotaxis", envs.Params{"view": view, "paths": paths, "size": 8, "limit": 40})
			other := must(trained.With(envs.Params{"paths": !paths}))
			c := untrained(trained, nn.NoCore)
			_, played, err := c.Network(other, 0)
			if err != nil {
				t.Fatalf("view=%s paths=%v: %v", view, paths, err)
			}
			if played != must(other.ViewWith(view, 0, envs.Params{"paths": paths})) || played == other.Views[0] {
				t.Errorf("view=%s: trained with paths=%v, it plays by the game's setting", view, paths)
			}
		}
	}
}

func TestACoreIsRefusedWhereTheRulesAllowNoMemory(t *testing.T) {
	setup := configure("chemotaxis", nil)
	factory := untrained(setup, nn.GRU).PolicyFactory(learned.Sample)
	must(factory(setup, must(setup.Spec.RoleIndex("controller"))))
	_, err := factory(setup, must(setup.Spec.RoleIndex("agent")))
	if !errors.Is(err, learned.ErrDoesNotFit) || !strings.Contains(err.Error(), "allow that role no memory") {
		t.Errorf("got %v", err)
	}
}
