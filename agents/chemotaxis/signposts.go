package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// signposts leads agents along a route by renewing its peaks.
type signposts struct {
	*planner
	route
}

func (s signposts) leads(w walker) bool {
	return int(w.age) < s.length() && s.stops[w.age].cell == w.cell
}

// steer lets a state differ from the route's for as long as the steps agree.
func (s signposts) steer(w walker, next state) walker {
	if w.state == s.stops[w.age].state {
		w.astray = w.age
	}
	w.age++
	want := s.stops[w.age]
	w.wrong = next.heading() != want.state.heading()
	if w.wrong {
		next = want.state
	}
	w.cell, w.state = want.cell, next
	return w
}

// failedPost is the post nearest to where a walker's state left the route's.
func (s signposts) failedPost(w walker) post {
	age := w.astray
	if w.state == s.stops[w.age].state {
		age = w.age
	}
	gap := func(p post) int { return int(max(p.age-age, age-p.age)) }
	return slices.MinFunc(s.posts, func(a, b post) int { return gap(a) - gap(b) })
}

// propose renews that post: on its cell or, since peaks drift, near it.
func (s signposts) propose(w walker, turn, attempt int) cue {
	p := s.failedPost(w)
	if attempt > 4 && s.random.IntN(5) == 0 {
		p = s.posts[s.random.IntN(len(s.posts))]
	}
	c := cue{turn - int(max(w.age-p.age, 0)), p.cell, p.colour}
	if attempt == lastResort {
		return c
	}
	if attempt == 1 && p.age == 0 {
		return cue{turn, w.cell, p.colour}
	}
	c.turn -= s.random.IntN(4 + attempt)
	switch s.random.IntN(4) {
	case 0:
		c.cell = s.stops[min(max(int(p.age)+s.random.IntN(9)-4, 0), len(s.stops)-1)].cell
	case 1:
		c.cell = s.randomWalk(c.cell, 1+s.random.IntN(3))
	}
	return c
}

// trySignposts finds a route that would beat the best plan, and builds it.
func (p *planner) trySignposts() {
	if p.router == nil {
		p.router = newRouter(p)
	}
	r := p.router
	p.routes++
	if r.nearMissShare > 0 && p.bound(r.nearMiss.length()) < p.bestScore && p.random.IntN(6) == 0 {
		// Another draft may be all that it needs.
		r.nearMissShare *= 0.7
		p.maintain(r.nearMiss)
		return
	}
	q := p.drawRequest()
	found, ok := r.find(q)
	if !ok {
		return
	}
	if cells := r.collisions(found); len(cells) > 0 {
		for _, cell := range cells {
			r.cellPenalty[cell] += stepPrice + int32(q.postPrice)/int32(2*len(cells))
		}
		return
	}
	if len(found.posts) == 0 {
		p.consider(plan{schedule: schedule{first: p.now}})
		return
	}
	result := p.maintain(found)
	r.learn(signposts{p, found}, result)
	if result.share < 1 && (result.share > r.nearMissShare || p.bound(r.nearMiss.length()) >= p.bestScore) {
		r.nearMiss, r.nearMissShare = found, result.share
	}
}

// drawRequest asks first for a shortest route, then for the simplest until one
// finishes, and from then on for anything between.
func (p *planner) drawRequest() request {
	stream := p.needed * p.period
	slack := max(min(p.cutoff()-1-p.bound(p.way), 5*p.way+100, longestRoute-p.way), 0)
	q := request{
		mostPosts: min(p.budget/(1+stream/600), 60),
		upkeep:    float32(min(stream, 200) * (1 + p.random.IntN(4)) / 4),
		noise:     p.random.Uint32(),
		// In a long game blue spreads to the start, and draws the newborns.
		noBlue: p.random.IntN(600) < min(100+stream, 500),
	}
	switch draw := p.random.IntN(8); {
	case p.routes == 1:
		slack = 0
	case !finishes(p.bestScore) && draw < 6:
		q.mostPosts = min(q.mostPosts, 1+p.random.IntN(2+p.routes/8))
	case draw == 0 || draw == 7:
		slack = 0
	case draw > 2:
		slack = p.random.IntN(slack + 1)
	}
	q.longest, q.postPrice = p.way+slack, float32(stepPrice*(1+p.random.IntN(2+slack)))
	return q
}

// maintain builds a schedule for a route.
func (p *planner) maintain(found route) buildResult {
	stream := p.needed * p.period
	g := signposts{p, found}
	options := buildOptions{
		draws:     2 + p.random.IntN(2+min(p.routes, 12)),
		horizon:   min(stream, 20+2*stream*len(found.posts)/p.budget),
		retries:   1,
		tolerated: p.drawTolerated(found.length()),
	}
	result := p.timeline().build(g, p.periodicDraft(found), found.length(), options)
	if p.promising(result) {
		p.consider(plan{schedule: p.line.schedule, route: found})
	}
	return result
}

// periodicDraft is a draft that, on most tries, renews every post at fixed intervals. That
// keeps a peak from drifting so far that a new drop makes a second one beside it.
func (p *planner) periodicDraft(r route) schedule {
	const shortest = 15
	s := schedule{first: p.now}
	rounds := p.budget * (30 + p.random.IntN(60)) / 100 / len(r.posts)
	// With no gap in the stream, a drop on the route nudges the agent next to it.
	if rounds < 2 || p.period == 1 || p.random.IntN(4) == 0 {
		return s
	}
	interval := (max(p.needed/rounds, shortest/p.period) + 1) * p.period
	for _, post := range r.posts {
		// Each drop lands under an agent.
		for born := (p.now - 1) / p.period * p.period; born <= p.lastBirth(p.known.Alive()); born += interval {
			if s.cost < p.budget {
				s.add(cue{born + 1 + int(post.age), post.cell, post.colour})
			}
		}
	}
	return s
}

// learn makes the posts dearer that needed much renewal, or could not be renewed.
func (r *router) learn(g signposts, result buildResult) {
	renewals := map[post]float32{}
	for _, w := range result.fixed {
		renewals[g.failedPost(w)]++
	}
	for _, p := range g.posts {
		penalty := max(renewals[p]-1, 0) / float32(len(result.fixed)+1) * 2
		if slices.ContainsFunc(result.stuck, func(w walker) bool { return g.failedPost(w) == p }) {
			penalty++
		}
		for _, near := range g.stops[max(p.age-2, 0):min(int(p.age)+3, len(g.stops))] {
			for _, colour := range game.Colours {
				r.postPenalty[near.cell][colour] += float32(penalty / 4)
			}
		}
		r.postPenalty[p.cell][p.colour] += float32(penalty / 2)
	}
}
