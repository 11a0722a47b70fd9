package training

import (
	"fmt"
	"slices"
)

const (
	// maxBytes bounds a rollout and the envs, each.
	maxBytes = 8 << 30
	// maxWeights keeps LatestFile, which has two moments beside each weight, small enough to be read again.
	maxWeights = 10_000_000
)

// checkStudents refuses networks that could not be resumed, or whose rollout would be too large.
func (t *trainer) checkStudents() error {
	weights := 0
	for _, s := range t.students {
		if bytes := t.Rollout * s.decisionBytes(); bytes > maxBytes {
			return fmt.Errorf("a rollout would take %d MB, and the limit is %d; lower --rollout", bytes>>20, maxBytes>>20)
		}
		for _, m := range s.models() {
			weights += len(m.Weights)
		}
	}
	if weights > maxWeights {
		return fmt.Errorf("the networks would have %d weights or more, and the limit is %d; lower --hidden", weights, maxWeights)
	}
	return nil
}

// checkEnvs refuses envs that would be too large, with their built-in policies
// and all that one step of their agents needs.
func (t *trainer) checkEnvs(roles, counts []int) error {
	bytes := 0
	for i, setup := range t.setups {
		each := setup.Spec.EnvBytes
		for role, r := range setup.Spec.Roles {
			team, student := t.others, slices.Index(roles, role)
			if student >= 0 {
				team, each = t.teacher, each+r.Slots*t.students[student].stepBytes()
			}
			if r.Slots == 0 || student >= 0 && t.Imitate == 0 && t.Anchor == 0 {
				continue
			}
			player, err := team.ForRole(setup, role)
			if err != nil {
				return err
			}
			each += player.Bytes
		}
		bytes += counts[i] * each
	}
	if bytes > maxBytes {
		return fmt.Errorf("the envs would take %d MB, and the limit is %d; lower --envs", bytes>>20, maxBytes>>20)
	}
	return nil
}

// decisionBytes is about what a trail keeps for each decision.
func (s *student) decisionBytes() int {
	const accounts = 160 // a decision and its example
	return 4*s.width + s.maskSize + 16*s.parts + accounts
}

// stepBytes adds the decision's copies in a frame and an actor, and the actor's layers.
func (s *student) stepBytes() int {
	floats := 2*s.width + 3*s.policy.Logits()
	for _, width := range s.policy.Hidden {
		floats += len(s.models()) * width
	}
	for _, table := range s.policy.Tables {
		floats += 3 * table.Rows * s.policy.Scorer
	}
	return s.decisionBytes() + 4*floats
}
