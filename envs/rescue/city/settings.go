package city

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
)

// MaxCycles bounds the length that a map's settings may give a game.
const MaxCycles = 1000

// Setting is a number that a map's settings may give.
type Setting struct {
	value int
	given bool
}

// Or returns the number, or else a default.
func (s Setting) Or(byDefault int) int {
	if s.given {
		return s.value
	}
	return byDefault
}

func (c *config) setting(low, high int, keys ...string) Setting {
	for _, key := range keys {
		if c.has(key) {
			return Setting{c.integer(key, 0, low, high), true}
		}
	}
	return Setting{}
}

// Settings is what a league folder's config/ decides, beside floors and materials.
type Settings struct {
	// Tank, and what a brigade takes in each cycle at a refuge and at a hydrant, are
	// litres.
	Tank, Refill, HydrantRefill Setting
	Cycles                      Setting
	// Collapse has the degrees of damage for each material, the worst first. Where
	// it is nil, collapse follows from the shaking.
	Collapse [Concrete + 1][]Damage
	// Rubble, if set, makes the blockades follow from the collapses.
	Rubble *Rubble
}

// Damage is one degree of it: its chance, and the normal distribution of its brokenness.
type Damage struct{ Chance, Mean, SD float64 }

// applyConfig must come before finish, since it changes the buildings.
func (c *City) applyConfig(from *config) error {
	const mostLitres = 1_000_000
	if len(from.files) > 0 {
		c.drawStructures(from)
	}
	c.Settings = Settings{
		Tank:          from.setting(0, mostLitres, "fire.tank.maximum"),
		Refill:        from.setting(0, mostLitres, "fire.tank.refill_rate", "fire.tank.refill-rate"),
		HydrantRefill: from.setting(0, mostLitres, "fire.tank.refill_hydrant_rate"),
		Cycles:        from.setting(1, MaxCycles, "kernel.timesteps"),
	}
	collapses := false
	for material, name := range []string{Wood: "wood", Steel: "steel", Concrete: "concrete"} {
		c.Settings.Collapse[material] = from.damage(name)
		collapses = collapses || c.Settings.Collapse[material] != nil
	}
	const blocksRoads = "collapse.create-road-blockages"
	switch {
	case from.boolean(blocksRoads, collapses):
		c.Settings.Rubble = &Rubble{
			floorHeight: 1000 * from.number("collapse.floor-height", 7, 0, 100),
			least:       from.number("collapse.wall-extent.min", 0.4, 0, 10),
			most:        from.number("collapse.wall-extent.max", 1, 0, 10),
		}
	case from.has(blocksRoads):
		c.Settings.Rubble = &Rubble{}
	}
	c.noteUnmodelled(from)
	return from.err
}

func (c *City) noteUnmodelled(from *config) {
	// The league's own cities give a rate that starts a fire once in thousands of games.
	const negligibleRate = 1e-4
	if from.number("ignition.random.lambda", 0, 0, math.MaxFloat64) > negligibleRate {
		c.leaveOut("ignition.random.lambda")
	}
	for _, key := range []string{"gis.map.refuge.default-bedcapacity", "score.function"} {
		if from.has(key) {
			c.leaveOut(key)
		}
	}
	for _, name := range from.missing {
		c.leaveOut(fmt.Sprintf("the missing config/%.80s", name))
	}
}

func (c *City) leaveOut(what string) {
	const most = 12
	if len(c.Unmodelled) < most && !slices.Contains(c.Unmodelled, what) {
		c.Unmodelled = append(c.Unmodelled, what)
	}
}

func (c *config) damage(material string) (degrees []Damage) {
	given := c.has("collapse." + material + ".p-none")
	for i, degree := range []string{"destroyed", "severe", "moderate", "slight"} {
		chance := "collapse." + material + ".p-" + degree
		given = given || c.has(chance)
		degrees = append(degrees, Damage{
			Chance: c.number(chance, 0, 0, 1),
			Mean:   c.number("collapse."+degree+".mean", float64(100-25*i), -1000, 1000),
			SD:     c.number("collapse."+degree+".sd", 5, 0, 1000),
		})
	}
	if !given {
		return nil
	}
	return degrees
}

// drawStructures caps the floors, and draws floors and materials if the settings say so.
func (c *City) drawStructures(from *config) {
	mostFloors := from.integer("gis.map.max-floor", 3, 1, 1000)
	mostCode := from.integer("gis.map.max-building-code", int(Concrete), 0, int(Concrete))
	floors := from.weights("gis.map.floor-placement.random", "floor-rate", 1, mostFloors)
	codes := from.weights("gis.map.building-code-placement.random", "code-rate", 0, mostCode)
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(from.text("random.seed", "")))), 0x666c6f6f7273))
	for i := range c.Buildings {
		b := &c.Buildings[i]
		drawnFloors := int32(floors.draw(random, min(int(b.Floors), mostFloors)))
		if drawnFloors != b.Floors {
			b.Floors = drawnFloors
			b.TotalArea = int32(min(int64(b.GroundArea)*int64(b.Floors), math.MaxInt32))
		}
		material := Material(codes.draw(random, min(int(b.Material), mostCode)))
		if material != b.Material {
			b.Material, b.Frail = material, material == Wood
		}
	}
}

// runningWeights holds, for each value from 0, the weights up to and including it.
type runningWeights []int

// weights is nil unless the switch is on.
func (c *config) weights(switchKey, name string, first, last int) runningWeights {
	if !c.boolean(switchKey, false) {
		return nil
	}
	weights, total := make(runningWeights, last+1), 0
	for value := first; value <= last; value++ {
		total += c.integer(fmt.Sprintf("%s.%s.%d", switchKey, name, value), 0, 0, 1_000_000)
		weights[value] = total
	}
	if total == 0 {
		c.refuse(switchKey, fmt.Sprintf("false, unless one of its %s.%d to %[1]s.%[3]d is above 0", name, first, last))
		return nil
	}
	return weights
}

func (w runningWeights) draw(random *rand.Rand, byDefault int) int {
	if w == nil {
		return byDefault
	}
	value, _ := slices.BinarySearchFunc(w, 1+random.IntN(w[len(w)-1]), cmp.Compare)
	return value
}

// defaultShaking is the earthquake's level on a map that does not give one.
const defaultShaking = 7
