package chemotaxis

import (
	"math"

	game "hamelin/envs/chemotaxis"
	"hamelin/internal/diffusion"
)

// walker is an agent in a timeline. It has four fields, the most that the compiler
// keeps in registers.
type walker struct {
	cell game.Cell
	ages
	state state
	// wrong says that its last step had to be corrected.
	wrong bool
}

// ages counts a walker's steps. A guide may note in astray the age at which it went wrong.
type ages struct{ age, astray int16 }

// guide knows where the agents should go, and which drops might make them.
type guide interface {
	// leads reports whether an agent that is already alive can be led.
	leads(w walker) bool
	// steer moves a walker that has chosen next. If that is wrong, it takes the
	// right step instead.
	steer(w walker, next state) walker
	// propose draws a drop that may keep a walker from going wrong on this turn.
	propose(w walker, turn, attempt int) cue
}

// lastResort is the attempt that asks for the surest and shortest-lived cue.
const lastResort = 0

// cue is one colour dropped on a cell on a turn.
type cue struct {
	turn   int
	cell   game.Cell
	colour game.Colour
}

// frame is one turn: the field after the drop, and the walkers around their moves.
type frame struct {
	field         *game.Field
	before, after []walker
}

// timeline plays a schedule forward with every wrong step corrected. So the
// walkers never collide, and each mistake shows on its own. It keeps the latest
// frames, and works out again only what a changed drop affects.
type timeline struct {
	*planner
	guide    guide
	schedule schedule
	frames   []frame
	// lastBirth is the turn at whose end the last needed agent spawns.
	lastBirth int
	// Frames before these turns hold valid planes and walkers.
	planesTo  [len(game.Colours)]int
	walkersTo int
	// reached is the latest turn that ever had a frame.
	reached int

	present *game.Field
	trial   diffusion.Plane
	walkers []walker
	sense   game.Sense
}

func newTimeline(p *planner) *timeline {
	const mostFrames, mostCells = 256, 1 << 20
	t := &timeline{planner: p, frames: make([]frame, min(mostFrames, mostCells/p.board.Cells())), present: p.board.NewField()}
	t.trial = p.board.NewField()[0]
	p.known.CopyField(t.present)
	t.sense.Random = noChance
	return t
}

// restart begins at the present turn.
func (t *timeline) restart(g guide, draft schedule) {
	t.guide, t.schedule, t.reached = g, draft, t.now
	t.planesTo, t.walkersTo = [...]int{t.now, t.now, t.now}, t.now
	first := t.slot(t.now)
	first.before = first.before[:0]
	for i, memory := range t.memories {
		a := t.known.Agent(i)
		age := int16(min(t.now-1-int(a.Born), math.MaxInt16))
		if w := (walker{cell: a.Cell, ages: ages{age, age}, state: state(memory)}); len(first.before) < t.needed && g.leads(w) {
			first.before = append(first.before, w)
		}
	}
	t.lastBirth = t.planner.lastBirth(len(first.before))
}

// abandon gives up on a walker, so that one more must be born. The turn must not be
// after the last birth.
func (t *timeline) abandon(turn int) {
	t.lastBirth += t.period
	t.walkersTo = turn + 1
}

func (t *timeline) slot(turn int) *frame {
	f := &t.frames[(turn-t.now)%len(t.frames)]
	if f.field == nil {
		f.field = t.board.NewField()
	}
	return f
}

// earliest is the first turn whose drop can still be changed.
func (t *timeline) earliest() int {
	if oldest := t.reached - len(t.frames) + 1; oldest > t.now {
		return oldest + 1
	}
	return t.now
}

// frame brings the timeline up to a turn, from earliest on.
func (t *timeline) frame(turn int) *frame {
	t.reached = max(t.reached, turn)
	for ; t.walkersTo <= turn; t.walkersTo++ {
		now, f := t.walkersTo, t.slot(t.walkersTo)
		for _, colour := range game.Colours {
			if t.planesTo[colour] > now {
				continue
			}
			plane := &f.field[colour]
			if now == t.now {
				plane.CopyFrom(&t.present[colour])
				t.applyDrop(plane, colour, now)
			} else {
				plane.CopyFrom(&t.slot(now - 1).field[colour])
				t.diffuse(plane, colour, now)
				t.spend(t.planeCost)
			}
			t.planesTo[colour] = now + 1
		}
		if now > t.now {
			f.before = t.carryOver(f.before[:0], t.slot(now-1).after, now-1)
		}
		f.after = f.after[:0]
		for _, w := range f.before {
			t.sense.Read(t.board, f.field, w.cell)
			f.after = append(f.after, t.guide.steer(w, nextState(&t.sense, w.state)))
		}
		t.spend(stepCost * (1 + len(f.before)))
	}
	return t.slot(turn)
}

// diffuse takes a plane on to a turn.
func (t *timeline) diffuse(plane *diffusion.Plane, colour game.Colour, turn int) {
	plane.Step()
	t.applyDrop(plane, colour, turn)
	t.spend(t.planeCost)
}

func (t *timeline) applyDrop(plane *diffusion.Plane, colour game.Colour, turn int) {
	if drop := t.schedule.at(turn); drop.Doses[colour] > 0 {
		plane.Set(int(drop.Cell), 1)
	}
}

// carryOver appends the walkers that go on after a turn, and the one born at its end.
func (t *timeline) carryOver(next, after []walker, turn int) []walker {
	for _, w := range after {
		if w.cell != t.board.Target() {
			next = append(next, w)
		}
	}
	if turn <= t.lastBirth && turn%t.period == 0 {
		next = append(next, walker{cell: t.board.Start()})
	}
	return next
}

// change replaces a turn's drop.
func (t *timeline) change(turn int, drop game.Drop) {
	for colour, old := range t.schedule.at(turn).Doses {
		if old > 0 || drop.Doses[colour] > 0 {
			t.planesTo[colour], t.walkersTo = min(t.planesTo[colour], turn), min(t.walkersTo, turn)
		}
	}
	t.schedule.set(turn, drop)
}

const rejected = math.MaxInt

// evaluate counts the mistakes that would remain up to horizon turns after a turn if
// a cue were added, nearer ones weighing more. It rejects a cue that causes a
// mistake before that turn, removes none on it, or would not score below best.
func (t *timeline) evaluate(c cue, turn, horizon, best int) int {
	f := t.slot(c.turn)
	t.trial.CopyFrom(&f.field[c.colour])
	t.trial.Set(int(c.cell), 1)
	t.walkers = append(t.walkers[:0], f.before...)
	score := 0
	for now := c.turn; now <= turn+horizon && (len(t.walkers) > 0 || now <= t.lastBirth); now++ {
		f = t.slot(now)
		if now > c.turn {
			t.diffuse(&t.trial, c.colour, now)
		}
		mistakes, withoutCue := 0, 0
		for i, w := range t.walkers {
			if w == f.before[i] && !t.affects(w.cell, c, now, f) {
				t.walkers[i] = f.after[i]
			} else {
				t.sense.Read(t.board, f.field, w.cell)
				t.trial.Around(int(w.cell), game.Threshold, &t.sense.Levels[c.colour])
				t.walkers[i] = t.guide.steer(w, nextState(&t.sense, w.state))
				t.spend(stepCost)
			}
			if t.walkers[i].wrong {
				mistakes++
			}
			if f.after[i].wrong {
				withoutCue++
			}
		}
		t.spend(stepCost / 5 * (1 + len(t.walkers)))
		score += mistakes * (2*horizon + turn - now)
		if now < turn && mistakes > withoutCue || now == turn && mistakes >= withoutCue || score >= best {
			return rejected
		}
		t.walkers = t.carryOver(t.walkers[:0], t.walkers, now)
	}
	return score
}

// affects reports whether a cue on trial may change what is sensed on a cell.
func (t *timeline) affects(at game.Cell, c cue, now int, f *frame) bool {
	// For a few turns a drop's edge is steep, so a cell's own level says little of its neighbours'.
	const young, negligible = 8, 1e-6
	if age := now - c.turn; age < young {
		gap := t.board.Distance(at) - t.board.Distance(c.cell)
		return max(gap, -gap) <= age+1
	}
	return t.trial.At(int(at))-f.field[c.colour].At(int(at)) > negligible
}
