package envs

// Explainer is a Policy that can show the viewer how it decides. It plays through a view.
type Explainer interface {
	// Explain does all that Decide does, and returns what lay behind each agent's action.
	Explain(actions []float64) []Explanation
}

// Explanation is what lay behind one agent's action.
type Explanation struct {
	// Observation is what the view showed the agent.
	Observation []float32
	// Probabilities holds, for each part of the action, the chance of each choice. For
	// a real part it holds the chances of equal ranges from Low to High.
	Probabilities [][]float32
	// Value is the policy's estimate of the return, or nil if it makes none.
	Value *float32
}
