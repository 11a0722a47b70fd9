package catalog

// Flags holds settings of the trainer, by the names of its flags. "params" holds name=value words.
type Flags = map[string]any

// Training holds the trainer's defaults for a game, or for one of its views or tasks.
type Training struct {
	Flags Flags
	// Imitation goes on top once the user asks for a teacher. It names the usual one,
	// with the share and the anchor that suit it.
	Imitation Flags
	// Views holds what differs in each view, by its name, and Tasks what differs from
	// that in each task, by its id. A task brings its own "params" and "steps".
	Views, Tasks map[string]Training
}
