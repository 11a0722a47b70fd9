package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

const (
	// stepPrice is the unit of a route's price.
	stepPrice    = 16
	maxPostPrice = 2000 * stepPrice
	noColour     = game.Colour(len(game.Colours))
)

// label is a way to reach a stop.
type label struct {
	stop
	// post was met on the parent's stop, unless it has noColour.
	post         post
	age, posts   int16
	lastPost     [len(game.Colours)]int16
	price        int32
	parent, next int32
}

// router finds routes by A* over cells and states.
type router struct {
	*planner
	// postPenalty makes the signposts that did badly dearer, and cellPenalty the cells
	// where agents ran into each other.
	postPenalty [][len(game.Colours)]float32
	cellPenalty []int32
	// lifetime is the number of turns for which a drop on a cell stays its peak.
	lifetime []float32
	openings []opening
	// nearMiss is the route that got farthest without finishing.
	nearMiss      route
	nearMissShare float64
	// cheapest holds the best price so far for each stop, plus one.
	cheapest []int32
	labels   []label
	// queue holds the first label of each estimated price; next links the others.
	queue []int32
}

func newRouter(p *planner) *router {
	cells := p.board.Cells()
	r := &router{planner: p, postPenalty: make([][len(game.Colours)]float32, cells), cellPenalty: make([]int32, cells)}
	r.cheapest = make([]int32, cells*(4*routeModes+1))
	r.lifetime, r.openings = p.lifetimes(), p.openings()
	return r
}

func (r *router) best(s stop) *int32 { return &r.cheapest[int(s.cell)*(4*routeModes+1)+int(s.state)] }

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
	r.labels, r.queue = append(r.labels[:0], label{stop: stop{cell: start}, post: post{colour: noColour}}), r.queue[:0]
	r.reach(q, 0, noColour, uncued.walk(b.Exits(start)))
	for i := range r.openings {
		r.open(q, &r.openings[i])
	}
	defer func() { r.spend(labelCost*len(r.labels) + len(r.queue)) }()
	for estimate := 0; estimate < len(r.queue); estimate++ {
		for r.queue[estimate] != 0 {
			at := r.queue[estimate]
			l := r.labels[at]
			r.queue[estimate] = l.next
			if l.price+1 > *r.best(l.stop) {
				continue
			}
			if l.cell == b.Target() {
				return r.trace(at), true
			}
			exits, cued := b.Exits(l.cell), l.state.mode().ttl == 0
			if cued || int(l.age) < r.uncuedSteps() {
				r.reach(q, at, noColour, l.state.walk(exits))
			}
			for _, colour := range game.Colours {
				if int(l.posts) < q.mostPosts && (colour != game.Blue || cued && !q.noBlue) {
					r.reach(q, at, colour, l.state.obey(colour, exits))
				}
			}
		}
	}
	return route{}, false
}

// open queues the stop at the end of an opening.
func (r *router) open(q request, o *opening) {
	extra := q.upkeep / o.lifetime
	if o.late {
		extra++
	}
	l := r.labels[0]
	l.posts, l.post, l.price = 1, o.post, r.postPrice(q, o.post, extra)
	for _, next := range o.steps {
		r.labels = append(r.labels, l)
		l = r.follow(int32(len(r.labels)-1), next)
	}
	if int(l.age)+r.board.Distance(l.cell) <= q.longest && l.state.mode().ttl == 0 {
		l.lastPost[game.Blue] = l.age
		r.push(l)
	}
}

// follow returns the label one step on from another.
func (r *router) follow(parent int32, next state) label {
	l := r.labels[parent]
	l.stop, l.parent, l.post = stop{r.board.Next(l.cell, next.heading()), next}, parent, post{colour: noColour}
	l.age++
	l.price += stepPrice + r.cellPenalty[l.cell]
	return l
}

// reach queues the stop that follows a label, with or without a signpost on that.
func (r *router) reach(q request, parent int32, colour game.Colour, next state) {
	from := &r.labels[parent]
	to := stop{r.board.Next(from.cell, next.heading()), next}
	if best := *r.best(to); best != 0 && best <= from.price+stepPrice+1 || int(from.age)+1+r.board.Distance(to.cell) > q.longest {
		return
	}
	if from.age > 0 && next.heading() == from.state.heading().Back() && r.jams(from) {
		return
	}
	l := r.follow(parent, next)
	if l.posts == 0 {
		// Blue draws uncued agents, so it counts as a blue signpost here.
		l.lastPost[game.Blue] = from.age
	}
	if colour != noColour {
		// Two peaks of one colour merge if they are close.
		gap := float32(from.age - from.lastPost[colour])
		l.post = post{from.age, from.cell, colour}
		l.price += r.postPrice(q, l.post, min(40/(gap*gap), 8)+q.upkeep/r.lifetime[from.cell])
		l.posts++
		l.lastPost[colour] = from.age
	}
	r.push(l)
}

// push queues a label, unless its stop is known at a lower price.
func (r *router) push(l label) {
	best := r.best(l.stop)
	if *best != 0 && *best <= l.price+1 {
		return
	}
	estimate := int(l.price) + stepPrice*(r.board.Distance(l.cell)-r.way)
	r.queue = append(r.queue, make([]int32, max(estimate+1-len(r.queue), 0))...)
	l.next = r.queue[estimate]
	*best, r.queue[estimate] = l.price+1, int32(len(r.labels))
	r.labels = append(r.labels, l)
}

// jams reports whether turning back would meet the next agent in a corridor.
func (r *router) jams(l *label) bool {
	for depth := 1; 2*depth < r.period; depth++ {
		l = &r.labels[l.parent]
		if l.age == 0 || r.board.Exits(l.cell).Count() > 2 {
			return false
		}
	}
	return r.needed > 1
}

// postPrice has some noise, so that each search finds another route.
func (r *router) postPrice(q request, p post, extra float32) int32 {
	hash := (uint32(p.cell)*4 + uint32(p.colour) + q.noise) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x85ebca6b
	return 1 + int32(min(q.postPrice*(1+extra+r.postPenalty[p.cell][p.colour]+float32(float32(hash>>24)/512)), maxPostPrice))
}

func (r *router) trace(at int32) (found route) {
	for l := r.labels[at]; ; l = r.labels[l.parent] {
		found.stops = append(found.stops, l.stop)
		if l.post.colour != noColour {
			found.posts = append(found.posts, l.post)
		}
		if l.age == 0 {
			break
		}
	}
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
