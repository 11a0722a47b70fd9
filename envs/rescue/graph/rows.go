package graph

import (
	"math"
	"slices"
	"sync"

	"hamelin/envs/rescue"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/internal/keysort"
)

// observer makes the rows of one agent at a time. Observers are pooled, since a
// thread's own stays in its cache from one env to the next.
//
// Whether a place has a row, and of which sort it is, are hard to predict. So the loops here
// write an item first, and then count it or not, which needs no branch.
type observer struct {
	*view
	agent *rescue.Agent
	// keys holds the rows of places, and rowOf each place's row plus one, or 0.
	keys  []key
	rowOf [math.MaxUint16 + 1]uint16
	// room is that of keys. While rows are chosen, it lists the places that have one.
	room [maxRows]key
	// buildingRows and roadRows list the rows that hold those.
	buildingRows, roadRows []uint16
	// people holds the humans that the agent knows of, and humanRows the nearest of them.
	people    []person
	humanRows []*person
	// sentences holds the inbox. A Place may be zero.
	sentences []belief.Mention
	// spare and found are working space.
	spare []key
	found []edge
}

var observers = sync.Pool{New: func() any { return new(observer) }}

func (v *view) observer() *observer {
	o := observers.Get().(*observer)
	o.view = v
	return o
}

func (o *observer) release() {
	o.view, o.agent = nil, nil
	observers.Put(o)
}

// chooseRows fills keys, rowOf, people and sentences for the agent in a row of the team.
func (o *observer) chooseRows(row int) {
	for _, k := range o.keys {
		o.rowOf[place(k)] = 0
	}
	o.agent, o.keys = o.team.Agent(row), o.room[:0]
	o.findPeople()
	o.findSentences()

	here := o.atlas.place(o.agent.Self.Spot.Place)
	o.admit(here)
	for i := range o.sentences {
		o.admitRef(o.sentences[i].Place)
	}
	pinned, others := o.atlas.surroundings(here)
	o.admit(pinned...)
	if o.memory {
		o.admitRemembered()
	} else {
		o.admitPerceived()
	}
	o.admit(others...)
	o.sortRows(&o.shown[row])
}

// sortRows puts the admitted places in the order of their distances.
func (o *observer) sortRows(shown *shown) {
	o.atlas.measure(o.keys, o.agent.At)
	keys := keysort.Smallest(o.keys, len(o.keys))

	places, buildingRows, roadRows := shown.places[:len(keys)], resized(o.buildingRows, len(keys)), resized(o.roadRows, len(keys))
	firstBuilding, firstRoad, buildings, roads := o.atlas.first[city.InBuilding], o.atlas.first[city.OnRoad], 0, 0
	for i, k := range keys {
		p := place(k)
		places[i], o.rowOf[p] = p, uint16(i+1)
		buildingRows[buildings], roadRows[roads] = uint16(i), uint16(i)
		if p-firstBuilding < firstRoad-firstBuilding {
			buildings++
		}
		if p >= firstRoad {
			roads++
		}
	}
	o.buildingRows, o.roadRows = buildingRows[:buildings], roadRows[:roads]
	shown.revision, shown.places = o.team.Revision(), places
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// placesShown returns the rows of places of the agent in a row of the team.
func (o *observer) placesShown(row int) []place {
	if o.shown[row].revision != o.team.Revision() {
		o.chooseRows(row)
	}
	return o.shown[row].places
}

// admit gives rows to the places that have none, while any are free.
func (o *observer) admit(places ...place) {
	count, limit := len(o.keys), o.places
	for _, p := range places {
		if count == limit {
			break
		}
		o.room[count] = key(p)
		count += 1 - int(o.rowOf[p])
		o.rowOf[p] = 1
	}
	o.keys = o.room[:count]
}

func (o *observer) admitRef(ref city.Ref) {
	if ref.Sort != city.Nothing {
		o.admit(o.atlas.place(ref))
	}
}

func (o *observer) offer(p place) { o.spare = append(o.spare, key(p)) }

// admitOffered admits the nearest so many of the places in spare, and empties it.
func (o *observer) admitOffered(limit int) {
	// Their order only matters if some are left out.
	if len(o.spare) > min(limit, o.places-len(o.keys)) {
		o.atlas.measure(o.spare, o.agent.At)
		o.spare = nearest(o.spare, limit)
	}
	for _, k := range o.spare {
		o.admit(place(k))
	}
	o.spare = o.spare[:0]
}

func (o *observer) admitRemembered() {
	a := o.agent
	o.admitRef(a.Destination)
	o.admitNearest(a.Victims.All, city.InBuilding, o.targets)
	o.admitNearest(a.Fires.All, city.InBuilding, o.fires)
	o.admitNearest(a.Blockades.All, city.OnRoad, o.targets)
}

func (o *observer) admitNearest(targets []belief.Target, sort city.Sort, limit int) {
	places, first := resized(o.spare, len(targets)), o.atlas.first[sort]
	for i := range targets {
		places[i] = key(first + place(targets[i].Index))
	}
	o.spare = places
	o.admitOffered(limit)
}

func (o *observer) admitPerceived() {
	a := o.agent
	for building := range a.BuildingsInSight {
		o.admit(o.atlas.building(building))
	}
	for building, fieryness := range a.FiresInSight {
		if fieryness.Alight() {
			o.offer(o.atlas.building(building))
		}
	}
	o.admitOffered(o.fires)
	for road, block := range a.RoadsInSight {
		if block > 0 {
			o.offer(o.atlas.road(road))
		}
	}
	o.admitOffered(o.targets)
}
