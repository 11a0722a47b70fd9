package training

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/internal/linalg"
	"hamelin/training/ppo"
)

// learner is what is learned for one role.
type learner struct {
	name   string
	policy *model
	// critic, if there is one, sees the whole game, and gives the values in the policy's place.
	critic       *model
	gamma        float32
	shape        ppo.Shape
	standardiser ppo.Standardiser // with a group for each setup
	learnerState
}

// learnerState is what a resumed run needs besides the networks and their moments.
type learnerState struct {
	// Updates counts the optimiser's steps.
	Updates int `json:"updates"`
	ppo.RewardScaler
}

// model is a network in training.
type model struct {
	*nn.Network
	adam   *nn.Adam
	graphs []*nn.Graph // by shard
}

// newModel copies a network or, given nil, draws one of the layout.
func newModel(old *nn.Network, layout nn.Layout, shards int, random *rand.Rand) (*model, error) {
	if old != nil {
		layout = old.Layout
	}
	if err := layout.Check(); err != nil {
		return nil, err
	}
	network := nn.New(layout)
	// Drawn in either case, so that a run resumed before its first step is the unbroken one.
	network.Randomize(random)
	if old != nil {
		copy(network.Weights, old.Weights)
	}
	m := &model{Network: network, adam: nn.NewAdam(network)}
	for range shards {
		m.graphs = append(m.graphs, nn.NewGraph(network))
	}
	return m, nil
}

// descend sums the shards' gradients, always in the same order, and takes a step.
func (m *model) descend(samples int, rate, maxNorm float64) error {
	sum := m.graphs[0].Gradient
	for _, g := range m.graphs[1:] {
		linalg.Add(sum, sum, g.Gradient)
	}
	norm := m.adam.Step(sum, samples, rate, maxNorm)
	if !finite(norm) {
		return fmt.Errorf("the gradient is %v; %s", norm, divergenceAdvice)
	}
	return nil
}

// newLearner starts from the checkpoint's networks for the role or, given nil, from random ones.
func newLearner(job *Job, role, shards int, start *learned.Checkpoint, random *rand.Rand) (l *learner, err error) {
	setup := job.grid.Setups[0]
	view := setup.Views[role]
	l = &learner{
		name: setup.Spec.Roles[role].Name, gamma: float32(job.Gamma[min(role, len(job.Gamma)-1)]),
		shape:        ppo.Shape{Input: view.Observation.Size(), Mask: view.Action.MaskSize(), Action: len(view.Action.Parts)},
		standardiser: make(ppo.Standardiser, len(job.grid.Setups)),
	}
	var oldPolicy, oldCritic *nn.Network
	if start != nil {
		if start.Game == job.Game && start.Networks[l.name] == nil {
			return nil, fmt.Errorf("the checkpoint has no network for role %s; allowed for --role: %.200s", l.name, strings.Join(start.Roles(), ","))
		}
		var oldView *envs.RoleView
		if oldPolicy, oldView, err = start.Network(setup, role); err != nil {
			return nil, err
		}
		if start.View != view.Name {
			return nil, fmt.Errorf("the checkpoint was trained with view=%s, and cannot go on with view=%s", start.View, view.Name)
		}
		if !reflect.DeepEqual(oldView.Observation, view.Observation) || oldPolicy.Fits(view) != nil {
			trained := start.ViewParams.Describe(slices.Sorted(maps.Keys(start.ViewParams)))
			return nil, fmt.Errorf("the checkpoint was trained with %s, and these parameters give role %s other spaces", trained, l.name)
		}
		oldCritic = start.Extras[l.criticName()]
	}
	if l.policy, err = newModel(oldPolicy, nn.LayoutFor(view.Observation, view.Action, nn.Architecture{Hidden: job.Hidden, RowWidth: job.Scorer}), shards, random); err != nil {
		return nil, err
	}
	for _, other := range job.grid.Setups[1:] {
		if err := l.policy.Fits(other.Views[role]); err != nil {
			return nil, fmt.Errorf("one network cannot play all these parameters: %w", err)
		}
	}
	if job.Critic {
		l.shape.Input += job.envelope.Spec.State.Size()
		if oldCritic != nil && oldCritic.Inputs != l.shape.Input {
			oldCritic = nil
		}
		l.critic, err = newModel(oldCritic, nn.Layout{Inputs: l.shape.Input, Hidden: l.policy.Hidden}, shards, random)
	}
	return l, err
}

func (l *learner) criticName() string { return l.name + "/critic" }

// models lists the learner's networks by their names in a checkpoint.
func (l *learner) models() map[string]*model {
	models := map[string]*model{l.name: l.policy}
	if l.critic != nil {
		models[l.criticName()] = l.critic
	}
	return models
}

// save adds what only training needs to a checkpoint's extras, and returns the rest of the state.
func (l *learner) save(extras map[string]*nn.Network) learnerState {
	for name, m := range l.models() {
		extras[name+"/mean"] = &nn.Network{Layout: m.Layout, Weights: m.adam.Mean}
		extras[name+"/square"] = &nn.Network{Layout: m.Layout, Weights: m.adam.Square}
		if m == l.critic {
			extras[name] = m.Network
		}
	}
	l.Updates = l.policy.adam.Steps
	return l.learnerState
}

// restore is the reverse of save.
func (l *learner) restore(extras map[string]*nn.Network, state learnerState) error {
	l.learnerState = state
	for name, m := range l.models() {
		mean, square := extras[name+"/mean"], extras[name+"/square"]
		if mean == nil || square == nil || len(mean.Weights) != len(m.Weights) || len(square.Weights) != len(m.Weights) ||
			slices.Min(square.Weights) < 0 {
			return fmt.Errorf("it has no optimiser's state for %s that fits these parameters", name)
		}
		copy(m.adam.Mean, mean.Weights)
		copy(m.adam.Square, square.Weights)
		m.adam.Steps = state.Updates
	}
	return nil
}
