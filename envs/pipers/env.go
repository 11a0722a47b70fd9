package pipers

import (
	"math"
	"math/rand/v2"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/internal/aligned"
)

// lanes is the number of rats that a kernel takes at once.
const lanes = 8

// env is one game.
type env struct {
	*rules
	seed   uint64
	random rand.PCG
	tick   int
	// remaining counts the rats in the right half.
	remaining int
	rats      ratColumns
	// pipers has room for whole vectors.
	pipers []piper
	// playing lists the pipers who play in the present tick.
	playing []playingPiper
	// places repeats each piper's place under its id plus one, so that a kernel
	// can look up any leader, Nobody too.
	places []Vec
	// revision counts ticks, resets and loads.
	revision uint64
	ledger   ledger
	// In a burst, active has a bit for each of the activeCount rats that spare holds.
	active      []uint8
	activeCount int
	spare       ratColumns
	// collectedTick is the tick of the last CollectRewards.
	collectedTick int
	// bound is zero until Outcome first needs it.
	bound float64
}

func (r *rules) NewEnv() envs.Env {
	return &env{
		rules:    r,
		revision: 1,
		rats:     newRatColumns(r.ratIDs),
		spare:    newRatColumns(make([]int32, len(r.ratIDs))),
		active:   aligned.Raw(make([]uint64, (r.Rats+63)/64)),
		pipers:   make([]piper, r.Pipers, padded(r.Pipers)),
		playing:  make([]playingPiper, 0, r.Pipers),
		places:   make([]Vec, r.Pipers+1),
		ledger:   newLedger(r.Settings),
	}
}

func (e *env) Reset(seed uint64) {
	e.seed, e.random = seed, generator(seed)
	e.tick, e.collectedTick, e.bound, e.remaining = 0, 0, 0, e.Rats
	for i := range e.Rats {
		at, heading := e.spawnRat(&e.random)
		e.rats.place(i, at)
		e.rats.heading[i], e.rats.leader[i] = heading, Nobody
	}
	for i := range e.pipers {
		e.pipers[i] = piper{At: e.start(i)}
	}
	e.revision++
	e.resetLedger()
}

// generator scrambles the seed, so that neighbouring seeds start far apart.
func generator(seed uint64) rand.PCG {
	scrambler := rand.NewPCG(seed, seed)
	return *rand.NewPCG(scrambler.Uint64(), scrambler.Uint64())
}

// spawnRat returns a rat's first place and heading.
func (r *rules) spawnRat(random *rand.PCG) (Vec, int32) {
	uniform := func() float64 { return float64(random.Uint64()>>11) / (1 << 53) }
	f := r.Field
	x := f.Half + float64(uniform()*f.Half)
	if x == f.Half {
		x = math.Nextafter(x, f.Side)
	}
	return Vec{x, float64(uniform() * f.Side)}, int32(uniform() * Headings)
}

// start returns a piper's first place.
func (r *rules) start(id int) Vec {
	return Vec{0, float64(float64(id+1) / float64(r.Pipers+1) * r.Field.Side)}
}

func (e *env) Agents(int) []int32 { return e.slots }

// Tick moves the rats first: they hear the pipers' new music from their old places.
func (e *env) Tick() bool {
	key := e.random.Uint64()
	if e.playMusic() {
		e.rats.redraw(uint32(key))
	}
	e.moveRats()
	if e.Wander {
		e.rats.wander(uint32(key >> 32))
	}
	e.movePipers()
	e.tick++
	e.revision++
	return e.remaining == 0 || e.tick >= e.Limit
}

func (e *env) Outcome() envs.Outcome {
	if e.bound == 0 {
		e.bound = min(e.lowerBound(e.seed), float64(e.Limit))
	}
	won := e.remaining == 0
	o := envs.Outcome{
		Terminated: won,
		Truncated:  !won && e.tick >= e.Limit,
		Score:      float64(e.Limit),
		Progress:   float64(e.Rats - e.remaining),
		Bound:      e.bound,
		Clock:      e.tick,
	}
	if won {
		o.Score = float64(e.tick)
	}
	return o
}

func (e *env) Codec(c *codec.Codec) {
	n := e.Rats
	c.Values(&e.seed, &e.random, &e.tick, &e.collectedTick, e.pipers)
	c.Values(e.rats.x[:n], e.rats.y[:n], e.rats.heading[:n], e.rats.leader[:n])
	e.codecLedger(c)
	if c.Decoding() {
		e.checkLoaded(c)
	}
}

// checkLoaded refuses what no game could reach, and rebuilds what is not saved.
func (e *env) checkLoaded(c *codec.Codec) {
	c.Require(0 <= e.collectedTick && e.collectedTick <= e.tick && e.tick <= e.Limit, "the tick is out of range")
	for _, p := range e.pipers {
		c.Require(e.Field.Contains(p.At), "a piper is outside the field")
		c.Require(int(p.Refusal) < len(refusalNames), "a piper's refusal is unknown")
		c.Require(p.Step.Length() <= Speed(p.Play)+1e-9 || e.Strict && p.Step.Length() < 2, "a piper's step is too long")
	}
	e.remaining, e.bound = 0, 0
	for i := range e.Rats {
		at, heading, leader := e.rats.at(i), e.rats.heading[i], e.rats.leader[i]
		c.Require(e.Field.Contains(at) || e.Remove && e.rats.removed(i) && math.IsNaN(at.Y), "a rat is outside the field")
		c.Require(heading >= 0 && heading < Headings, "a rat's heading is out of range")
		c.Require(leader >= Nobody && int(leader) < e.Pipers, "a rat follows an unknown piper")
		if at.X > e.Field.Half {
			e.remaining++
		}
	}
	e.revision++
}
