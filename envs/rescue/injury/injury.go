// Package injury holds the chances of collapse, burial and burns, and how damage
// grows.
package injury

import (
	"math"
	"math/rand/v2"

	"hamelin/envs/rescue/city"
)

// FullHP is the health of an unhurt human.
const FullHP = 10_000

// Wounds are the three hidden parts of a human's damage.
type Wounds struct{ Collapse, Burial, Burns float64 }

// fatal caps a wound, which otherwise grows without bound.
const fatal = 2 * FullHP

// Grow advances the wounds by a cycle.
func (w *Wounds) Grow() {
	grow := func(d, k, l float64) float64 {
		if d == 0 {
			return 0
		}
		return d + (float64(k*d*d) + l + 0.1)
	}
	w.Collapse, w.Burial, w.Burns = grow(w.Collapse, 0.00025, 0.01), grow(w.Burial, 0.000035, 0.01), grow(w.Burns, 0.00025, 0.03)
}

// Damage is the hp that the wounds take in a cycle.
func (w *Wounds) Damage() int32 { return min(int32(w.Collapse+w.Burial+w.Burns+0.5), fatal) }

// Possible reports whether a game could reach these wounds.
func (w *Wounds) Possible() bool {
	return min(w.Collapse, w.Burial, w.Burns) >= 0 && w.Collapse+w.Burial+w.Burns < 10*fatal
}

// odds is a table of chances and amounts. What is left of the chance gives 0.
type odds [3]struct{ chance, amount float64 }

func (o *odds) draw(random *rand.Rand) float64 {
	u := Uniform(random)
	for _, row := range o {
		u -= row.chance
		if u < 0 {
			return row.amount
		}
	}
	return 0
}

// Uniform draws from [0, 1). The conversion keeps the scaling inside Float64 from
// being fused with the caller's arithmetic.
func Uniform(random *rand.Rand) float64 { return float64(random.Float64()) }

var (
	woodCollapse  = odds{{0.5, 2}, {0.3, 10}, {0.02, 10_000}}
	otherCollapse = odds{{0.1, 2}, {0.03, 10}, {0.005, 10_000}}
	burial        = odds{{0.4, 3}, {0.5, 15}, {0.1, 100}}
	burns         = odds{{0.4, 5}, {0.2, 20}, {0.1, 100}}
	// depths is the buriedness by material, and by Degree.
	depths = [...][3]int32{city.Wood: {20, 30, 60}, city.Steel: {20, 35, 70}, city.Concrete: {35, 60, 80}}
)

// MaxBuriedness is the deepest burial.
const MaxBuriedness = 80

// gear is what is left of an amount after a platoon's protection.
func gear(amount float64) float64 { return math.Floor(amount / 5) }

// Quake draws what a broken building does to a human inside it.
func Quake(random *rand.Rand, kind city.Kind, material city.Material, brokenness uint8) (w Wounds, buriedness int32) {
	collapse, chanceOfBurial := &woodCollapse, 1.0
	if material != city.Wood {
		collapse, chanceOfBurial = &otherCollapse, 0.008
	}
	w.Collapse = collapse.draw(random)
	if Uniform(random) < chanceOfBurial {
		w.Burial, buriedness = burial.draw(random), depths[material][Degree(brokenness)]
	}
	if kind != city.Civilian {
		w.Collapse, w.Burial = gear(w.Collapse), gear(w.Burial)
	}
	return w, buriedness
}

// Burn draws what a cycle inside a burning building adds.
func (w *Wounds) Burn(random *rand.Rand, kind city.Kind) {
	amount := burns.draw(random)
	if kind == city.FireBrigade {
		amount = gear(amount)
	}
	w.Burns += amount
}
