package injury

import "math"

// Never is the forecast for someone who outlives any game.
const Never = 400

// The wounds that the earthquake can leave.
var (
	burials   = [...]float64{0, 3, 15, 100}
	collapses = [...]float64{0, 2, 10}
)

// stage is how a civilian with some pair of wounds stands after some cycles, and
// the cycle of their death without help.
type stage struct{ hp, damage, death int16 }

// courses holds the stages by cycle, and then by pair of wounds.
var courses = func() (all [Never][len(burials) * len(collapses)]stage) {
	for pair := range all[0] {
		wounds := Wounds{Burial: burials[pair/len(collapses)], Collapse: collapses[pair%len(collapses)]}
		death := int16(0)
		for hp := int32(FullHP); hp > 0 && death < Never; death++ {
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
// be seen of them after some cycles.
func Forecast(cycles int16, hp, damage int32) int16 {
	if damage == 0 {
		return Never
	}
	apart := func(seen int32, expected int16) int32 { return max(seen-int32(expected), int32(expected)-seen) }
	death, closest := int16(Never), int32(math.MaxInt32)
	for _, s := range &courses[cycles] {
		if gap := apart(hp, s.hp) + int32(1+cycles/2)*apart(damage, s.damage); gap < closest && s.hp > 0 {
			death, closest = s.death, gap
		}
	}
	// Burns fit no course; damage never falls, so this bounds what is left.
	return int16(min(int32(death), int32(cycles)+(hp+damage-1)/damage))
}
