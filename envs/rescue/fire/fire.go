package fire

import (
	"slices"

	"hamelin/envs/codec"
	"hamelin/envs/rescue/city"
)

// Fieryness is what can be seen of a building's fire.
type Fieryness uint8

// The values, numbered as in the original.
const (
	Intact Fieryness = iota
	Heating
	Burning
	Inferno
	WaterDamaged
	Singed
	Charred
	Gutted
	BurntOut
)

// Alight reports whether the building is burning.
func (f Fieryness) Alight() bool { return f-Heating <= Inferno-Heating }

// Thirds is how much of the building's area still counts in the score.
func (f Fieryness) Thirds() int64 { return int64("\x03\x02\x01\x00\x02\x02\x01\x00\x00"[f]) }

func (f Fieryness) String() string {
	return [...]string{"intact", "just alight", "burning", "burning hard", "damaged by water",
		"put out, lightly damaged", "put out, half burnt", "put out, gutted", "burnt out"}[f]
}

// drift is how far a temperature moves before the change is propagated to the neighbours.
const drift = 0.1

// Fire is the state of one game's buildings.
type Fire struct {
	// Fieryness is that of each building.
	Fieryness []Fieryness
	// Changed lists the buildings whose Fieryness the last Step changed.
	Changed []int16
	// Standing is the floor area that counts in the score, in thirds.
	Standing int64

	*Model
	buildings                []city.Building
	temperature, left, water []float32
	wet                      []bool
	// heat is what each building gains in a step from all that are coupled to
	// it, each at the temperature that it last propagated.
	heat, propagated []float32
	// alight lists the burning buildings, and soaked those with standing water.
	alight, soaked []int16
	flags          []byte
}

// New returns the fire state of one game. It must be Reset before use.
func New(c *city.City, m *Model) *Fire {
	n := len(c.Buildings)
	floats := func() []float32 { return make([]float32, padded(n)) }
	list := func() []int16 { return make([]int16, 0, n) }
	return &Fire{
		Model: m, buildings: c.Buildings, Fieryness: make([]Fieryness, n), wet: make([]bool, n),
		temperature: floats(), left: floats(), water: floats(), heat: floats(), propagated: floats(),
		Changed: list(), alight: list(), soaked: list(), flags: make([]byte, padded(n)/8),
	}
}

// Reset makes every building cold and whole, then sets some alight.
func (f *Fire) Reset(fires []int16) {
	f.Standing = 0
	for i := range f.buildings {
		f.temperature[i], f.propagated[i] = Ambient, Ambient
		f.Standing += 3 * int64(f.buildings[i].TotalArea)
	}
	copy(f.left, f.fuel)
	copy(f.heat, f.coldHeat)
	clear(f.water)
	clear(f.wet)
	clear(f.Fieryness)
	f.Changed, f.alight, f.soaked = f.Changed[:0], f.alight[:0], f.soaked[:0]
	for _, b := range fires {
		if f.buildings[b].Use == city.Ordinary {
			f.temperature[b] = kindled
			f.checkIgnition(b)
		}
	}
}

// Alight lists the burning buildings.
func (f *Fire) Alight() []int16 { return f.alight }

// Douse pours litres of water into a building, for the next Step.
func (f *Fire) Douse(building int16, litres int32) {
	if f.water[building] == 0 {
		f.soaked = append(f.soaked, building)
	}
	f.water[building] += float32(litres)
	f.wet[building] = true
}

// Step advances the fire by one cycle.
func (f *Fire) Step() {
	f.Changed = f.Changed[:0]
	for _, b := range f.alight {
		burnt := min(f.left[b], max(0.005*f.fuel[b], 0.0002*f.temperature[b]*f.left[b]))
		f.left[b] -= burnt
		f.temperature[b] += burnt / f.capacity[b]
	}
	f.cool()
	f.propagate()
	f.exchange()
	f.cool()

	burning := f.alight
	f.alight = f.alight[:0]
	for _, b := range burning {
		f.updateFieryness(b)
		if f.Fieryness[b].Alight() {
			f.alight = append(f.alight, b)
		}
	}
	for b := range f.flagged {
		f.checkIgnition(b)
	}
	for _, b := range f.soaked {
		f.checkIgnition(b)
	}
	f.soaked = slices.DeleteFunc(f.soaked, func(b int16) bool { return f.water[b] == 0 })
}

func (f *Fire) burns(b int16) bool {
	return f.temperature[b] >= Ignition && f.left[b] > 0 && f.buildings[b].Use == city.Ordinary
}

func (f *Fire) cool() {
	for _, b := range f.soaked {
		effect := float32(Quench / 5)
		if f.burns(b) {
			effect = Quench
		}
		used := min(f.water[b], max(0, f.temperature[b]-Ambient)*f.capacity[b]/effect)
		f.water[b] -= used
		f.temperature[b] -= used * effect / f.capacity[b]
	}
}

// propagate passes each temperature that has drifted on to the coupled buildings.
func (f *Fire) propagate() {
	f.drifted()
	heat := f.heat
	for b := range f.flagged {
		now, before := f.temperature[b], f.propagated[b]
		warmth, radiation := now-before, f.radiation(int(b), now)-f.radiation(int(b), before)
		for _, c := range f.couplings[b] {
			heat[c.to] += c.gain(warmth, radiation)
		}
		f.propagated[b] = now
	}
}

// checkIgnition looks again at a building that was not alight.
func (f *Fire) checkIgnition(b int16) {
	if was := f.Fieryness[b]; !was.Alight() && was != BurntOut {
		f.updateFieryness(b)
		if f.Fieryness[b].Alight() {
			f.alight = append(f.alight, b)
		}
	}
}

// updateFieryness brings a building's Fieryness up to date.
func (f *Fire) updateFieryness(b int16) {
	if was, now := f.Fieryness[b], f.appearance(b); now != was {
		f.Fieryness[b] = now
		f.Standing += (now.Thirds() - was.Thirds()) * int64(f.buildings[b].TotalArea)
		f.Changed = append(f.Changed, b)
	}
}

func (f *Fire) appearance(b int16) Fieryness {
	var stage Fieryness
	left := f.left[b] / f.fuel[b]
	if left < 0.33 {
		stage = 2
	} else if left < 0.66 {
		stage = 1
	}
	switch {
	case f.burns(b):
		return Heating + stage
	case left == 0:
		return BurntOut
	case left < 1:
		return Singed + stage
	case f.wet[b] && f.buildings[b].Use == city.Ordinary:
		return WaterDamaged
	default:
		return Intact
	}
}

// Codec saves or loads the fire between two steps.
func (f *Fire) Codec(c *codec.Codec) {
	c.Values(f.temperature, f.left, f.water, f.heat, f.propagated, f.wet)
	if !c.Decoding() {
		return
	}
	// The order of these lists has no effect on the fire.
	f.Standing, f.Changed, f.alight, f.soaked = 0, f.Changed[:0], f.alight[:0], f.soaked[:0]
	clear(f.temperature[len(f.buildings):])
	clear(f.propagated[len(f.buildings):])
	clear(f.heat[len(f.buildings):])
	sane := func(x float32) bool { return x > -1e9 && x < 1e9 }
	for i := range f.Fieryness {
		b := int16(i)
		c.Require(sane(f.temperature[b]) && sane(f.heat[b]) && sane(f.propagated[b]) && sane(f.water[b]) &&
			f.water[b] >= 0 && f.left[b] >= 0 && f.left[b] <= f.fuel[b], "a building's fire is impossible")
		f.Fieryness[b] = f.appearance(b)
		f.Standing += f.Fieryness[b].Thirds() * int64(f.buildings[b].TotalArea)
		if f.Fieryness[b].Alight() {
			f.alight = append(f.alight, b)
		}
		if f.water[b] > 0 {
			f.soaked = append(f.soaked, b)
		}
	}
}
