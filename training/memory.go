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
	// Each role's buffer keeps the size of its largest rollout, and the garbage collector needs room too.
	if limit := min(maxBytes, (room-envBytes)/2); rolloutBytes > limit {
		return fmt.Errorf("%w: a rollout would take %d MB, and the limit here is %d; lower --rollout", ErrTooLarge, rolloutBytes>>20, limit>>20)
	}
	return nil
}

// transitionBytes is the most that a rollout keeps for each transition, as when no team-mate shares its state.
func (l *learner) transitionBytes() int {
	const overhead = 240 // a ppo.Transition, and its places in the lists of samples
	floats := l.shape.Observation + l.shape.Memory
	if l.critic != nil {
		floats += l.critic.Inputs - l.shape.Observation
	}
	return 4*floats + l.shape.Mask + 16*l.shape.Action + overhead
}

// stepBytes is what each agent of a step takes in the rollout, in a frame and in the actors.
func (l *learner) stepBytes() int {
	bytes := 2 * l.transitionBytes()
	for _, m := range l.models() {
		bytes += m.SampleBytes()
	}
	return bytes
}
