package training

// Defaults returns the settings that suit a game. One that is not named here
// gets settings that suit most.
func Defaults(game string) Settings {
	s := Settings{
		Game: game, Others: "greedy", Teacher: "greedy", Steps: 10_000_000,
		Hidden: []int{64, 64}, Scorer: 32,
		Envs: 64, Rollout: 8192, Stagger: 100,
		Minibatch: 512, Epochs: 2, Rate: 2e-3, Gamma: []float64{0.99}, Lambda: 0.95,
		Clip: 0.2, Entropy: 0.01, ValueWeight: 0.5, MaxNorm: 0.5,
		ImitationRate: 3e-3, Evaluations: 20, Episodes: 32,
	}
	switch game {
	case "pipers":
		// A game lasts up to thousands of decisions, and a short horizon makes pipers leave the last rats behind.
		s.Steps, s.Envs, s.Patience, s.Stagger = 30_000_000, 32, 16, 400
		s.Gamma, s.ValueWeight = []float64{0.999}, 2
	case "chemotaxis":
		// From scratch, the two roles spend long in jams before they agree on a cue.
		s.Steps, s.Rollout, s.Patience, s.Episodes = 20_000_000, 16384, 2, 100
		s.Imitate, s.Anchor, s.Rate, s.Gamma, s.Lambda = 0.06, 0.01, 1e-3, []float64{0.99, 0.95}, 0.9
	case "rescue":
		// Two dozen agents share one reward, so PPO can only refine what imitation finds.
		s.Envs, s.Rollout, s.Stagger, s.Minibatch, s.Epochs = 16, 16384, 300, 256, 1
		s.Teacher, s.Imitate, s.Anchor, s.Rate = "expert", 0.5, 0.3, 3e-4
	}
	return s
}
