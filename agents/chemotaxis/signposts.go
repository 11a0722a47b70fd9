package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// signposts leads agents along a route by keeping its peaks alive.
type signposts struct {
	*planner
	route
}

func (s signposts) leads(w walker) bool {
	return int(w.age) < s.length() && s.stops[w.age].cell == w.cell
}

// steer lets a mind differ from the route's for as long as the steps agree.
func (s signposts) steer(w walker, next mind) walker {
	if w.mind == s.stops[w.age].mind {
		w.astray = w.age
	}
	w.age++
	want := s.stops[w.age]
	if w.wrong = next.heading() != want.mind.heading(); w.wrong {
		next = want.mind
	}
	w.cell, w.mind = want.cell, next
	return w
}

// culprit is the post nearest to where a walker's mind left the route's.
func (s signposts) culprit(w walker) post {
	age := w.astray
	if w.mind == s.stops[w.age].mind {
		age = w.age
	}
	gap := func(p post) int { return int(max(p.age-age, age-p.age)) }
	return slices.MinFunc(s.posts, func(a, b post) int { return gap(a) - gap(b) })
}

// propose renews that post: on its cell or, since peaks drift, near it.
func (s signposts) propose(w walker, turn, attempt int) cue {
	p := s.culprit(w)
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
		c.cell = s.stroll(c.cell, 1+s.random.IntN(3))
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
		// Another rota may be all that it needs.
		r.nearMissShare *= 0.7
		p.keepUp(r.nearMiss)
		return
	}
	q := p.drawRequest()
	found, ok := r.find(q)
	if !ok {
		return
	}
	if cells := r.collisions(found); len(cells) > 0 {
		for _, cell := range cells {
			r.toll[cell] += stepPrice + int32(q.postPrice)/int32(2*len(cells))
		}
		return
	}
	if len(found.posts) == 0 {
		p.consider(plan{schedule: schedule{first: p.now}})
		return
	}
	v := p.keepUp(found)
	r.learn(signposts{p, found}, v)
	if v.share < 1 && (v.share > r.nearMissShare || p.bound(r.nearMiss.length()) >= p.bestScore) {
		r.nearMiss, r.nearMissShare = found, v.share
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

// keepUp builds a schedule for a route.
func (p *planner) keepUp(found route) verdict {
	stream := p.needed * p.period
	g := signposts{p, found}
	e := effort{draws: 2 + p.random.IntN(2+min(p.routes, 12)), horizon: min(stream, 20+2*stream*len(found.posts)/p.budget), setbacks: 1, pardons: p.pardons(found.length())}
	v := p.timeline().build(g, p.rota(found), found.length(), e)
	if p.promising(v) {
		p.consider(plan{schedule: p.line.schedule, route: found})
	}
	return v
}

// rota is a draft that, on most tries, renews every post at fixed intervals. That
// keeps a peak from drifting so far that a new drop makes a second one beside it.
func (p *planner) rota(r route) schedule {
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
		for born := (p.now - 1) / p.period * p.period; born <= p.lastBirth(p.sight.Alive()); born += interval {
			if s.cost < p.budget {
				s.add(cue{born + 1 + int(post.age), post.cell, post.colour})
			}
		}
	}
	return s
}

// learn makes the posts dearer that needed much renewal, or could not be renewed.
func (r *router) learn(g signposts, v verdict) {
	renewals := map[post]float32{}
	for _, w := range v.mended {
		renewals[g.culprit(w)]++
	}
	for _, p := range g.posts {
		blame := max(renewals[p]-1, 0) / float32(len(v.mended)+1) * 2
		if slices.ContainsFunc(v.stuck, func(w walker) bool { return g.culprit(w) == p }) {
			blame++
		}
		for _, near := range g.stops[max(p.age-2, 0):min(int(p.age)+3, len(g.stops))] {
			for _, colour := range game.Colours {
				r.blame[near.cell][colour] += float32(blame / 4)
			}
		}
		r.blame[p.cell][p.colour] += float32(blame / 2)
	}
}
