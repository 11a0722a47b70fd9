package rescue

import (
	"errors"
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
)

// scenario says which parts of an episode's start are the map's, and which are drawn.
type scenario struct {
	// own is the map's scenario, which the agents' copy of the map leaves out.
	own        city.Scenario
	humans     [city.Kinds]int
	drawHumans [city.Kinds]bool
	fires      int
	drawFires  bool
	// blockades is the share of roads to block, or negative for the map's own: the
	// rubble of its collapses, or else those that it lists.
	blockades float64
	// ordinary lists the buildings that can hold a drawn fire, and homes those that
	// can hold a drawn civilian.
	ordinary, homes []int16
}

func newScenario(c *city.City, p envs.Params) (scenario, error) {
	const usualBlockades = 0.3
	source := p.Source("map")
	drawAll := source.Generated() || p.Choice("scenario") == "drawn"
	s := scenario{own: c.Scenario, fires: len(c.Scenario.Fires), drawFires: drawAll || p.Has("fires"), blockades: -1}
	for kind, own := range c.Scenario.Humans {
		s.humans[kind] = len(own)
	}
	if source.Generated() {
		s.humans, s.fires = generators[source.Name].humans, generators[source.Name].fires
	}
	everyone := 0
	for kind, name := range teamParams {
		s.drawHumans[kind] = drawAll || p.Has(name)
		if p.Has(name) {
			s.humans[kind] = p.Int(name)
		}
		everyone += s.humans[kind]
	}
	if p.Has("fires") {
		s.fires = p.Int("fires")
	}
	if p.Has("blockades") {
		s.blockades = p.Float("blockades")
	} else if c.Settings.Rubble == nil && (drawAll || c.Scenario.Blocks == nil) {
		s.blockades = usualBlockades
	}
	for i := range c.Buildings {
		if c.Buildings[i].Use == city.Ordinary {
			s.ordinary = append(s.ordinary, int16(i))
		}
	}
	s.homes = slices.DeleteFunc(slices.Clone(s.ordinary), func(building int16) bool { return !c.HasDoor(building) })
	switch {
	case everyone == s.humans[city.Civilian] && !slices.ContainsFunc(teamParams[:city.Civilian], p.Has):
		return s, fmt.Errorf("map %s: %s places no platoons; brigades=, police= or ambulances= adds some", source.Name, c.Scenario.File)
	case everyone == 0:
		return s, errors.New("the game has no humans: give brigades, police, ambulances or civilians")
	case s.drawFires && s.fires > len(s.ordinary):
		return s, fmt.Errorf("parameter fires is %d, but the map has only %d buildings that can burn", s.fires, len(s.ordinary))
	case s.drawHumans[city.Civilian] && s.humans[city.Civilian] > 0 && len(s.homes) == 0:
		return s, errors.New("the map has no ordinary building in which to draw civilians")
	}
	return s, nil
}
