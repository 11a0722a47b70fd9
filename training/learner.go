package training

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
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
	critic   *model
	discount ppo.Discount
	shape    ppo.Shape
	parts    []envs.Part
	// noBonus holds the parts that get no entropy bonus.
	noBonus nn.PartSet
	// sequence is the most decisions that the gradient reaches back through.
	sequence     int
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
	optimiser nn.Optimiser
	// adam's state is saved even when SOAP trains. SOAP's own is not, since it is rebuilt within a hundred steps.
	adam   *nn.Adam
	graphs []*nn.Graph // by shard
}

// newModel copies a network or, given nil, draws one of the layout.
func newModel(old *nn.Network, layout nn.Layout, optimiser Optimiser, shards int, random *rand.Rand) (*model, error) {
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
	m.optimiser = m.adam
	if optimiser == SOAP {
		m.optimiser = nn.NewSOAP(network)
	}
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
	norm := m.optimiser.Step(sum, samples, rate, maxNorm)
	if !finite(norm) {
		return fmt.Errorf("the gradient is %v; %s", norm, divergenceAdvice)
	}
	return nil
}

// newLearner starts from the checkpoint's networks for the role or, given nil, from random ones.
func newLearner(job *Job, role, shards int, start *learned.Checkpoint, random *rand.Rand) (l *learner, err error) {
	r, view := job.envelope.Spec.Roles[role], job.envelope.Views[role]
	l = &learner{
		name: r.Name, parts: view.Action.Parts, sequence: 1, standardiser: make(ppo.Standardiser, len(job.grid.Setups)),
		discount: ppo.Discount{Gamma: float32(job.Gamma[min(role, len(job.Gamma)-1)]), Lambda: float32(job.Lambda), MeanHold: meanHold(view.Action)},
	}
	var old *nn.Network
	if start != nil {
		if old, err = job.oldPolicy(start, role); err != nil {
			return nil, err
		}
	}
	architecture := job.architecture()
	if r.Memoryless {
		architecture.Core = nn.NoCore
	}
	if l.policy, err = newModel(old, nn.LayoutFor(view.Observation, view.Action, architecture), job.Optimiser, shards, random); err != nil {
		return nil, err
	}
	if err := l.prefer(&job.Settings, old == nil); err != nil {
		return nil, err
	}
	l.shape = ppo.Shape{Observation: view.Observation.Size(), Memory: l.policy.StateSize(), Mask: view.Action.MaskSize(), Action: len(l.parts)}
	if l.shape.Memory > 0 {
		l.sequence = job.Sequence
	}
	if job.Critic {
		inputs := slices.Concat(view.Observation, job.envelope.Spec.State)
		l.critic, err = newModel(l.oldCritic(start, inputs), nn.LayoutFor(inputs, envs.ActionSpace{}, job.criticArchitecture()), job.Optimiser, shards, random)
	}
	return l, err
}

// meanHold is the mean of the holds from which an agent chooses, or zero if it does not.
func meanHold(action envs.ActionSpace) (ticks float64) {
	if part := action.HoldPart(); part >= 0 {
		holds := action.Parts[part].Holds
		for _, hold := range holds {
			ticks += float64(hold) / float64(len(holds))
		}
	}
	return ticks
}

// oldPolicy returns a checkpoint's network for a role, with its tables and grids sized for this run.
func (j *Job) oldPolicy(start *learned.Checkpoint, role int) (*nn.Network, error) {
	name, view := j.envelope.Spec.Roles[role].Name, j.envelope.Views[role]
	switch {
	case start.Game != j.Game:
		return nil, fmt.Errorf("%w: it plays %.80q, not %s", learned.ErrDoesNotFit, start.Game, j.Game)
	case start.Networks[name] == nil:
		return nil, fmt.Errorf("the checkpoint has no network for role %s; allowed for --role: %.200s", name, strings.Join(start.Roles(), ","))
	case start.View != view.Name:
		return nil, fmt.Errorf("the checkpoint was trained with view=%.80s, and cannot go on with view=%s", start.View, view.Name)
	case start.ViewVersion != view.Version:
		return nil, fmt.Errorf("%w: it was trained on version %d of view %s, and this is version %d", learned.ErrDoesNotFit, start.ViewVersion, view.Name, view.Version)
	}
	network, err := start.Networks[name].Refit(view.Observation, view.Action)
	if err != nil {
		trained := envs.Params{}
		maps.Copy(trained, start.ViewParams)
		if start.Hold > 1 {
			trained[envs.HoldParam] = start.Hold
		}
		return nil, fmt.Errorf("the checkpoint was trained with %s, and these parameters give role %s other spaces: %w",
			cmp.Or(trained.Describe(slices.Sorted(maps.Keys(trained))), "the view's defaults"), name, err)
	}
	return network, nil
}

// oldCritic returns nil unless the checkpoint has a critic that can read these inputs.
func (l *learner) oldCritic(start *learned.Checkpoint, inputs envs.Space) *nn.Network {
	if start == nil || start.Extras[l.criticName()] == nil {
		return nil
	}
	old := start.Extras[l.criticName()]
	if refitted, err := old.Refit(inputs, envs.ActionSpace{}); err == nil {
		return refitted
	}
	if old.Inputs == inputs.Size() { // Version 1 of a run has a critic that reads one flat vector.
		return old
	}
	return nil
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
