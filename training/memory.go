package training

import (
	"fmt"
	"slices"

	"hamelin/envs/vector"
)

const (
	// maxBytes bounds a rollout and the envs, each.
	maxBytes = 8 << 30
	// maxWeights keeps LatestFile, which has two moments beside each weight, small enough to be read again.
	maxWeights = 10_000_000
	// usualAgents is counted for an open roster, whose memory follows its living agents and not its slots.
	usualAgents = 64
)

func (t *trainer) checkWeights() error {
	weights := 0
	for _, l := range t.learners {
		for _, m := range l.models() {
			weights += len(m.Weights)
		}
	}
	if weights > maxWeights {
		return fmt.Errorf("%w: the networks would have %d weights or more, and the limit is %d; lower --hidden", ErrTooLarge, weights, maxWeights)
	}
	return nil
}

// checkMemory refuses a rollout, or envs with their built-in policies and one
// step of their agents, that would not fit in the available bytes.
func (t *trainer) checkMemory(roles []int, available int) error {
	rolloutBytes, largest := 0, 0
	for _, l := range t.learners {
		rolloutBytes = max(rolloutBytes, t.Rollout*l.transitionBytes())
	}
	for _, setup := range t.grid.Setups {
		each := setup.Spec.EnvBytes
		for role, r := range setup.Spec.Roles {
			builtIn, trained := t.others, slices.Index(roles, role)
			if trained >= 0 {
				agents := r.Slots
				if r.OpenRoster {
					agents = min(agents, usualAgents)
				}
				builtIn = t.teacher
				each += setup.Views[role].Bytes + agents*t.learners[trained].stepBytes()
			}
			if r.Slots == 0 || trained >= 0 && t.Imitate == 0 && t.Anchor == 0 {
				continue
			}
			policy, err := builtIn.ForRole(setup, role)
			if err != nil {
				return err
			}
			each += policy.Bytes
		}
		largest = max(largest, each)
	}
	envBytes := t.Envs*largest + vector.GridBytes(t.grid)
	room := available / 4 * 3
	if limit := min(maxBytes, room); envBytes > limit {
		return fmt.Errorf("%w: the envs would take %d MB, and the limit here is %d; lower --envs", ErrTooLarge, envBytes>>20, limit>>20)
	}
	// While a buffer grows, its old and new arrays are both alive.
	if limit := min(maxBytes, (room-envBytes)/2); rolloutBytes > limit {
		return fmt.Errorf("%w: a rollout would take %d MB, and the limit here is %d; lower --rollout", ErrTooLarge, rolloutBytes>>20, limit>>20)
	}
	return nil
}

// transitionBytes is about what a rollout keeps for each transition.
func (l *learner) transitionBytes() int {
	const overhead = 160 // a ppo.Transition and its ppo.Sample
	return 4*l.shape.Input + l.shape.Mask + 16*l.shape.Action + overhead
}

// stepBytes adds the transition's copies in a frame and an actor, and the actor's layers.
func (l *learner) stepBytes() int {
	floats := 2*l.shape.Input + 3*l.policy.Logits()
	for _, width := range l.policy.Hidden {
		floats += len(l.models()) * width
	}
	for _, table := range l.policy.Tables {
		floats += 3 * table.Rows * l.policy.Scorer
	}
	return l.transitionBytes() + 4*floats
}
