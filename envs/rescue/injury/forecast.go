package injury

import "math"

// Never is the forecast for someone who outlives any game.
const Never = 400

// course is how a civilian fares with given wounds and no help.
type course struct {
	hp, damage [Never]int16 // by cycle
	death      int16
}

// courses has one entry for each pair of wounds that the earthquake can leave.
var courses = func() (all []course) {
	for _, buried := range []float64{0, 3, 15, 100} {
		for _, crushed := range []float64{0, 2, 10} {
			c, wounds, hp := course{death: Never}, Wounds{Collapse: crushed, Burial: buried}, int32(FullHP)
			for cycle := range int16(Never) {
				if c.hp[cycle], c.damage[cycle] = int16(hp), int16(wounds.Damage()); hp > 0 {
					wounds.Grow()
					if hp -= wounds.Damage(); hp <= 0 {
						c.death = cycle + 1
					}
				}
			}
			all = append(all, c)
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
	for i := range courses {
		c := &courses[i]
		if gap := apart(hp, c.hp[cycles]) + int32(1+cycles/2)*apart(damage, c.damage[cycles]); gap < closest && c.death > cycles {
			death, closest = c.death, gap
		}
	}
	// Burns fit no course; damage never falls, so this bounds what is left.
	return int16(min(int32(death), int32(cycles)+(hp+damage-1)/damage))
}
