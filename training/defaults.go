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
		s.Steps, s.Envs, s.Patience, s.Stagger, s.Gamma = 40_000_000, 32, 12, 400, []float64{0.997}
	case "chemotaxis":
		s.Steps, s.Patience, s.Gamma, s.Lambda, s.Episodes = 20_000_000, 3, []float64{0.97, 0.9}, 0.8, 200
	case "rescue":
		s.Envs, s.Rollout, s.Stagger, s.Imitate, s.Rate = 16, 16384, 300, 0.2, 5e-4
	}
	return s
}
