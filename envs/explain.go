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

// UnderwayCounter is an Env whose Outcome.Progress comes in bursts. The viewer adds
// the work that is under way when it says who leads.
type UnderwayCounter interface {
	// Underway counts in the units of the progress, and names what it counts, such as "being led".
	Underway() (count int, name string)
}
