package rescue

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// BenchmarkCycle plays greedy, and writes compact observations for all the platoons.
// Kobe's target is 50 µs.
func BenchmarkCycle(b *testing.B) {
	for _, name := range []string{"Kobe", "sakae"} {
		b.Run(name, func(b *testing.B) {
			m := newMatch(b, "greedy", envs.Params{"map": rescuetest.Source(b, name)})
			roles := m.Setup.Spec.Roles[:3]
			size, maskSize := m.Setup.Views[0].Observation.Size(), m.Setup.Views[0].Action.MaskSize()
			obs, mask := make([]float32, 64*size), make([]bool, 64*maskSize)
			m.Play(0)
			for b.Loop() {
				if m.Ended() {
					m.Reset(m.Seed() + 1)
				}
				m.Tick()
				for role := range roles {
					n := len(m.Env.Agents(role))
					m.View(m.Setup.Views[role], role).Observe(aligned.Raw(obs[:n*size]), mask[:n*maskSize])
				}
			}
		})
	}
}

// BenchmarkReset has a target of 100 µs.
func BenchmarkReset(b *testing.B) {
	m := newMatch(b, "greedy", envs.Params{"map": rescuetest.Source(b, "Kobe")})
	for b.Loop() {
		m.Reset(m.Seed() + 1)
	}
}

func newMatch(t testing.TB, policy string, params envs.Params) *vector.Match {
	t.Helper()
	setup, err := testGame.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	recruit := Policies[policy]
	if policy == "idle" {
		recruit = fromShortlists(func(*belief.Belief, *compact.Ranker) act.Order { return act.Order{} })
	}
	lineup, err := envs.JointPolicy{ForRole: recruit}.ForRoles(setup)
	if err != nil {
		t.Fatal(err)
	}
	return vector.NewMatch(setup, lineup)
}
