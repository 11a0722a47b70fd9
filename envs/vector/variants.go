package vector

import (
	"fmt"
	"maps"
	"math"
	"reflect"

	"hamelin/envs"
)

const (
	maxVariants = 100_000
	// maxSpareBytes bounds the matches that wait for their variant to be drawn again.
	maxSpareBytes = 64 << 20
)

// Variant is what an episode draws by its seed: a setup of a grid, and its partners.
type Variant struct {
	Setup *envs.Setup
	// SetupIndex is the setup's place in the grid.
	SetupIndex int
	// Others is the Name of the policy that plays the roles which the caller does not.
	Others string

	from     *distribution
	index    int // in from.variants
	policies []*envs.RolePolicy
	rosters  []roster // by played role
	bytes    int      // of one instance
	// usualState says that the state has the batch's shapes.
	usualState bool
	// spare holds instances that no env is playing, so that a change of variant
	// seldom allocates. Each worker's envs have their own, to keep their memory apart.
	spare  []chan instance
	spares int // the room in each
}

// Params names the variant's setup, in any batch. A listed parameter that it lacks is nil.
func (v *Variant) Params() envs.Params {
	params := maps.Clone(v.Setup.Params)
	for _, name := range v.from.grid.Params.Listed() {
		params[name] = v.Setup.Params[name]
	}
	return params
}

// Grid is that from which the variant was drawn.
func (v *Variant) Grid() *envs.ParamGrid { return v.from.grid }

// distribution is what some envs draw from: each setup of a grid with each partner.
type distribution struct {
	grid     *envs.ParamGrid
	variants []Variant
	// stored is the grid's parameters as text, and key that without its files.
	stored envs.Params
	key    string
}

// instance is a match of one variant, with what is bound to its env.
type instance struct {
	*Match
	// callerViews follows Batch.played.
	callerViews []BoundView
	variant     *Variant
	// rank is the instance's place in an order.
	rank     uint64
	advising map[*envs.RolePolicy]runningPolicy
}

// newDistribution readies a grid for the given number of envs to draw from.
func (b *Batch) newDistribution(grid *envs.ParamGrid, users int) (*distribution, error) {
	partners := b.config.AllOthers()
	count := len(grid.Setups) * len(partners)
	if count > maxVariants {
		return nil, fmt.Errorf("%d configurations with %d others make more than %d pairs", len(grid.Setups), len(partners), maxVariants)
	}
	roles := make([]int, len(b.played))
	for i, p := range b.played {
		roles[i] = p.Role
	}
	stored := grid.Params.Stored()
	d := &distribution{grid: grid, variants: make([]Variant, 0, count), stored: stored, key: fmt.Sprint(stored)}
	for i, setup := range grid.Setups {
		if err := b.checkFit(setup); err != nil {
			return nil, b.blame(grid, setup, err)
		}
		for _, others := range partners {
			policies, err := others.ForRoles(setup, roles...)
			if err != nil {
				return nil, err
			}
			if b.interrupted() {
				return nil, ErrInterrupted
			}
			v := Variant{Setup: setup, SetupIndex: i, Others: others.Name, from: d, index: len(d.variants), policies: policies, rosters: b.rosters(setup)}
			v.bytes, v.usualState = b.instanceBytes(setup, policies), sameShapes(setup.Spec.State, b.setup.Spec.State)
			v.spares = b.spares(users, count, v.bytes)
			for range min(v.spares, 1) * b.pool.Threads() {
				v.spare = append(v.spare, make(chan instance, v.spares))
			}
			d.variants = append(d.variants, v)
		}
	}
	return d, nil
}

// spares is how many idle instances of one variant to keep for each worker. The number of envs that
// play it is binomial, and seldom strays by more than four deviations either way.
func (b *Batch) spares(users, variants, bytes int) int {
	if variants == 1 {
		return 0
	}
	own := (users + b.pool.Threads() - 1) / b.pool.Threads()
	deviation := math.Sqrt(float64(own) / float64(variants))
	return min(own, 8+int(8*deviation), maxSpareBytes/b.config.Envs*own/variants/bytes)
}

// spareFor returns a channel that is nil, and so never ready, if there are no spares.
func (v *Variant) spareFor(g *game) chan instance {
	if v.spare == nil {
		return nil
	}
	return v.spare[g.lane]
}

// draw picks the variant of an env's next episode.
func (b *Batch) draw(g *game, seed uint64) *Variant {
	d := g.next
	if len(d.variants) == 1 {
		return &d.variants[0]
	}
	setup, partners := DrawSetup(d.grid, seed), len(d.variants)/len(d.grid.Setups)
	if b.config.ChooseSetup != nil {
		setup = b.config.ChooseSetup(g.index)
	}
	return &d.variants[setup*partners+drawPartner(partners, seed)]
}

// knownDistributions finds a distribution by its parameters, so that equal ones are opened once.
type knownDistributions map[string]*distribution

func (b *Batch) knownDistributions() knownDistributions {
	known := knownDistributions{}
	for _, d := range b.distributions {
		known[d.key] = d
	}
	return known
}

func (k knownDistributions) find(params envs.Params) *distribution {
	stored := params.Stored()
	if d := k[fmt.Sprint(stored)]; d != nil && reflect.DeepEqual(stored, d.stored) {
		return d
	}
	return nil
}

// inUse lists the distributions from which some env has drawn its episode or will draw its next.
func inUse(games []game) (used []*distribution) {
	seen := map[*distribution]bool{}
	for i := range games {
		for _, d := range [...]*distribution{games[i].next, games[i].variant.from} {
			if !seen[d] {
				seen[d], used = true, append(used, d)
			}
		}
	}
	return used
}

func (b *Batch) newInstance(v *Variant) instance {
	in := instance{Match: NewMatch(v.Setup, v.policies), variant: v, rank: uint64(b.instances.Add(1))}
	if v.Setup.Spec.Shared != nil {
		in.rank |= uint64(v.SetupIndex) << 32
	}
	in.Interrupted = b.config.Interrupted
	for _, p := range b.played {
		in.callerViews = append(in.callerViews, in.View(v.Setup.Views[p.Role], p.Role))
	}
	return in
}

// switchTo gives an env an instance of a variant. Which one it gets depends on the
// threads' timing, but an episode depends on its seed alone.
func (b *Batch) switchTo(g *game, v *Variant) {
	if g.variant == v {
		return
	}
	old := g.instance
	select {
	case g.instance = <-v.spareFor(g):
	default:
		g.instance = b.newInstance(v)
	}
	g.Observer, old.Observer = old.Observer, nil
	select {
	case old.variant.spareFor(g) <- old:
	default:
	}
}

// adviser returns the instance's own copy of a policy that advises the caller.
func (in *instance) adviser(policy *envs.RolePolicy, role int) runningPolicy {
	if in.advising == nil {
		in.advising = map[*envs.RolePolicy]runningPolicy{}
	}
	if _, made := in.advising[policy]; !made {
		h := in.holdsOf(role)
		if policy.View != in.Setup.Views[role] {
			h = in.newHolds(policy.View, role)
		}
		in.advising[policy] = in.newPolicy(policy, role, h)
	}
	return in.advising[policy]
}

// freeAdvisers lets go of every advising policy that is not in mid-episode.
func (b *Batch) freeAdvisers() {
	for i := range b.games {
		b.games[i].advising = nil
	}
	for _, d := range b.distributions {
		for i := range d.variants {
			for _, spare := range d.variants[i].spare {
				for len(spare) > 0 {
					<-spare
				}
			}
		}
	}
}
