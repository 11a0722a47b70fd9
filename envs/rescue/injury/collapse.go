package injury

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
)

// Fragility is the distribution of a building's brokenness, the worst first.
type Fragility []Step

// Step is a brokenness, and the chance of at least that, out of 1<<fragilityBits.
type Step struct {
	Brokenness uint8
	Chance     uint32
}

// fragilityBits is coarse enough to hide the last bits of Log and Erfc, which
// differ between processors.
const fragilityBits = 20

// Fragilities works out each building's chances, from the map's settings for its
// material or else from its level of shaking.
func Fragilities(c *city.City) []Fragility {
	var byMaterial [len(c.Settings.Collapse)]Fragility
	for material, degrees := range c.Settings.Collapse {
		byMaterial[material] = fromDamage(degrees)
	}
	fragilities := make([]Fragility, len(c.Buildings))
	for i := range c.Buildings {
		switch b := &c.Buildings[i]; {
		case b.Use != city.Ordinary:
		case c.Settings.Collapse[b.Material] != nil:
			fragilities[i] = byMaterial[b.Material]
		default:
			fragilities[i] = fromShaking(b)
		}
	}
	return fragilities
}

func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func fromShaking(b *city.Building) Fragility {
	curves := [3][2]float64{{8.523, 1.067}, {7.377, 1.314}, {7.862, 6.897}}
	if b.Frail {
		curves = [3][2]float64{{6.883, 0.636}, {5.683, 0.910}, {4.045, 1.441}}
	}
	f := make(Fragility, len(curves))
	for i, curve := range curves {
		z := (math.Log(float64(100*b.Shaking+150)) - curve[0]) / curve[1]
		f[i] = Step{100 >> i, uint32(normalCDF(z) * (1 << fragilityBits))}
	}
	return f
}

// fromDamage rounds each degree's brokenness down, and clips it to 0 to 100.
func fromDamage(degrees []city.Damage) (f Fragility) {
	for brokenness := 100.0; brokenness > 0; brokenness-- {
		chance, left := 0.0, 1.0
		for _, degree := range degrees {
			share := min(degree.Chance, left)
			left -= share
			if degree.SD > 0 {
				chance += float64(share * normalCDF((degree.Mean-brokenness)/degree.SD))
			} else if degree.Mean >= brokenness {
				chance += share
			}
		}
		f = append(f, Step{uint8(brokenness), uint32(math.Round(chance * (1 << fragilityBits)))})
	}
	return slices.CompactFunc(f, func(a, b Step) bool { return a.Chance == b.Chance })
}

// Brokenness turns 64 random bits into a value from 0 to 100.
func (f Fragility) Brokenness(bits uint64) uint8 {
	drawn := uint32(bits >> (64 - fragilityBits))
	for _, step := range f {
		if drawn < step.Chance {
			return step.Brokenness
		}
	}
	return 0
}

// Degree sorts a brokenness above 0 into partly (0), half (1) or wholly (2) collapsed.
func Degree(brokenness uint8) int { return min(int(brokenness-1)/25, 2) }
