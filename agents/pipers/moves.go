package pipers

import game "hamelin/envs/pipers"

type vec = game.Vec

// deliveryPoint is where a piper stands to draw its flock through the gate.
func deliveryPoint(f game.Field) vec { return vec{X: f.Half - game.StillRadius - 0.3, Y: f.Half} }

// closer reports whether two places are less than a distance apart.
func closer(a, b vec, distance float64) bool {
	x, y := a.X-b.X, a.Y-b.Y
	return float64(x*x)+float64(y*y) < distance*distance
}

// advance takes one legal step towards a goal, by way of the gate if the fence
// is in between.
func advance(f game.Field, from, goal vec, play bool) game.Action {
	if f.Blocks(from, goal) {
		goal = f.Gate()
	}
	return game.Action{Step: goal.Sub(from).Clip(game.SafeSpeed(play)), Play: play}
}

// intercept returns how soon, and where, a piper can come within reach of a
// free rat in the right half. It gives up at the limit, and returns a later time.
func intercept(f game.Field, piper vec, speed, reach float64, rat, stride vec, limit float64) (ticks float64, at vec) {
	for ticks < limit {
		at = f.Drift(rat, stride, ticks)
		gap := piper.Distance(at) - reach - float64(speed*ticks)
		if gap <= 0 {
			break
		}
		ticks += max(1, gap/(speed+game.WalkSpeed))
	}
	return ticks, at
}
