package mind

import (
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

// Learner is the game's handle on a Mind. In each cycle the game calls Wake, then
// Hear, the See methods with SeeCompany last, and Settle; and Did for the order.
// Sight comes after hearing because it overrules hearsay.
type Learner struct{ Mind }

// NewLearner returns an empty mind, which must be Reset before use.
func NewLearner(b *Briefing, badge Badge, scratch *Scratch) *Learner {
	buildings, roads := len(b.City.Buildings), len(b.City.Roads)
	l := &Learner{Mind{
		Briefing: b, Self: Person{Badge: badge}, scratch: scratch,
		Fires: newLeads(buildings, 32), Victims: newLeads(buildings, 32), Blockades: newLeads(roads, 32),
		fieryness: make([]fire.Fieryness, buildings), closures: make([]city.Closure, roads),
		search: newSearch(b), Heard: make([]Heard, 0, MaxSentences), inSight: make([]int16, 0, 16),
	}}
	if !badge.Centre {
		l.mates, l.claimants, l.regions = make([]mate, b.Team[badge.Kind]), city.NewSet(b.Team[badge.Kind]), newRegions(b.City)
	}
	for topic := range l.news {
		l.news[topic] = make([]News, 0, queueLengths[topic])
	}
	return l
}

// Reset forgets the last game. It is given where the agent's own kind start.
func (l *Learner) Reset(post int16, starts []city.Spot) {
	l.Post, l.Cycle, l.Last, l.Heading, l.announced = post, 0, Deed{}, city.Ref{}, announcement{}
	l.Fires.clear()
	l.Victims.clear()
	l.Blockades.clear()
	clear(l.fieryness)
	clear(l.closures)
	clear(l.mates)
	clear(l.claimants)
	for i := range min(len(l.mates), len(starts)) {
		l.mates[i].At = l.City.Locate(starts[i])
	}
	l.search.reset(l.City.From(post).Buildings)
	l.regions.reset(l.City)
	for topic := range l.news {
		l.news[topic] = l.news[topic][:0]
	}
}

// Wake starts a cycle.
func (l *Learner) Wake(cycle int16, self *Person, at city.Point) {
	l.dismissCrews()
	l.Self = *self
	l.Cycle, l.At = cycle, at
	l.Heard, l.inSight = l.Heard[:0], l.inSight[:0]
}

// SeeBuilding notes a building in close sight.
func (l *Learner) SeeBuilding(building int16, fieryness fire.Fieryness) {
	l.SeeFire(building, fieryness)
	l.search.rule(building)
	if lead := l.Victims.Find(building); lead != nil {
		lead.Seen, lead.Human, lead.Worth = l.Cycle, city.None, 0
		l.inSight = append(l.inSight, building)
	}
}

// SeeFire notes a building's fieryness, from near or far.
func (l *Learner) SeeFire(building int16, fieryness fire.Fieryness) {
	if l.fieryness[building] != fieryness {
		l.believeFire(building, fieryness, OwnEyes)
	}
}

func (m *Mind) believeFire(building int16, now fire.Fieryness, source Source) {
	was, b := m.fieryness[building], &m.City.Buildings[building]
	if m.Self.Kind == city.FireBrigade {
		m.reassess(b.Neighbours, m.atStake(building, now)-m.atStake(building, was))
	}
	m.fieryness[building] = now
	switch {
	case now.Alight() && !was.Alight():
		m.addFire(building, was, source)
	case was.Alight() && !now.Alight():
		// Many see it go out from afar; it is for those beside it to say so.
		if m.Fires.Find(building).Aired > 0 && (source != OwnEyes || m.At.Within(b.At, city.HoseRange)) {
			m.post(FireNews, News{Kind: radio.NotBurning, Subject: city.BuildingRef(building), Source: source})
		}
		m.Fires.remove(building)
	}
	if now != fire.Intact && now != fire.WaterDamaged {
		m.search.rule(building)
	}
}

// reassess changes the worth of the fires among some buildings.
func (m *Mind) reassess(buildings []int16, change int32) {
	if change == 0 {
		return
	}
	for _, building := range buildings {
		if lead := m.Fires.Find(building); lead != nil {
			lead.Worth += change
		}
	}
}

func (m *Mind) addFire(building int16, was fire.Fieryness, source Source) {
	b, now := &m.City.Buildings[building], m.fieryness[building]
	// A fire that shows from afar, or has eaten into its building, is not new.
	age := [...]int16{fire.Heating: 0, fire.Burning: 10, fire.Inferno: 18}[now]
	if was != fire.Intact {
		age = 0
	} else if source == OwnEyes && m.FireSight > 0 {
		age = max(age, int16(min(m.At.Distance(b.At)/m.FireSight, 10)))
	}
	lead, outbreak := m.Fires.add(building, max(m.Cycle-age, 1)), was == fire.Intact
	for _, neighbour := range b.Neighbours {
		outbreak = outbreak && m.fieryness[neighbour] == fire.Intact
		if m.Self.Kind == city.FireBrigade {
			lead.Worth += m.atStake(neighbour, m.fieryness[neighbour])
		}
	}
	// Whoever comes to one fire sees those beside it, so only the first is news.
	if outbreak {
		lead.Aired = m.Cycle
		m.post(FireNews, News{Kind: radio.StartsBurning + radio.Kind(now-fire.Heating), Subject: city.BuildingRef(building), Source: source})
	}
}

// atStake is the floor area, in m², that would be lost if a building caught fire.
func (m *Mind) atStake(building int16, fieryness fire.Fieryness) int32 {
	b := &m.City.Buildings[building]
	if fieryness.Alight() || b.Use != city.Ordinary {
		return 0
	}
	return int32(int64(b.TotalArea) * fieryness.Thirds() / 300)
}

// blockadeMemory is the cycles for which a closed road that is neither seen nor
// heard of again is still avoided. By then the police have most likely been there.
const blockadeMemory = 20

// SeeRoad notes a road in close sight.
func (l *Learner) SeeRoad(road int16, closure city.Closure, block int32) {
	if l.closures[road] != closure {
		l.believeRoad(road, closure, OwnEyes)
	}
	if closure != city.Open {
		lead := l.Blockades.Find(road)
		lead.Seen, lead.Deadline = l.Cycle, l.Cycle+blockadeMemory
		if l.Self.Kind == city.PoliceForce {
			lead.Work = int16(min(l.City.Roads[road].OpeningCost(block), Cycles))
		}
	}
}

func (m *Mind) believeRoad(road int16, now city.Closure, source Source) {
	news := News{Kind: radio.Passable, Subject: city.RoadRef(road), Source: source}
	lead := m.Blockades.Find(road)
	if lead == nil {
		lead = m.Blockades.add(road, m.Cycle)
		lead.Work = int16(min(m.City.Roads[road].OpeningCost(m.City.Roads[road].Width), Cycles))
	}
	lead.Deadline, news.Pressing = m.Cycle+blockadeMemory, lead.Aired > 0
	if now == city.Open {
		m.Blockades.remove(road)
	} else {
		news.Kind = radio.Blocked + radio.Kind(now%city.Closed)
	}
	m.setClosure(road, now)
	m.post(RoadNews, news)
}

func (m *Mind) seeVictim(p *Person) {
	building := p.Spot.Place.Index
	lead := m.Victims.Find(building)
	if lead == nil {
		lead = m.Victims.add(building, m.Cycle)
		lead.Seen, m.inSight = m.Cycle, append(m.inSight, building)
	}
	deadline := injury.Forecast(m.Cycle-1, p.HP, p.Damage)
	if p.Kind != city.Civilian {
		// A platoon is worth digging out for its work, even if it is not hurt.
		deadline = min(deadline, Cycles)
	}
	seen := Lead{Work: int16(p.Buriedness), Deadline: deadline, Human: p.Human}
	if lead.Worth++; lead.Human == city.None || m.triage(&seen) < m.triage(lead) {
		lead.Work, lead.Deadline, lead.Human = seen.Work, seen.Deadline, seen.Human
	}
}

// triage orders the victims of one building: lightly buried before deeply, and
// last those who need no help or are beyond it.
func (m *Mind) triage(victim *Lead) int64 {
	rank := int64(victim.Work)<<32 | int64(victim.Deadline)<<16 | int64(victim.Human)
	if victim.Deadline > Cycles || victim.Deadline < m.Cycle+victim.Work/2 {
		rank += 1 << 48
	}
	return rank
}

// Settle draws the conclusions from all that came in since Wake.
func (l *Learner) Settle() {
	for _, building := range l.inSight {
		l.concludeSearch(building)
	}
	if l.Cycle%2 == 0 {
		l.forgetBlockades()
	}
	if l.Self.Centre {
		return
	}
	l.findExits()
	l.countCrews()
	l.news[Requests] = l.news[Requests][:0]
	if l.Stopped() {
		here := l.Self.Spot.Place
		l.post(Requests, News{Kind: radio.Clear, Subject: here, Said: l.Blockades.Find(here.Index).Aired, Pressing: !l.reachesPlace(l.Heading)})
	}
	if l.Self.Kind == city.PoliceForce {
		l.noteFiresReached()
	}
}

func (m *Mind) concludeSearch(building int16) {
	lead, news := m.Victims.Find(building), News{Kind: radio.NobodyBuried, Subject: city.BuildingRef(building)}
	switch {
	case lead.Human == city.None:
		m.Victims.remove(building)
	case lead.Since == m.Cycle && lead.Aired == 0:
		news.Kind, news.Deadline = victimKind(lead.Work), lead.Deadline
		m.search.explainCries(m.City, building)
	default:
		return
	}
	m.post(VictimNews, news)
}

func (m *Mind) forgetBlockades() {
	for _, lead := range slices.Backward(m.Blockades.All) {
		if lead.Deadline <= m.Cycle {
			m.Blockades.remove(lead.Index)
			m.setClosure(lead.Index, city.Open)
		}
	}
}

// noteFiresReached counts a fire as visited once the agent has been near it.
func (m *Mind) noteFiresReached() {
	for i := range m.Fires.All {
		if lead := &m.Fires.All[i]; m.At.Within(m.City.Sites[lead.Index], 2*city.HoseRange) {
			lead.Seen = m.Cycle
		}
	}
}

// Did notes the agent's own order.
func (l *Learner) Did(deed Deed, speech []Speech) {
	if l.Last = deed; deed.Command == Move {
		l.Heading = deed.Target
	}
	l.ageNews(speech)
}
