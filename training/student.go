package training

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/internal/linalg"
)

// student is what is learned for one role.
type student struct {
	name   string
	policy *model
	// critic, if there is one, sees the whole game, and gives the values in the policy's stead.
	critic *model
	gamma  float32
	// A decision's rows hold width inputs, maskSize flags and parts choices.
	width, maskSize, parts int
	// spreads holds the recent advantages in each setup.
	spreads []moments
	studentState
}

// studentState is what a resumed run needs besides the networks and their moments.
type studentState struct {
	// Updates counts the optimiser's steps.
	Updates int `json:"updates"`
	// ReturnSquare is the running mean square of discounted returns, over Rollouts rollouts.
	ReturnSquare float64 `json:"return_square"`
	Rollouts     int     `json:"rollouts"`
}

// model is a network in training.
type model struct {
	*nn.Network
	adam     *nn.Adam
	learners []*nn.Learner // by shard
}

func newModel(network *nn.Network, shards int) *model {
	m := &model{Network: network, adam: nn.NewAdam(network)}
	for range shards {
		m.learners = append(m.learners, nn.NewLearner(network))
	}
	return m
}

// descend sums the shards' gradients, always in the same order, and takes a step.
func (m *model) descend(examples int, rate, maxNorm float64) error {
	sum := m.learners[0].Gradient
	for _, l := range m.learners[1:] {
		linalg.Add(sum, sum, l.Gradient)
	}
	if norm := m.adam.Step(sum, examples, rate, maxNorm); math.IsNaN(norm) || math.IsInf(norm, 0) {
		return fmt.Errorf("training diverged: the gradient is %v; try a lower --rate", norm)
	}
	return nil
}

// newStudent starts from the checkpoint's networks for the role, or from random ones if it is the zero Checkpoint.
func newStudent(job *Job, role, shards int, start *learned.Checkpoint, random *rand.Rand) (*student, error) {
	setup := job.setups[0]
	r := &setup.Spec.Roles[role]
	s := &student{name: r.Name, gamma: float32(job.Gamma[min(role, len(job.Gamma)-1)]), maskSize: setup.Views[role].Action.MaskSize()}
	s.spreads = make([]moments, len(job.setups))
	obtain := func(layout nn.Layout, old *nn.Network) (*model, error) {
		if old != nil {
			layout = old.Layout
		}
		if err := layout.Check(); err != nil {
			return nil, err
		}
		network := nn.New(layout)
		if network.Randomize(random); old != nil {
			copy(network.Weights, old.Weights)
		}
		return newModel(network, shards), nil
	}
	var old *nn.Network
	var err error
	if start.Game == setup.Game.Name && start.Networks[s.name] == nil {
		return nil, fmt.Errorf("the checkpoint has no network for role %s; allowed for --role: %.200s", s.name, strings.Join(start.Roles(), ","))
	}
	if start.Game != "" {
		if old, err = start.Network(setup, role); err != nil {
			return nil, err
		}
	}
	if s.policy, err = obtain(nn.LayoutFor(setup.Views[role], job.Hidden, job.Scorer), old); err != nil {
		return nil, err
	}
	s.width, s.parts = s.policy.Inputs, len(s.policy.Parts)
	if job.Critic {
		s.width += setup.Spec.State.Size()
		if old = start.Extras[s.name+"/critic"]; old != nil && old.Inputs != s.width {
			old = nil
		}
		if s.critic, err = obtain(nn.Layout{Inputs: s.width, Hidden: s.policy.Hidden}, old); err != nil {
			return nil, err
		}
	}
	for _, other := range job.setups[1:] {
		if err := s.policy.Fits(other.Views[role]); err != nil {
			return nil, fmt.Errorf("one network cannot play all these parameters: %w", err)
		}
	}
	return s, nil
}

// models lists the student's networks by their names in a checkpoint.
func (s *student) models() map[string]*model {
	models := map[string]*model{s.name: s.policy}
	if s.critic != nil {
		models[s.name+"/critic"] = s.critic
	}
	return models
}

// remember adds what only training needs to a checkpoint.
func (s *student) remember(extras map[string]*nn.Network) {
	for name, m := range s.models() {
		extras[name+"/mean"] = &nn.Network{Layout: m.Layout, Weights: m.adam.Mean}
		extras[name+"/square"] = &nn.Network{Layout: m.Layout, Weights: m.adam.Square}
		if m == s.critic {
			extras[name] = m.Network
		}
	}
	s.Updates = s.policy.adam.Steps
}

// recall is the reverse of remember.
func (s *student) recall(extras map[string]*nn.Network, state studentState) error {
	s.studentState = state
	for name, m := range s.models() {
		mean, square := extras[name+"/mean"], extras[name+"/square"]
		if mean == nil || square == nil || len(mean.Weights) != len(m.Weights) || len(square.Weights) != len(m.Weights) ||
			slices.Min(square.Weights) < 0 {
			return fmt.Errorf("it has no optimiser's state for %s", name)
		}
		copy(m.adam.Mean, mean.Weights)
		copy(m.adam.Square, square.Weights)
		m.adam.Steps = state.Updates
	}
	return nil
}

// rewardScale takes in a rollout's returns, and gives the factor that brings
// them near 1. Thus one set of defaults serves whatever a game's rewards measure.
func (s *student) rewardScale(returns moments) float32 {
	if returns.count > 0 {
		s.Rollouts++
		s.ReturnSquare += (returns.meanSquare() - s.ReturnSquare) / min(float64(s.Rollouts), 200)
	}
	return float32(1 / math.Sqrt(s.ReturnSquare+1e-12))
}
