package city

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Scenario is the start of a game.
type Scenario struct {
	// File names the one of the map's files that holds the scenario.
	File   string
	Humans [Kinds][]Spot
	Fires  []int16
	// Blocks holds the blocked width of each road. It is nil if the map has none.
	Blocks []int32
}

// Platoons counts the humans that are not civilians.
func (s *Scenario) Platoons() int {
	return len(s.Humans[FireBrigade]) + len(s.Humans[PoliceForce]) + len(s.Humans[AmbulanceTeam])
}

// The scenario items of both formats, in lower case.
var (
	usesByName = map[string]Use{
		"refuge": Refuge, "firestation": FireStation, "policeoffice": PoliceOffice,
		"ambulancecenter": AmbulanceCentre, "ambulancecentre": AmbulanceCentre,
	}
	kindsByName = map[string]Kind{
		"firebrigade": FireBrigade, "policeforce": PoliceForce, "ambulanceteam": AmbulanceTeam, "civilian": Civilian,
	}
	fireItems = []string{"fire", "firepoint"}
	// version0Items came with these rules, and the rest later.
	version0Items   = slices.Concat(slices.Sorted(maps.Keys(usesByName)), slices.Sorted(maps.Keys(kindsByName)), fireItems)
	unmodelledItems = []string{"gasstation", "aftershock"}
	knownItems      = slices.Concat(version0Items, []string{hydrantItem}, unmodelledItems)
)

const hydrantItem = "hydrant"

func checkItem(name string) error {
	lower := strings.ToLower(fmt.Sprintf("%.40s", name))
	if slices.Contains(knownItems, lower) {
		return nil
	}
	nearest := slices.MinFunc(knownItems, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(lower, a), levenshtein.ComputeDistance(lower, b))
	})
	return fmt.Errorf("%.40q is not a known item; the nearest is %s", name, nearest)
}

// xmlItem is one element of scenario.xml.
type xmlItem struct {
	name, location  string
	otherAttributes []string
	line            int
}

func (item *xmlItem) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	item.name = start.Name.Local
	item.line, _ = d.InputPos()
	for _, attribute := range start.Attr {
		if attribute.Name.Local == "location" {
			item.location = attribute.Value
		} else if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			item.otherAttributes = append(item.otherAttributes, fmt.Sprintf("%.40s", attribute.Name.Local))
		}
	}
	return d.Skip()
}

func readXMLItems(data []byte) ([]xmlItem, error) {
	var file struct {
		XMLName xml.Name  `xml:"urn:roborescue:map:scenario scenario"`
		Items   []xmlItem `xml:",any"`
	}
	err := decodeXML(data, &file)
	return file.Items, err
}

func writeXMLItems(items []xmlItem) []byte {
	text := []byte(xml.Header + `<scenario:scenario xmlns:scenario="urn:roborescue:map:scenario">` + "\n")
	for _, item := range items {
		text = fmt.Appendf(text, "  <scenario:%s scenario:location=\"%s\"/>\n", item.name, html.EscapeString(strings.TrimSpace(item.location)))
	}
	return append(text, "</scenario:scenario>\n"...)
}

// Version0Scenario returns a scenario.xml with only the items that came with these
// rules. Version 1 of the game skipped any other, misspelt or not.
func Version0Scenario(data []byte) []byte {
	items, err := readXMLItems(data)
	if err != nil {
		return data // Load reports it
	}
	return writeXMLItems(slices.DeleteFunc(items, func(item xmlItem) bool { return !slices.Contains(version0Items, strings.ToLower(item.name)) }))
}

func (c *City) readXMLScenario(data []byte) error {
	items, err := readXMLItems(data)
	if err != nil {
		return err
	}
	for _, item := range items {
		if err := c.place(item.name, item.location); err != nil {
			return fmt.Errorf("line %d: %w", item.line, err)
		}
		if !slices.Contains(unmodelledItems, strings.ToLower(item.name)) {
			for _, name := range item.otherAttributes {
				c.leaveOut(name)
			}
		}
	}
	return nil
}

func (c *City) readTextScenario(data []byte) error {
	return eachLine(data, func(line string) error {
		key, value, _ := strings.Cut(line, "=")
		if strings.HasPrefix(strings.ToLower(key), "importantbuilding") {
			c.leaveOut("ImportantBuilding")
			return nil
		}
		return c.place(strings.TrimSpace(key), value)
	})
}

// place puts one item of a scenario on the map. Its location is an id, which an
// offset along a road may follow.
func (c *City) place(name, location string) error {
	if err := checkItem(name); err != nil {
		return err
	}
	item := strings.ToLower(name)
	if slices.Contains(unmodelledItems, item) {
		c.leaveOut(item)
		return nil
	}
	if strings.TrimSpace(location) == "" {
		return fmt.Errorf("%s has no location", item)
	}
	values, err := integers(location, 1, 2)
	if err != nil {
		return fmt.Errorf("the location of %s: %w", item, err)
	}
	id, offset := values[0], values[1]
	at := c.Find(id)
	kind, isHuman := kindsByName[item]
	switch {
	case at.Sort == Nothing:
		return fmt.Errorf("%s is at %d, which is not on the map", item, id)
	case isHuman:
		return c.placeHuman(kind, at, offset)
	case item == hydrantItem && at.Sort != AtNode:
		return fmt.Errorf("%s is at %d, which is not a road's polygon or node", item, id)
	case item == hydrantItem:
		if !slices.Contains(c.Hydrants, at.Index) {
			c.Hydrants = append(c.Hydrants, at.Index)
		}
		return nil
	case at.Sort != InBuilding:
		return fmt.Errorf("%s is at %d, which is not a building", item, id)
	case slices.Contains(fireItems, item):
		c.Scenario.Fires = append(c.Scenario.Fires, at.Index)
		return nil
	default:
		return c.placeUse(item, at.Index)
	}
}

func (c *City) placeUse(item string, building int16) error {
	b, use := &c.Buildings[building], usesByName[item]
	if b.Use != Ordinary && b.Use != use {
		return fmt.Errorf("%s is at %d, which already has another use", item, b.ID)
	}
	if b.Use == Ordinary && use != Refuge {
		c.Centres = append(c.Centres, building)
	}
	if len(c.Centres) > MaxCentres {
		return fmt.Errorf("a map may have at most %d centres", MaxCentres)
	}
	b.Use = use
	return nil
}

func (c *City) placeHuman(kind Kind, at Ref, offset int64) error {
	spot, limit := Spot{Place: at}, MaxPlatoons
	if kind == Civilian {
		limit = MaxCivilians
	}
	if len(c.Scenario.Humans[kind]) == limit {
		return fmt.Errorf("a map may have at most %d humans of kind %v", limit, kind)
	}
	if at.Sort == OnRoad {
		if road := &c.Roads[at.Index]; offset < 0 || offset > int64(road.Length) {
			return fmt.Errorf("offset %d is not on road %d, which is %d mm long", offset, road.ID, road.Length)
		}
		spot.Offset = int32(offset)
	}
	c.Scenario.Humans[kind] = append(c.Scenario.Humans[kind], spot)
	return nil
}
