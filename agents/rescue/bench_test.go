package rescue

import (
	"testing"
	"time"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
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
	factory := Policies[policy]
	if policy == "idle" {
		factory = stateless(func(*rescue.Agent) act.Order { return act.Order{} })
	}
	policies, err := envs.JointPolicy{ForRole: factory}.ForRoles(setup)
	if err != nil {
		t.Fatal(err)
	}
	return vector.NewMatch(setup, policies)
}

func stateless(decide func(*rescue.Agent) act.Order) envs.PolicyFactory {
	return envs.Strategy[*rescue.Team]{New: func(team *rescue.Team) envs.Policy { return team.Each(decide) }}.ForRole
}

// BenchmarkExpertGame has a target of 50 ms of thinking.
func BenchmarkExpertGame(b *testing.B) {
	m := newMatch(b, "expert", nil)
	m.Timed = true
	var thinking time.Duration
	for b.Loop() {
		m.Play(m.Seed() + 1)
		thinking += m.Thinking
	}
	b.ReportMetric(1000*thinking.Seconds()/float64(b.N), "ms-thinking/op")
}
