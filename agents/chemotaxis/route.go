package chemotaxis

import (
	"math"

	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
)

// route is the way that every agent takes, given some signposts.
type route struct {
	// stops holds where an agent is at each age, and its state on arriving there.
	stops []stop
	posts []post
}

type stop struct {
	cell  game.Cell
	state state
}

// post is a peak that agents meet at an age. At age 0 it lies near the start.
type post struct {
	age    int16
	cell   game.Cell
	colour game.Colour
}

// longestRoute keeps an agent's age on a route within its type.
const longestRoute = math.MaxInt16 - 1

func (r route) length() int { return len(r.stops) - 1 }

func (r *route) codec(c *codec.Codec, b *game.Board) {
	codec.Each(c, &r.stops, func(s *stop) {
		c.Values(&s.cell, &s.state)
		c.Require(isOpen(b, s.cell) && s.state <= lastState, "a route leaves the board")
	})
	codec.Each(c, &r.posts, func(p *post) {
		c.Values(&p.age, &p.cell, &p.colour)
		c.Require(p.age >= 0 && int(p.age) < r.length() && isOpen(b, p.cell) && p.colour <= game.Blue, "a signpost is off its route")
	})
	if c.OK() && len(r.posts) > 0 {
		c.Require(r.length() <= longestRoute && r.stops[r.length()].cell == b.Target(), "a route misses the target")
	}
}
