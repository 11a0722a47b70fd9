package injury

import (
	"math"

	"hamelin/envs/rescue/city"
)

// MaxCycles is the length of the longest game that Forecast serves.
const MaxCycles = city.MaxCycles

// beyondEnd is how far a forecast looks past the end of the game.
const beyondEnd = 100

const horizon = MaxCycles + beyondEnd

// The wounds that the earthquake can leave.
var (
	burials   = [...]float64{0, 3, 15, 100}
	collapses = [...]float64{0, 2, 10}
)

// stage is how a civilian with some pair of wounds stands after some cycles, and
// the cycle of their death without help.
type stage struct{ hp, damage, death int16 }

// courses holds the stages by cycle, and then by pair of wounds.
var courses = func() (all [horizon][len(burials) * len(collapses)]stage) {
	for pair := range all[0] {
		wounds := Wounds{Burial: burials[pair/len(collapses)], Collapse: collapses[pair%len(collapses)]}
		death := int16(0)
		for hp := int32(FullHP); hp > 0 && death < horizon; death++ {
			all[death][pair] = stage{hp: int16(hp), damage: int16(wounds.Damage())}
			wounds.Grow()
			hp -= wounds.Damage()
		}
		for cycle := range death {
			all[cycle][pair].death = death
		}
	}
	return all
}()

// Forecast estimates the cycle in which someone dies without help, from what can
// be seen of them after some cycles of a game of some length. It is at most 100
// cycles past the end.
func Forecast(cycles, length int16, hp, damage int32) int16 {
	never := length + beyondEnd
	if damage == 0 {
		return never
	}
	apart := func(seen int32, expected int16) int32 { return max(seen-int32(expected), int32(expected)-seen) }
	death, closest := never, int32(math.MaxInt32)
	for _, s := range &courses[cycles] {
		if gap := apart(hp, s.hp) + int32(1+cycles/2)*apart(damage, s.damage); gap < closest && s.hp > 0 {
			death, closest = s.death, gap
		}
	}
	// Burns fit no course; damage never falls, so this bounds what is left.
	return int16(min(int32(min(death, never)), int32(cycles)+(hp+damage-1)/damage))
}
