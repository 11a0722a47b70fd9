package belief

import (
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// Updater is the rules' handle on a Belief. In each cycle they call BeginCycle, then
// Hear, the See methods with SeeCrowd last, and EndCycle; and NoteOrder once the
// agent has acted. Sight comes after hearing because it overrules hearsay.
type Updater struct{ Belief }

// NewUpdaters returns empty beliefs for a game's agents, which must be Reset before use. The
// caller fills in starts before each Reset.
func NewUpdaters(s *Static, agents []AgentID, starts []city.Spot) []Updater {
	bytes := 0
	for _, agent := range agents {
		bytes += s.tableBytes(agent)
	}
	updaters, tables := make([]Updater, len(agents)), make([]byte, bytes)
	shared := &scratch{links: make([]city.Link, 0, len(s.City.Nodes)), costs: city.NewCostCache(s.City)}
	for i, agent := range agents {
		u, size := &updaters[i], s.tableBytes(agent)
		u.Static, u.Self.AgentID, u.Starts, u.scratch = s, agent, starts, shared
		u.placeTables(tables[:size])
		u.makeLists()
		tables = tables[size:]
	}
	return updaters
}

func (u *Updater) makeLists() {
	for _, targets := range []*Targets{&u.Fires, &u.Victims, &u.Blockades} {
		targets.All = make([]Target, 0, 16)
	}
	u.search.suspects, u.victimsInSight = make([]int16, 0, maxSuspects), make([]int16, 0, 16)
	u.Heard, u.Sightings = make([]Heard, 0, act.MaxSentences), make([]Sighting, 0, 8)
	if !u.Self.Centre {
		u.Mates = make([]Mate, u.Team[u.Self.Kind])
		u.claimants = city.NewSet(len(u.Mates))
		u.regions.spare = make([]int16, 0, 64)
	}
	for topic := range u.news {
		u.news[topic] = make([]News, 0, queueLengths[topic])
	}
}

// Reset forgets the last game.
func (u *Updater) Reset() {
	u.Cycle, u.Last, u.Destination, u.Announced = 0, act.Action{}, city.Ref{}, Announcement{}
	u.Sightings, u.mentions = u.Sightings[:0], mentions{}
	u.Fires.All, u.Victims.All, u.Blockades.All = u.Fires.All[:0], u.Victims.All[:0], u.Blockades.All[:0]
	u.search.suspects, u.search.searched = u.search.suspects[:0], 0
	clear(u.tables)
	clear(u.claimants)
	starts := u.Starts[u.FirstOf(u.Self.Kind):]
	for slot := range u.Mates {
		u.Mates[slot] = Mate{At: u.City.Locate(starts[slot])}
	}
	u.regions.reset(u.City)
	for topic := range u.news {
		u.news[topic] = u.news[topic][:0]
	}
	if u.Cache != nil {
		u.Cache.Clear()
	}
}

// BeginCycle gives the agent the time and its own state.
func (u *Updater) BeginCycle(cycle int16, self *Person, at city.Point) {
	u.clearCrews()
	u.Self = *self
	u.Cycle, u.At = cycle, at
	u.Heard, u.victimsInSight = u.Heard[:0], u.victimsInSight[:0]
}

// SeeBuilding notes a building in close sight.
func (u *Updater) SeeBuilding(building int16, fieryness fire.Fieryness) {
	u.SeeFire(building, fieryness)
	u.search.markSearched(building)
	if victim := u.Victims.Find(building); victim != nil {
		victim.Seen, victim.Human, victim.Worth = u.Cycle, city.None, 0
		u.forgetSightings(building)
		u.victimsInSight = append(u.victimsInSight, building)
	}
}

// SeeFire notes a building's fieryness, from near or far.
func (u *Updater) SeeFire(building int16, fieryness fire.Fieryness) {
	if u.fieryness[building] != fieryness {
		u.believeFire(building, fieryness, OwnEyes)
	}
}

func (b *Belief) believeFire(building int16, now fire.Fieryness, source Source) {
	was, site := b.fieryness[building], &b.City.Buildings[building]
	if b.Self.Kind == city.FireBrigade {
		b.addWorth(site.Neighbours, b.areaAtStake(building, now)-b.areaAtStake(building, was))
	}
	b.fieryness[building] = now
	switch {
	case now.Alight() && !was.Alight():
		b.addFire(building, was, source)
	case was.Alight() && !now.Alight():
		// Many see a fire go out from afar, so it is news only to those beside it.
		if b.Fires.Find(building).Reported > 0 && (source != OwnEyes || b.At.Within(site.At, city.HoseRange)) {
			b.addNews(FireNews, News{Kind: radio.NotBurning, Subject: city.BuildingRef(building), Source: source})
		}
		b.Fires.remove(building)
	}
	if now != fire.Intact && now != fire.WaterDamaged {
		b.search.markSearched(building)
	}
}

// addWorth changes the Worth of the fires among some buildings.
func (b *Belief) addWorth(buildings []int16, change int32) {
	if change == 0 {
		return
	}
	for _, building := range buildings {
		if target := b.Fires.Find(building); target != nil {
			target.Worth += change
		}
	}
}

func (b *Belief) addFire(building int16, was fire.Fieryness, source Source) {
	site, now := &b.City.Buildings[building], b.fieryness[building]
	// A fire that shows from afar, or has reached a later stage, is not new.
	age := [...]int16{fire.Heating: 0, fire.Burning: 10, fire.Inferno: 18}[now]
	if was != fire.Intact {
		age = 0
	} else if source == OwnEyes && b.FireSight > 0 {
		age = max(age, int16(min(b.At.Distance(site.At)/b.FireSight, 10)))
	}
	target := b.Fires.add(building, max(b.Cycle-age, 1))
	outbreak := was == fire.Intact
	for _, neighbour := range site.Neighbours {
		outbreak = outbreak && b.fieryness[neighbour] == fire.Intact
		if b.Self.Kind == city.FireBrigade {
			target.Worth += b.areaAtStake(neighbour, b.fieryness[neighbour])
		}
	}
	// Whoever comes to one fire sees those beside it, so only the first is news.
	if outbreak {
		target.Reported = b.Cycle
		b.addNews(FireNews, News{Kind: radio.StartsBurning + radio.Kind(now-fire.Heating), Subject: city.BuildingRef(building), Source: source})
	}
}

// areaAtStake is the floor area, in m², that would be lost if a building caught fire.
func (b *Belief) areaAtStake(building int16, fieryness fire.Fieryness) int32 {
	site := &b.City.Buildings[building]
	if fieryness.Alight() || site.Use != city.Ordinary {
		return 0
	}
	return int32(int64(site.TotalArea) * fieryness.Thirds() / 300)
}

// BlockadeMemory is the cycles for which moves avoid a closed road that is neither
// seen nor heard of again. By then the police have most likely been there.
const BlockadeMemory = 20

// SeeRoad notes a road in close sight.
func (u *Updater) SeeRoad(road int16, closure city.Closure, block int32) {
	if u.closures[road] != closure {
		u.believeRoad(road, closure, OwnEyes)
	}
	if closure != city.Open {
		blockade := u.Blockades.Find(road)
		blockade.Seen, blockade.Deadline = u.Cycle, u.Cycle+BlockadeMemory
		if u.Self.Kind == city.PoliceForce {
			blockade.Work = int16(min(u.City.Roads[road].OpeningCost(block), UsualCycles))
		}
	}
}

func (b *Belief) believeRoad(road int16, now city.Closure, source Source) {
	blockade := b.Blockades.Find(road)
	if blockade == nil {
		blockade = b.Blockades.add(road, b.Cycle)
		blockade.Work = int16(min(b.City.Roads[road].OpeningCost(b.City.Roads[road].Width), UsualCycles))
	}
	blockade.Deadline = b.Cycle + BlockadeMemory
	news := News{Kind: radio.Passable, Subject: city.RoadRef(road), Source: source, Pressing: blockade.Reported > 0}
	if now == city.Open {
		b.Blockades.remove(road)
	} else {
		news.Kind = radio.Blocked + radio.Kind(now%city.Closed)
	}
	b.setClosure(road, now)
	b.addNews(RoadNews, news)
}

// EndCycle draws the conclusions from all that came in since BeginCycle.
func (u *Updater) EndCycle() {
	for _, building := range u.victimsInSight {
		u.settleVictims(building)
	}
	if u.Cycle%2 == 0 {
		u.forgetBlockades()
	}
	if u.Self.Centre {
		return
	}
	u.findExits()
	u.countCrews()
	u.news[Requests] = u.news[Requests][:0]
	if u.Blocked() {
		here := u.Self.Spot.Place
		u.addNews(Requests, News{Kind: radio.Clear, Subject: here, Said: u.Blockades.Find(here.Index).Reported, Pressing: !u.ReachesPlace(u.Destination)})
	}
	if u.Self.Kind == city.PoliceForce {
		u.noteFiresVisited()
	}
}

func (b *Belief) forgetBlockades() {
	for _, blockade := range slices.Backward(b.Blockades.All) {
		if blockade.Deadline <= b.Cycle {
			b.Blockades.remove(blockade.Index)
			b.setClosure(blockade.Index, city.Open)
		}
	}
}

// noteFiresVisited counts a fire as seen once the agent has been near it.
func (b *Belief) noteFiresVisited() {
	for i := range b.Fires.All {
		if target := &b.Fires.All[i]; b.At.Within(b.City.Sites[target.Index], 2*city.HoseRange) {
			target.Seen = b.Cycle
		}
	}
}

// NoteOrder notes what the agent did and said.
func (u *Updater) NoteOrder(action act.Action, sent []act.Speech) {
	u.Last = action
	if action.Command == act.Move {
		u.Destination = action.Target
	}
	u.noteSpeech(sent)
	u.ageNews(sent)
}
