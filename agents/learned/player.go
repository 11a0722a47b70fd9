package learned

import (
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
		network, err := c.Network(setup, role)
		if err != nil {
			return envs.RolePolicy{}, err
		}
		view, err := setup.DefaultView(role)
		if err != nil {
			return envs.RolePolicy{}, err
		}
		desks, _ := c.desks.LoadOrStore(network, &sync.Pool{New: func() any { return &desk{actor: nn.NewActor(network)} }})
		t := &team{
			Network: network, choice: choice, desks: desks.(*sync.Pool),
			maskSize: view.Action.MaskSize(),
		}
		return envs.RolePolicy{View: view, Hold: c.Hold, Bytes: int(unsafe.Sizeof(policy{})), New: func(input any) envs.Policy {
			return &policy{team: t, view: input.(envs.EnvView)}
		}}, nil
	}
}

// team is what the policies of all envs share.
type team struct {
	*nn.Network
	maskSize int
	choice   Choice
	desks    *sync.Pool
}

// desk holds the buffers for one decision. Thousands of envs and configurations
// need only one for each thread.
type desk struct {
	actor        *nn.Actor
	observations []float32
	masks        []bool
}

type policy struct {
	*team
	view   envs.EnvView
	random rand.PCG
}

func (p *policy) Start(seed uint64)    { p.random.Seed(seed, 0x6c6561726e6564) }
func (p *policy) Codec(c *codec.Codec) { c.Values(&p.random) }

func (p *policy) Decide(actions []float64) {
	d := p.desks.Get().(*desk)
	defer p.desks.Put(d)
	agents, parts := len(actions)/len(p.Parts), len(p.Parts)
	d.observations = slices.Grow(d.observations[:0], agents*p.Inputs)[:agents*p.Inputs]
	d.masks = slices.Grow(d.masks[:0], agents*p.maskSize)[:agents*p.maskSize]
	p.view.Observe(aligned.Raw(d.observations), d.masks)
	d.actor.Reset()
	for i := range agents {
		d.actor.Add(d.observations[i*p.Inputs:][:p.Inputs], d.masks[i*p.maskSize:][:p.maskSize])
	}
	d.actor.Run()
	for i := range agents {
		if action := actions[i*parts:][:parts]; p.choice == Likeliest {
			d.actor.Likeliest(i, action)
		} else {
			d.actor.Sample(i, &p.random, action)
		}
	}
}
