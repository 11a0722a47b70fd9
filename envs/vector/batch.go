package vector

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"

	"hamelin/envs"
	"hamelin/internal/workers"
)

// Autoreset says what follows the end of an episode. The modes are Gymnasium's.
type Autoreset string

const (
	// SameStep starts the next episode at once. The last observation of the old
	// one is in its Episode.
	SameStep Autoreset = "same_step"
	// NextStep spends the next step on the reset, and ignores its actions.
	NextStep Autoreset = "next_step"
	// Disabled refuses to step until the ended envs have been reset.
	Disabled Autoreset = "disabled"
	// Wait has an ended env sit out, with no active slot, until it is reset. It is
	// for playing a fixed list of seeds, and Gymnasium has no such mode.
	Wait Autoreset = "wait"
)

// Config describes a batch.
type Config struct {
	Envs int
	// Roles names the roles that the caller plays. Nil is all that have slots.
	Roles []string
	// Others plays the remaining roles.
	Others envs.JointPolicy
	// Autoreset defaults to SameStep.
	Autoreset Autoreset
	// Packed gives observations, masks and actions a row for each active slot,
	// instead of one for every slot.
	Packed bool
	// State adds the whole game to each frame, for a central critic.
	State bool
	// MaxSteps, if positive, truncates an episode after that many steps.
	MaxSteps int
	// RosterFactor multiplies the slots of roles with an open roster.
	RosterFactor int
	// Threads defaults to every core.
	Threads int
	// Admit, if set, may refuse envs or advisers before they are made. Each call
	// states the needs of the whole batch.
	Admit func(Needs) error
}

// Played is a role that the caller plays, with its spaces in its view.
type Played struct {
	Name string
	// Role is the index into Spec.Roles.
	Role        int
	Slots       int
	Observation envs.Space
	DType       envs.DType
	Action      envs.ActionSpace

	openRoster         bool
	outgrownReason     string
	rowBytes, maskSize int
	emptyMask          []bool  // of a slot that does not act
	firstRow           []int32 // of each env when packed, and then the total
}

// Batch steps many envs of one game together. Its results do not depend on the
// thread count or on an env's position. One goroutine may use it at a time.
type Batch struct {
	config      Config
	setup       *envs.Setup
	played      []Played
	others      []*envs.RolePolicy
	games       []game
	adviserSets []*adviserSet
	reserved    Needs

	pool    *workers.Pool
	scratch []scratch
	// The jobs and their arguments are fields so that a step allocates nothing.
	stepJob, observeJob, adviseJob workers.Routine
	frame                          *Frame
	actions                        [][]float64
	advising                       *adviserSet
	finished                       int // envs that wait for a reset
}

// game is one env of the batch, with the accounts that the batch keeps for it.
type game struct {
	*Match
	index int
	// callerViews follows Batch.played.
	callerViews []BoundView
	// root and episodes name the next seed.
	root, episodes uint64
	begun          bool
	// reported says that the caller has been told of the episode's end.
	reported bool
	steps    int
	returns  []float64
	last     Episode
}

// scratch is one worker's buffers.
type scratch struct {
	rewards         envs.Rewards
	actions, native []float64
	obs             []float64 // aligned for either type of value
	mask            []bool
	_               [64]byte
}

// NewBatch makes the envs. Reset them before the first step, and Close the
// batch when done.
func NewBatch(setup *envs.Setup, config Config) (*Batch, error) {
	if config.Envs < 1 {
		return nil, fmt.Errorf("num_envs is %d; allowed: 1 or more", config.Envs)
	}
	if config.Threads < 0 {
		return nil, fmt.Errorf("threads is %d; allowed: 1 or more, or 0 for every core", config.Threads)
	}
	if config.MaxSteps < 0 {
		return nil, fmt.Errorf("max_steps is %d; allowed: 1 or more, or 0 for no bound", config.MaxSteps)
	}
	if config.Autoreset == "" {
		config.Autoreset = SameStep
	}
	if !slices.Contains([]Autoreset{SameStep, NextStep, Disabled, Wait}, config.Autoreset) {
		return nil, fmt.Errorf("autoreset is %.80q; allowed: %s, %s, %s, %s", config.Autoreset, SameStep, NextStep, Disabled, Wait)
	}
	if config.State && len(setup.Spec.State) == 0 {
		return nil, fmt.Errorf("%s has no state for a central critic", setup.Game.Name)
	}
	played, err := castRoles(setup, config)
	if err != nil {
		return nil, err
	}
	b := &Batch{config: config, played: played}
	threads := runtime.GOMAXPROCS(0)
	if config.Threads > 0 {
		threads = min(config.Threads, max(threads, 4))
	}
	b.pool = workers.New(threads, config.Envs)
	defer func() {
		if b.games == nil { // refused, or a game panicked
			b.Close()
		}
	}()
	if b.others, b.games, err = b.stage(setup); err != nil {
		return nil, err
	}
	b.setup = setup
	for p := range b.played {
		b.played[p].firstRow = make([]int32, config.Envs+1)
	}
	b.scratch = make([]scratch, b.pool.Threads())
	b.stepJob.Job, b.observeJob.Job, b.adviseJob.Job = b.stepChunk, b.observeChunk, workers.Job(b.adviseOne).Chunked()
	return b, nil
}

// castRoles lists the caller's roles in the game's order.
func castRoles(setup *envs.Setup, config Config) ([]Played, error) {
	for _, name := range config.Roles {
		role, err := setup.Spec.RoleIndex(name)
		if err != nil {
			return nil, err
		}
		if setup.Spec.Roles[role].Slots == 0 {
			return nil, fmt.Errorf("role %s has no agents with these parameters", name)
		}
	}
	var played []Played
	for role, r := range setup.Spec.Roles {
		if r.Slots == 0 || config.Roles != nil && !slices.Contains(config.Roles, r.Name) {
			continue
		}
		if len(setup.Views) == 0 {
			return nil, fmt.Errorf("%s has no view", setup.Game.Name)
		}
		view := setup.Views[role]
		if len(played) > 0 && view.Hold != setup.Views[played[0].Role].Hold {
			return nil, fmt.Errorf("the views of roles %s and %s hold their actions for different times", played[0].Name, r.Name)
		}
		p := Played{Name: r.Name, Role: role, Slots: r.Slots, openRoster: r.OpenRoster,
			Observation: view.Observation, DType: view.DType, Action: view.Action}
		if r.OpenRoster {
			p.Slots *= max(config.RosterFactor, 1)
			p.outgrownReason = fmt.Sprintf("role %s outgrew its %d slots", p.Name, p.Slots)
		}
		p.rowBytes, p.maskSize = p.Observation.Size()*p.DType.Size(), p.Action.MaskSize()
		if p.Action.Masked {
			// One choice stays open, so that a masked softmax is always defined.
			for _, part := range p.Action.Parts {
				p.emptyMask = append(append(p.emptyMask, true), make([]bool, part.Choices-1)...)
			}
		}
		played = append(played, p)
	}
	if len(played) == 0 {
		return nil, errors.New("roles is empty; the caller must play at least one role")
	}
	return played, nil
}

// stage makes fresh envs for a setup, and leaves the batch as it is.
func (b *Batch) stage(setup *envs.Setup) ([]*envs.RolePolicy, []game, error) {
	roles := make([]int, len(b.played))
	for i, p := range b.played {
		roles[i] = p.Role
	}
	others, err := b.config.Others.ForRoles(setup, roles...)
	if err != nil {
		return nil, nil, err
	}
	if err := b.reserve(b.needs(setup, others, nil)); err != nil {
		return nil, nil, err
	}
	games := make([]game, b.config.Envs)
	b.pool.Run(func(_, env int) {
		games[env] = game{Match: NewMatch(setup, others), index: env, root: rand.Uint64(), returns: make([]float64, len(roles))}
		g := &games[env]
		for _, role := range roles {
			g.callerViews = append(g.callerViews, g.View(setup.Views[role], role))
		}
	})
	return others, games, nil
}

// adopt replaces the envs by staged ones.
func (b *Batch) adopt(setup *envs.Setup, others []*envs.RolePolicy, games []game) {
	for i := range games {
		games[i].Observer = b.games[i].Observer
	}
	b.setup, b.others, b.games, b.adviserSets = setup, others, games, nil
}

// fits reports why another setup of the game cannot use this batch's arrays.
func (b *Batch) fits(setup *envs.Setup) error {
	if b.config.State && setup.Spec.State.Size() != b.setup.Spec.State.Size() {
		return errors.New("the size of the state would change")
	}
	for role, r := range setup.Spec.Roles {
		// A caller who plays every role must not be given a built-in partner unawares.
		if b.config.Roles == nil && r.Slots > 0 && b.setup.Spec.Roles[role].Slots == 0 {
			return fmt.Errorf("the slots of role %s would change from 0 to %d", r.Name, r.Slots)
		}
	}
	for _, p := range b.played {
		r, view := setup.Spec.Roles[p.Role], setup.Views[p.Role]
		if was := b.setup.Views[p.Role].Name; view.Name != was {
			return fmt.Errorf("the view would change from %s to %s", was, view.Name)
		}
		if !r.OpenRoster && r.Slots != p.Slots {
			return fmt.Errorf("the slots of role %s would change from %d to %d", p.Name, p.Slots, r.Slots)
		}
		if !reflect.DeepEqual(view.Observation, p.Observation) || !reflect.DeepEqual(view.Action, p.Action) {
			return fmt.Errorf("the spaces of role %s would change", p.Name)
		}
	}
	return nil
}

// Close stops the batch's threads.
func (b *Batch) Close() { b.pool.Close() }

// Setup is the game as it is now configured.
func (b *Batch) Setup() *envs.Setup { return b.setup }

// Config is the configuration, with its defaults filled in.
func (b *Batch) Config() Config { return b.config }

// Played lists the caller's roles. Frames and actions follow this order.
func (b *Batch) Played() []Played { return b.played }

// Match gives one env, to draw or to observe. A Reset that changes parameters
// and a Restore replace it.
func (b *Batch) Match(env int) *Match { return b.games[env].Match }

// Ready reports an error until the envs have been reset.
func (b *Batch) Ready() error {
	if !b.games[0].begun {
		return errors.New("the envs have not been reset yet")
	}
	return nil
}

// State writes each env's whole game into a row of state.
func (b *Batch) State(state []float32) error {
	if err := b.Ready(); err != nil {
		return err
	}
	size := b.setup.Spec.State.Size()
	b.pool.Run(func(_, env int) { b.games[env].writeState(row(state, env, size)) })
	return nil
}

// writeState does nothing in a game that has no state.
func (g *game) writeState(state []float32) {
	if writer, ok := g.Env.(envs.StateWriter); ok {
		writer.State(state)
	}
}

// hold is the number of ticks in one step of a batch with this setup.
func (b *Batch) hold(setup *envs.Setup) int { return setup.Views[b.played[0].Role].Hold }

// row is the i-th run of a flat array.
func row[T any](flat []T, i, width int) []T { return flat[i*width : (i+1)*width] }
