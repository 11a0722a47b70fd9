package graph

import (
	"math"
	"sync"

	"hamelin/envs/rescue"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// observer makes the rows of one agent at a time. Observers are pooled, since a
// thread's own stays in its cache from one env to the next.
type observer struct {
	*view
	agent *rescue.Agent
	// keys holds the rows of places, and rowOf each place's row plus one, or 0.
	keys  []key
	rowOf [math.MaxUint16 + 1]uint16
	// people holds the humans that the agent knows of, and humanRows the nearest of them.
	people    []person
	humanRows []*person
	// sentences holds the inbox. A Place may be zero.
	sentences []belief.Mention
	// spare is working space.
	spare []key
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
		o.rowOf[k.place()] = 0
	}
	o.agent, o.keys = o.team.Agent(row), o.keys[:0]
	o.findPeople()
	o.findSentences()

	here := o.atlas.place(o.agent.Self.Spot.Place)
	o.admit(here)
	for i := range o.sentences {
		o.admitRef(o.sentences[i].Place)
	}
	pinned, others := o.atlas.surroundings(here)
	o.admitAll(pinned)
	if o.memory {
		o.admitRemembered()
	} else {
		o.admitPerceived()
	}
	o.admitAll(others)

	shown := &o.shown[row]
	shown.revision, shown.places = o.team.Revision(), shown.places[:len(o.keys)]
	for i, k := range o.keys {
		shown.places[i], o.rowOf[k.place()] = k.place(), uint16(i+1)
	}
}

// placesShown returns the rows of places of the agent in a row of the team.
func (o *observer) placesShown(row int) []place {
	if o.shown[row].revision != o.team.Revision() {
		o.chooseRows(row)
	}
	return o.shown[row].places
}

// admit gives a place a row, if it has none and one is free.
func (o *observer) admit(p place) {
	if o.rowOf[p] == 0 && len(o.keys) < o.places {
		o.keys, o.rowOf[p] = insert(o.keys, o.atlas.key(o.agent.At, p)), 1
	}
}

func (o *observer) admitRef(ref city.Ref) {
	if ref.Sort != city.Nothing {
		o.admit(o.atlas.place(ref))
	}
}

// offer keeps a place in spare if it is among the nearest so many.
func (o *observer) offer(p place, limit int) {
	o.spare = keepNearest(o.spare, o.atlas.key(o.agent.At, p), limit)
}

// admitOffered empties spare into the rows.
func (o *observer) admitOffered() {
	fresh := o.spare[:0]
	for _, k := range o.spare {
		if o.rowOf[k.place()] == 0 && len(o.keys)+len(fresh) < o.places {
			fresh, o.rowOf[k.place()] = append(fresh, k), 1
		}
	}
	o.keys, o.spare = merge(o.keys, fresh), o.spare[:0]
}

func (o *observer) admitRemembered() {
	a := o.agent
	o.admitRef(a.Destination)
	o.admitNearest(a.Victims.All, city.InBuilding, o.targets)
	o.admitNearest(a.Fires.All, city.InBuilding, o.fires)
	o.admitNearest(a.Blockades.All, city.OnRoad, o.targets)
}

func (o *observer) admitNearest(targets []belief.Target, sort city.Sort, limit int) {
	nearest, at, first, sites := o.spare, o.agent.At, o.atlas.first[sort], o.atlas.sites
	for i := range targets {
		p := first + place(targets[i].Index)
		nearest = keepNearest(nearest, keyOf(at, sites[p].at, uint32(p)), limit)
	}
	o.spare = nearest
	o.admitOffered()
}

func (o *observer) admitPerceived() {
	a := o.agent
	for building := range a.BuildingsInSight {
		o.admit(o.atlas.building(building))
	}
	for building, fieryness := range a.FiresInSight {
		if fieryness.Alight() {
			o.offer(o.atlas.building(building), o.fires)
		}
	}
	o.admitOffered()
	for road, block := range a.RoadsInSight {
		if block > 0 {
			o.offer(o.atlas.road(road), o.targets)
		}
	}
	o.admitOffered()
}

// admitAll is admit for a list that is nearly in the order of distance.
func (o *observer) admitAll(places []place) {
	fresh, free, at, sites := o.spare, o.places-len(o.keys), o.agent.At, o.atlas.sites
	for _, p := range places {
		if len(fresh) == free {
			break
		}
		if o.rowOf[p] == 0 {
			fresh, o.rowOf[p] = insert(fresh, keyOf(at, sites[p].at, uint32(p))), 1
		}
	}
	o.keys, o.spare = merge(o.keys, fresh), fresh[:0]
}
