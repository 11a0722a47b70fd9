package city

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Files lists all that Load reads from a map's folder.
var Files = []string{
	"road.bin", "node.bin", "building.bin", "gisini.txt", "blockades.lst", "galpolydata.dat",
	"map.gml", "scenario.xml",
}

// defaultShaking is the earthquake's level on a map that does not give one.
const defaultShaking = 7

// Load reads a version-0 folder or a modern one, given its files by name.
func Load(files map[string][]byte) (*City, error) {
	if _, modern := files["map.gml"]; modern {
		return loadGML(files)
	}
	if _, legacy := files["road.bin"]; legacy {
		return loadLegacy(files)
	}
	return nil, errors.New("the folder has neither map.gml nor road.bin")
}

// parser reads one file of a folder into the city.
type parser struct {
	file     string
	optional bool
	parse    func(data []byte) error
}

func parseAll(files map[string][]byte, parsers ...parser) error {
	for _, p := range parsers {
		data, present := files[p.file]
		if !present && !p.optional {
			return fmt.Errorf("%s is missing", p.file)
		}
		if present {
			if err := p.parse(data); err != nil {
				return fmt.Errorf("%s: %w", p.file, err)
			}
		}
	}
	return nil
}

func decoded(data []byte) io.Reader {
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// eachLine visits the lines of a text file that are neither blank nor comments.
func eachLine(data []byte, visit func(line string) error) error {
	text, err := io.ReadAll(decoded(data))
	if err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(string(text))) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" {
			if err := visit(line); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// The scenario items of both formats, in lower case.
var (
	usesByName = map[string]Use{
		"refuge": Refuge, "firestation": FireStation, "policeoffice": PoliceOffice,
		"ambulancecenter": AmbulanceCentre, "ambulancecentre": AmbulanceCentre,
	}
	kindsByName = map[string]Kind{
		"firebrigade": FireBrigade, "policeforce": PoliceForce, "ambulanceteam": AmbulanceTeam, "civilian": Civilian,
	}
)

func isFire(item string) bool { return item == "fire" || item == "firepoint" }

func isItem(item string) bool {
	_, human := kindsByName[item]
	return human || usesByName[item] != Ordinary || isFire(item)
}

// place puts one item of a scenario on the map.
func (c *City) place(item string, id, offset int64) error {
	at := c.Find(id)
	if at.Sort == Nothing {
		return fmt.Errorf("%s is at %d, which is not on the map", item, id)
	}
	if kind, human := kindsByName[item]; human {
		return c.placeHuman(kind, at, offset)
	}
	if at.Sort != InBuilding {
		return fmt.Errorf("%s is at %d, which is not a building", item, id)
	}
	b, use := &c.Buildings[at.Index], usesByName[item]
	switch {
	case isFire(item):
		c.Scenario.Fires = append(c.Scenario.Fires, at.Index)
		return nil
	case b.Use != Ordinary && b.Use != use:
		return fmt.Errorf("%s is at %d, which already has another use", item, id)
	case b.Use == Ordinary && use != Refuge:
		if c.Centres = append(c.Centres, at.Index); len(c.Centres) > MaxCentres {
			return fmt.Errorf("a map may have at most %d centres", MaxCentres)
		}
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
