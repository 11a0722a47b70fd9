package graph

import (
	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
)

func (v *view) Observe(observations envs.Observations, masks []bool) {
	for row := range v.team.Len() {
		v.ObserveAgent(row, observations[4*v.size*row:][:4*v.size], masks[v.maskSize*row:][:v.maskSize])
	}
}

func (v *view) ObserveAgent(row int, observation envs.Observations, mask []bool) {
	o := v.observer()
	defer o.release()
	clear(observation)
	clear(mask)
	obs := observation.Float32s()
	next := func(size int) (field []float32) {
		field, obs = obs[:size], obs[size:]
		return field
	}
	self, places, edges := next(len(selfColumns)), next(v.places*v.placeWidth), next(v.edges*len(edgeColumns))
	humans, inbox := next(v.humans*len(humanColumns)), next(v.inbox*sentenceWidth)

	o.chooseRows(row)
	writeSelf((*[len(selfColumns)]float32)(self), o.agent)
	o.writePlaces(places)
	o.writeEdges(edges)
	o.writeVictims(places)
	o.keepNearestPeople()
	o.writeHumans(humans)
	o.writeInbox(inbox, places)
	o.writeMask(mask)
}

func writeSelf(row *[len(selfColumns)]float32, a *rescue.Agent) {
	self, size := &a.Self, a.City.Size
	across := func(x, whole int32) float32 {
		return min(max(float32(2*int64(x)-int64(whole))/float32(max(whole, 1)), -1), 1)
	}
	*row = [...]float32{
		0, 0, 0, flag(self.Centre), squash(self.Slot, halfSlot), squash(a.Team[self.Kind], halfTeam), float32(a.Cycle-1) / float32(a.Cycles),
		across(a.At.X, size.X), across(a.At.Y, size.Y), squash(size.X, halfCity), squash(size.Y, halfCity),
		float32(self.HP) / injury.FullHP, squash(self.Damage, halfDamage), squash(self.Buriedness, halfBuriedness), tankShare(a.Static, self),
		flag(a.Carrying()), flag(self.Carrier != city.None), flag(a.Last.Command == act.Move), flag(a.Last.Command > act.Move),
		flag(a.Refusal() == act.Blocked), flag(a.Refusal() == act.Jammed),
	}
	row[self.Kind] = 1
}

func tankShare(s *belief.Static, p *belief.Person) float32 {
	return float32(p.Water) / float32(max(s.Tank, 1))
}

// placeRow returns a place's row in the table, or nil.
func (o *observer) placeRow(table []float32, p place) *[placeSymbol]float32 {
	if o.rowOf[p] == 0 {
		return nil
	}
	return (*[placeSymbol]float32)(table[int(o.rowOf[p]-1)*o.placeWidth:])
}

// fireColumns holds burning and burnt for each fieryness.
var fireColumns = func() (columns [fire.BurntOut + 1][2]float32) {
	for f := range fire.BurntOut + 1 {
		columns[f] = [2]float32{flag(f.Alight()), float32(3-f.Thirds()) / 3}
	}
	return columns
}()

func writeFire(row *[placeSymbol]float32, f fire.Fieryness) {
	row[placeBurning], row[placeBurnt] = fireColumns[f][0], fireColumns[f][1]
}

// closedShares is the share of a road's two directions that are closed.
var closedShares = [...]float32{city.ClosedToHead: 0.5, city.ClosedToTail: 0.5, city.Closed: 1}

func (o *observer) writePlaces(table []float32) {
	a := o.agent
	o.atlas.writeSites(table, o.placeWidth, o.keys, a.At)
	o.placeRow(table, o.atlas.place(a.Self.Spot.Place))[placeHere] = 1
	if o.memory {
		o.writeRemembered(table)
	} else {
		for building, fieryness := range a.FiresInSight {
			if row := o.placeRow(table, o.atlas.building(building)); row != nil {
				writeFire(row, fieryness)
			}
		}
	}
	for building, seen := range a.BuildingsInSight {
		if row := o.placeRow(table, o.atlas.building(building)); row != nil {
			writeFire(row, seen.Fieryness)
			row[placeSearched], row[placeRubble] = 1, float32(seen.Brokenness)/100
		}
	}
	for index, block := range a.RoadsInSight {
		if row := o.placeRow(table, o.atlas.road(index)); row != nil {
			road := &a.City.Roads[index]
			row[placeSearched], row[placeRubble] = 1, float32(block)/float32(max(road.Width, 1))
			row[placeClosed] = closedShares[road.Closure(block)]
		}
	}
}

func (o *observer) writeRemembered(table []float32) {
	a, width := o.agent, o.placeWidth
	firstBuilding, firstRoad := o.atlas.first[city.InBuilding], o.atlas.first[city.OnRoad]
	for _, i := range o.buildingRows {
		row, building := (*[placeSymbol]float32)(table[int(i)*width:]), int16(place(o.keys[i])-firstBuilding)
		writeFire(row, a.Fieryness(building))
		row[placeSearched] = flag(a.HasSearched(building))
	}
	for _, i := range o.roadRows {
		if blockade := a.Blockades.Find(int16(place(o.keys[i]) - firstRoad)); blockade != nil {
			row := table[int(i)*width:]
			row[placeClosed], row[placeAge] = closedShares[a.Closure(blockade.Index)], o.age(blockade)
		}
	}
	if a.Destination.Sort != city.Nothing {
		if row := o.placeRow(table, o.atlas.place(a.Destination)); row != nil {
			row[placeDestination] = 1
		}
	}
}

// age is the time since the agent last saw a target or, if it never did, first heard of it.
func (o *observer) age(t *belief.Target) float32 {
	return squash(max(o.agent.Cycle-max(t.Since, t.Seen), 0), halfAge)
}
