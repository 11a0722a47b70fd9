package learned

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"unsafe"

	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/internal/aligned"
)

// Choice is how a policy picks among its actions.
type Choice bool

const (
	// Sample draws each action, as training did.
	Sample Choice = false
	// Likeliest takes the most probable one. It is often a little better, but can go round in circles.
	Likeliest Choice = true
)

// PolicyFactory returns the checkpoint as a policy. It acts at the pace that it was
// trained at, whatever the game's hold.
func (c *Checkpoint) PolicyFactory(choice Choice) envs.PolicyFactory {
	return func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		network, view, err := c.Network(setup, role)
		if err != nil {
			return envs.RolePolicy{}, err
		}
		key := scratchKey{c.Networks[setup.Spec.Roles[role].Name], fmt.Sprint(network.Tables)}
		pool, _ := c.scratch.LoadOrStore(key, &sync.Pool{New: func() any { return &scratch{actor: nn.NewActor(network)} }})
		common := &shared{Network: network, choice: choice, scratch: pool.(*sync.Pool), maskSize: view.Action.MaskSize(),
			hasValue: c.Notes[UntrainedValue] == ""}
		ready := envs.RolePolicy{View: view, Hold: c.Hold, Bytes: int(unsafe.Sizeof(policy{})), New: func(input any) envs.Policy {
			return &policy{shared: common, view: input.(envs.EnvView)}
		}}
		if size, r := network.StateSize(), setup.Spec.Roles[role]; size > 0 {
			slots := max(r.Slots, r.MaxAgents)
			ready.Version, ready.UsesRoster = memoryVersion, true
			ready.Bytes += memoryBytes(size, slots)
			ready.New = func(input any) envs.Policy {
				roster := input.(envs.RosterView)
				return &policy{shared: common, view: roster, memory: &memory{roster: roster, size: size}}
			}
		}
		return ready, nil
	}
}

// scratchKey names a network as it is refitted to one size of its tables.
type scratchKey struct {
	network *nn.Network
	tables  string
}

// shared is what the policies of all envs have in common.
type shared struct {
	*nn.Network
	maskSize int
	choice   Choice
	hasValue bool
	scratch  *sync.Pool
}

// scratch holds the buffers for one decision. Thousands of envs and configurations
// need only one for each thread.
type scratch struct {
	actor        *nn.Actor
	observations []float32
	masks        []bool
}

type policy struct {
	*shared
	view   envs.EnvView
	random rand.PCG
	memory *memory // nil unless the network has a core
}

func (p *policy) Start(seed uint64) {
	p.random.Seed(seed, 0x6c6561726e6564)
	if p.memory != nil {
		p.memory.forget()
	}
}

func (p *policy) Codec(c *codec.Codec) {
	c.Values(&p.random)
	if p.memory != nil {
		p.memory.codec(c)
	}
}

func (p *policy) Decide(actions []float64) {
	s := p.scratch.Get().(*scratch)
	defer p.scratch.Put(s)
	p.decide(s, actions)
}

func (p *policy) decide(s *scratch, actions []float64) {
	agents, parts := len(actions)/len(p.Parts), len(p.Parts)
	s.observations = slices.Grow(s.observations[:0], agents*p.Inputs)[:agents*p.Inputs]
	s.masks = slices.Grow(s.masks[:0], agents*p.maskSize)[:agents*p.maskSize]
	p.view.Observe(aligned.Raw(s.observations), s.masks)
	var slots []int32
	if p.memory != nil {
		slots = p.memory.admit()
	}
	s.actor.Reset()
	for i := range agents {
		input := nn.Input{Observation: s.observations[i*p.Inputs:][:p.Inputs], Mask: s.masks[i*p.maskSize:][:p.maskSize]}
		if p.memory != nil {
			input.State = p.memory.state(slots[i])
		}
		s.actor.Add(input)
	}
	s.actor.Run()
	for i, slot := range slots {
		copy(p.memory.state(slot), s.actor.State(i))
	}
	for i := range agents {
		action := actions[i*parts:][:parts]
		if p.choice == Likeliest {
			s.actor.Likeliest(i, action)
		} else {
			s.actor.Sample(i, &p.random, action)
			p.Clip(action)
		}
	}
}
