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
		if u -= row.chance; u < 0 {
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
	// depths is the buriedness by material, at brokenness 25, 50 and 100.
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
		w.Burial, buriedness = burial.draw(random), depths[material][brokenness/50]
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

// Fragility holds a building's chances of at least brokenness 100, 50 and 25,
// out of 1<<fragilityBits.
type Fragility [3]uint32

// fragilityBits is coarse enough to hide the last bits of Log and Erfc, which
// differ between processors.
const fragilityBits = 20

// FragilityOf works out a building's chances from its level of shaking.
func FragilityOf(b *city.Building) (f Fragility) {
	if b.Use != city.Ordinary {
		return f
	}
	curves := [3][2]float64{{8.523, 1.067}, {7.377, 1.314}, {7.862, 6.897}}
	if b.Frail {
		curves = [3][2]float64{{6.883, 0.636}, {5.683, 0.910}, {4.045, 1.441}}
	}
	for i, curve := range curves {
		z := (math.Log(float64(100*b.Shaking+150)) - curve[0]) / curve[1]
		f[i] = uint32(math.Erfc(-z/math.Sqrt2) * (1 << (fragilityBits - 1)))
	}
	return f
}

// Brokenness turns 64 random bits into 100, 50, 25 or 0.
func (f Fragility) Brokenness(bits uint64) uint8 {
	for i, chance := range f {
		if uint32(bits>>(64-fragilityBits)) < chance {
			return 100 >> i
		}
	}
	return 0
}
