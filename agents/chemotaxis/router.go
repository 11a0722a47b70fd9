package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

const (
	// stepPrice is the unit of a route's price.
	stepPrice = 16
	noColour  = game.Colour(len(game.Colours))
)

// label is a way to reach a stop.
type label struct {
	stop
	// colour is the signpost that was met on the parent's stop, if any.
	colour       game.Colour
	age, posts   int16
	lastPost     [len(game.Colours)]int16
	price        int32
	parent, next int32
}

// router finds routes by A* over cells and minds.
type router struct {
	*planner
	// blame makes the signposts that did badly dearer, and toll the cells where
	// agents ran into each other.
	blame [][len(game.Colours)]float32
	toll  []int32
	// lifetime is the number of turns for which a drop on a cell stays its peak.
	lifetime []float32
	// cheapest holds the best price so far for each stop, plus one.
	cheapest []int32
	labels   []label
	// queue holds the first label of each estimated price; next links the others.
	queue []int32
}

func newRouter(p *planner) *router {
	cells := p.board.Cells()
	r := &router{planner: p, blame: make([][len(game.Colours)]float32, cells), toll: make([]int32, cells)}
	r.cheapest = make([]int32, cells*(4*routeGaits+1))
	r.lifetime = p.lifetimes()
	return r
}

func (r *router) best(s stop) *int32 { return &r.cheapest[int(s.cell)*(4*routeGaits+1)+int(s.mind)] }

// request bounds a search. A signpost costs about postPrice.
type request struct {
	longest, mostPosts int
	postPrice          float32
	noise              uint32
	noBlue             bool
	// upkeep is about the number of turns for which a signpost must stand.
	upkeep float32
}

// find returns a cheap route within the bounds.
func (r *router) find(q request) (route, bool) {
	for _, l := range r.labels {
		*r.best(l.stop) = 0
	}
	b, start := r.board, r.board.Start()
	r.labels, r.queue = append(r.labels[:0], label{stop: stop{cell: start}}), r.queue[:0]
	r.reach(q, 0, noColour, uncued.walk(b.Exits(start)))
	for _, way := range game.Directions {
		if b.Exits(start).Has(way) {
			r.reach(q, 0, game.Red, setOff(game.Red, cruising, way))
			r.reach(q, 0, game.Green, setOff(game.Green, cruising, way))
		}
	}
	// One agent that loses patience can jam the rest, and a long stream has more chances to.
	patientSteps := 170 + 1800/max(r.needed, 10)
	defer func() { r.spend(labelCost*len(r.labels) + len(r.queue)) }()
	for estimate := 0; estimate < len(r.queue); estimate++ {
		for r.queue[estimate] != 0 {
			at := r.queue[estimate]
			l := r.labels[at]
			if r.queue[estimate] = l.next; l.price+1 > *r.best(l.stop) {
				continue
			}
			if l.cell == b.Target() {
				return r.trace(at), true
			}
			exits, cued := b.Exits(l.cell), l.mind.gait().patience == 0
			if l.age == 1 && l.colour != noColour {
				// The drop that set the agent off is its first signpost too.
				r.reach(q, at, noColour, l.mind.obey(l.colour, exits))
				continue
			}
			if cued || int(l.age) < patientSteps {
				r.reach(q, at, noColour, l.mind.walk(exits))
			}
			for _, colour := range game.Colours {
				if int(l.posts) < q.mostPosts && (colour != game.Blue || cued && !q.noBlue) {
					r.reach(q, at, colour, l.mind.obey(colour, exits))
				}
			}
		}
	}
	return route{}, false
}

// reach queues the stop that follows a label, unless it is known at a lower price.
func (r *router) reach(q request, parent int32, colour game.Colour, next mind) {
	from := &r.labels[parent]
	to := stop{r.board.Next(from.cell, next.heading()), next}
	distance := r.board.Distance(to.cell)
	if int(from.age)+1+distance > q.longest || from.age > 0 && next.heading() == from.mind.heading().Back() && r.jams(from) {
		return
	}
	price, best := from.price+stepPrice+r.toll[to.cell], r.best(to)
	if *best != 0 && *best <= price+1 {
		return
	}
	l := label{stop: to, colour: colour, age: from.age + 1, posts: from.posts, lastPost: from.lastPost, parent: parent}
	if colour != noColour {
		price += r.postPrice(q, from, colour, to.cell)
		l.posts++
		l.lastPost[colour] = from.age
	}
	if from.posts == 0 {
		// Blue draws uncued agents, as if the last of it were here.
		l.lastPost[game.Blue] = from.age
	}
	if *best != 0 && *best <= price+1 {
		return
	}
	estimate := int(price) + stepPrice*(distance-r.board.Distance(r.board.Start()))
	r.queue = append(r.queue, make([]int32, max(estimate+1-len(r.queue), 0))...)
	l.price, l.next = price, r.queue[estimate]
	*best, r.queue[estimate] = price+1, int32(len(r.labels))
	r.labels = append(r.labels, l)
}

// jams reports whether turning back would meet the next agent in a corridor.
func (r *router) jams(l *label) bool {
	for depth := 1; 2*depth < r.period; depth++ {
		if l = &r.labels[l.parent]; l.age == 0 || r.board.Exits(l.cell).Count() > 2 {
			return false
		}
	}
	return r.needed > 1
}

// postPrice is higher close to the last post of a colour, since two peaks merge.
func (r *router) postPrice(q request, from *label, colour game.Colour, next game.Cell) int32 {
	cell, crowding := next, float32(0)
	if from.age > 0 {
		gap := float32(from.age - from.lastPost[colour])
		cell, crowding = from.cell, min(40/(gap*gap), 8)
	}
	hash := (uint32(cell)*4 + uint32(colour) + q.noise) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x85ebca6b
	return 1 + int32(q.postPrice*(1+crowding+q.upkeep/r.lifetime[cell]+r.blame[cell][colour]+float32(float32(hash>>24)/512)))
}

func (r *router) trace(at int32) (found route) {
	for ; at != 0; at = r.labels[at].parent {
		l, parent := r.labels[at], r.labels[r.labels[at].parent]
		found.stops = append(found.stops, l.stop)
		if l.colour != noColour && l.parent == 0 {
			found.posts = append(found.posts, post{0, l.cell, l.colour})
		} else if l.colour != noColour {
			found.posts = append(found.posts, post{int(parent.age), parent.cell, l.colour})
		}
	}
	found.stops = append(found.stops, r.labels[0].stop)
	slices.Reverse(found.stops)
	slices.Reverse(found.posts)
	return found
}

// collisions lists the cells on which a stream would run into itself.
func (r *router) collisions(found route) (cells []game.Cell) {
	visits := map[game.Cell][]int{}
	for age, s := range found.stops {
		for _, earlier := range visits[s.cell] {
			// An agent is stopped by a younger one that is on the cell, or about to leave it.
			if gap := age - earlier; gap >= r.period && gap%r.period <= 1 && gap/r.period < r.needed {
				cells = append(cells, s.cell)
			}
		}
		visits[s.cell] = append(visits[s.cell], age)
	}
	r.spend(labelCost * len(found.stops))
	return cells
}
