package envtest

import (
	"reflect"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/vector"
)

const policySeed = 7

// checkAdvice starts an adviser in mid-episode, asks it now and then, and
// follows it only half of the time. A batch that is never advised must agree.
func checkAdvice(t *testing.T, setup *envs.Setup, policy envs.JointPolicy) {
	d, unadvised := Drive(t, setup, vector.Config{Envs: 1}, policySeed), Drive(t, setup, vector.Config{Envs: 1}, policySeed)
	for step := range 60 {
		d.Choose()
		if step >= 6 && step%7 != 0 {
			first, second := cloned(d.Actions), cloned(d.Actions)
			check(d.Advise(policy, first))
			check(d.Advise(policy, second))
			if !reflect.DeepEqual(first, second) {
				t.Fatalf("step %d: the advice changed when asked again", step)
			}
			if step%8 < 4 {
				d.Actions = first
			}
		}
		unadvised.Actions = d.Actions
		d.Advance()
		unadvised.Advance()
		if !slices.Equal(d.Digest(0), unadvised.Digest(0)) {
			t.Fatalf("step %d: asking for advice changed the game", step)
		}
	}
}

func cloned(actions [][]float64) [][]float64 {
	out := make([][]float64, len(actions))
	for i, a := range actions {
		out[i] = slices.Clone(a)
	}
	return out
}

// checkFollowedAdvice follows a policy's advice to the end, across a restore.
func checkFollowedAdvice(t *testing.T, setup *envs.Setup, policy envs.JointPolicy) {
	want := vector.NewMatch(setup, must(policy.ForRoles(setup))).Play(policySeed)
	d := Drive(t, setup, vector.Config{Envs: 1, RosterFactor: 16, Packed: true}, policySeed)
	for step := 0; len(d.Frame.Episodes) == 0; step++ {
		if step == 13 {
			check(d.Restore(must(d.Snapshot()), d.Frame))
		}
		d.SizeActions()
		check(d.Advise(policy, d.Actions))
		check(d.Step(d.Actions, d.Frame))
	}
	if got := d.Frame.Episodes[0].Outcome; got != want {
		t.Errorf("by following advice: %+v; played directly: %+v", got, want)
	}
}

// checkPolicySnapshots moves a match into fresh envs and policies as it goes,
// and compares it with a match that has played another episode before.
func checkPolicySnapshots(t *testing.T, setup *envs.Setup, policy envs.JointPolicy) {
	policies := must(policy.ForRoles(setup))
	used := vector.NewMatch(setup, policies)
	used.Play(policySeed + 1)
	want := used.Play(policySeed)
	m := vector.NewMatch(setup, policies)
	m.Reset(policySeed)
	for !m.Tick() {
		if ticks := m.Ticks(); ticks&(ticks-1) == 0 || ticks%101 == 0 {
			encoder := codec.NewEncoder(nil)
			m.Codec(encoder)
			decoder := codec.NewDecoder(must(encoder.Close()))
			m = vector.NewMatch(setup, policies)
			m.Codec(decoder)
			must(decoder.Close())
		}
	}
	if got := m.Env.Outcome(); got != want {
		t.Errorf("after restores: %+v; in one go: %+v", got, want)
	}
	if better := want.Score > want.Bound; want.Terminated && want.Score != want.Bound && better == setup.Game.Scoring.HigherIsBetter {
		t.Errorf("the score %v beats its bound %v", want.Score, want.Bound)
	}
}
