// Package compact is the pipers' default view: 96 hand-made features and 18
// actions, whatever the game's size. docs/pipers-views.md lists them.
//
// An observation takes three passes. The first locates the pipers and the rats,
// the second scans the rats around each piper, and the third summarises the piper,
// its near rats and its mates. Each has a vector kernel that gives the same bits:
// whatever is summed over rats is a whole number, so the order does not matter.
package compact

import (
	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/internal/simd"
)

// View declares the view.
var View = &envs.View{Name: "compact", Help: "hand-made summaries of the rats around each piper", Version: 1, Open: open}

// An observation is a summary of the piper and its surroundings, then the loose
// rats sector by sector.
const (
	summaryWidth = 48
	width        = summaryWidth + 6*directions
)

var space = func() envs.Space {
	field := func(low, high float64) func(string, ...int) envs.Field {
		return func(name string, shape ...int) envs.Field {
			return envs.Field{Name: name, Shape: shape, Low: low, High: high}
		}
	}
	share, signed, count := field(0, 1), field(-1.5, 1.5), field(0, 6)
	mate := func(name string) envs.Space {
		return envs.Space{signed(name+"_direction", 2), field(0, 3)(name + "_distance"), share(name + "_closeness"),
			share(name + "_music"), count(name + "_flock"), signed(name + "_gate_distance")}
	}
	space := envs.Space{
		share("side"), signed("place", 2), signed("place_fine", 2), signed("gate_distance"), signed("gate_distance_fine"),
		signed("frame", 2), share("walls", 3), share("music"), share("refused"), share("rank"),
		share("team"), share("size"), share("share_left"), count("rats_left"),
		count("near_right"), share("near_any"), count("near_left"), count("near_cut_off"), signed("near_centre", 2),
		signed("farthest_offset", 2), signed("farthest_distance"), signed("closest_heading", 2), signed("closest_distance"),
		count("loose"), share("loose_none"), count("loose_mine"),
	}
	space = append(append(space, mate("mate1")...), mate("mate2")...)
	return append(space, count("sector_rats", directions), count("sector_mine", directions), share("sector_closeness", directions),
		signed("sector_outward", directions), signed("sector_sideways", directions), signed("sector_gate_distance", directions))
}()

// lanes is the number of rats or pipers that a kernel takes at once.
const lanes = 8

// view is the view of one env.
type view struct {
	known pipers.Knowledge
	*scales
	// revision is the one at which the pipers were last located.
	revision uint64
	// observers and rats are padded to whole vectors.
	observers []observer
	rats      []ratBlock
	// nearBlocks is where the kernel that scans lists the blocks with a near rat, for two pipers.
	nearBlocks [][2]int32
}

// scales are the constants of one game.
type scales struct {
	half float64
	// perHalf is 1/half, and gateUnitsPerMetre is gateUnits times that.
	perHalf, gateUnitsPerMetre float32
	// team, size and perRat are 1/pipers, field/(field+100) and 1/rats.
	team, size, perRat   float32
	piperCount, ratCount int
}

func open(rules envs.Rules, p envs.Params, _ int) (envs.RoleView, error) {
	s := pipers.SettingsOf(rules)
	k := &scales{
		half: s.Field.Half, perHalf: float32(1 / s.Field.Half), gateUnitsPerMetre: float32(gateUnits / s.Field.Half),
		team: 1 / float32(s.Pipers), size: float32(s.Field.Side / (s.Field.Side + 100)), perRat: 1 / float32(s.Rats),
		piperCount: s.Pipers, ratCount: s.Rats,
	}
	return envs.RoleView{
		Observation: space, Action: actionSpace, Hold: pipers.Hold(p, 10), Bytes: 600 + 80*s.Pipers + 17*s.Rats,
		New: func(known any) envs.EnvView { return newView(known.(pipers.Knowledge), k) },
	}, nil
}

func newView(known pipers.Knowledge, k *scales) *view {
	blocks := func(n int) int { return (n + lanes - 1) / lanes }
	v := &view{known: known, scales: k, observers: make([]observer, lanes*blocks(k.piperCount)),
		rats: make([]ratBlock, blocks(k.ratCount)), nearBlocks: make([][2]int32, blocks(k.ratCount))}
	for id := range k.piperCount {
		v.observers[id].rank = (float32(id) + 0.5) / float32(k.piperCount)
	}
	return v
}

func (v *view) Observe(out envs.Observations, _ []bool) {
	obs := out.Float32s()[:v.piperCount*width]
	v.locatePipers()
	if simd.AVX2 {
		locateRatsAVX2(v)
		v.scanWithKernels(obs)
		summariseAVX2(v.observers, v.scales, int32(v.known.Remaining()), obs)
		return
	}
	for rat := range v.ratCount {
		v.locateRat(rat)
	}
	for id := range v.piperCount {
		v.scan(id, obs[id*width+summaryWidth:])
	}
	for id := range v.piperCount {
		v.summarise(id, obs[id*width:])
	}
}
