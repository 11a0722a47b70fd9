package city

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// gmlMap is map.gml. Elements are matched by local name, whatever their prefix.
type gmlMap struct {
	XMLName xml.Name `xml:"urn:roborescue:map:gml map"`
	Corners []struct {
		ID          string `xml:"id,attr"`
		Coordinates string `xml:"pointProperty>Point>coordinates"`
	} `xml:"nodelist>Node"`
	Edges []struct {
		ID   string    `xml:"id,attr"`
		Ends []gmlLink `xml:"directedNode"`
	} `xml:"edgelist>Edge"`
	Buildings []gmlArea `xml:"buildinglist>building"`
	Roads     []gmlArea `xml:"roadlist>road"`
}

type gmlArea struct {
	ID   string `xml:"id,attr"`
	Face struct {
		Floors string    `xml:"floors,attr"`
		Code   string    `xml:"buildingcode,attr"`
		Edges  []gmlLink `xml:"directedEdge"`
	}
}

type gmlLink struct {
	Orientation string `xml:"orientation,attr"`
	Href        string `xml:"href,attr"`
	Neighbour   string `xml:"neighbour,attr"`
}

func (l gmlLink) target() string { return strings.TrimPrefix(l.Href, "#") }

// opening is an edge that two polygons share.
type opening struct {
	from, into int64
	edge       [2]Point
}

// gmlLoader turns polygons into the version-0 graph: each road polygon becomes a
// node, and each pair that touch becomes a road.
type gmlLoader struct {
	*City
	edges    map[string][2]Point
	openings []opening
}

func loadGML(files folder, settings *config) (*City, error) {
	mapFile := files.choose(settings.text("gis.map.file", "map.gml"))
	scenarioFile := files.choose(settings.text("gis.map.scenario", "scenario.xml"))
	l := &gmlLoader{City: &City{Scenario: Scenario{File: scenarioFile}}, edges: map[string][2]Point{}}
	err := files.parseAll(parser{file: mapFile, parse: l.readMap}, parser{file: scenarioFile, parse: l.readXMLScenario})
	if err != nil {
		return nil, err
	}
	if err := l.applyConfig(settings); err != nil {
		return nil, err
	}
	if err := l.finish(); err != nil {
		return nil, fmt.Errorf("%s: %w", mapFile, err)
	}
	return l.City, nil
}

func decodeXML(data []byte, into any) error {
	text, err := textOf(data)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is UTF-8 by now, whatever its first line says.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	err = decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return errors.New("the file holds no XML")
	}
	return err
}

func (l *gmlLoader) readMap(data []byte) error {
	var file gmlMap
	if err := decodeXML(data, &file); err != nil {
		return err
	}
	if err := l.readEdges(&file); err != nil {
		return err
	}
	for _, area := range file.Roads {
		if err := l.readRoad(area); err != nil {
			return fmt.Errorf("road %.40q: %w", area.ID, err)
		}
	}
	for _, area := range file.Buildings {
		if err := l.readBuilding(area); err != nil {
			return fmt.Errorf("building %.40q: %w", area.ID, err)
		}
	}
	return l.connect()
}

func (l *gmlLoader) readEdges(file *gmlMap) error {
	corners := make(map[string]Point, len(file.Corners))
	for _, corner := range file.Corners {
		xText, yText, _ := strings.Cut(corner.Coordinates, ",")
		x, xOK := millimetres(xText)
		y, yOK := millimetres(yText)
		if !xOK || !yOK {
			return fmt.Errorf("node %.40q: %.40q is not x,y in metres, within 1000 km of the origin", corner.ID, corner.Coordinates)
		}
		corners[corner.ID] = Point{x, y}
	}
	for _, edge := range file.Edges {
		if len(edge.Ends) != 2 {
			return fmt.Errorf("edge %.40q has %d ends", edge.ID, len(edge.Ends))
		}
		var ends [2]Point
		for i, end := range edge.Ends {
			corner, known := corners[end.target()]
			ends[i] = corner
			if !known {
				return fmt.Errorf("edge %.40q: node %.40q is not in the file", edge.ID, end.target())
			}
		}
		if edge.Ends[0].Orientation == "+" {
			slices.Reverse(ends[:])
		}
		l.edges[edge.ID] = ends
	}
	return nil
}

func millimetres(metres string) (int32, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(metres), 64)
	return int32(math.Round(value * 1000)), err == nil && math.Abs(value) <= 1e6
}

func integer(text string) (int64, error) {
	values, err := integers(text, 1, 1)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// outline reads a polygon's id and ring, and notes its openings.
func (l *gmlLoader) outline(area gmlArea) (id int64, ring []Point, err error) {
	id, err = integer(area.ID)
	if err != nil {
		return 0, nil, err
	}
	for _, link := range area.Face.Edges {
		edge, known := l.edges[link.target()]
		if !known {
			return 0, nil, fmt.Errorf("edge %.40q is not in the file", link.target())
		}
		if link.Orientation == "-" {
			slices.Reverse(edge[:])
		}
		ring = append(ring, edge[0])
		if link.Neighbour != "" {
			into, err := integer(link.Neighbour)
			if err != nil {
				return 0, nil, err
			}
			l.openings = append(l.openings, opening{id, into, edge})
		}
	}
	if len(ring) < 3 {
		return 0, nil, fmt.Errorf("it has %d edges", len(ring))
	}
	return id, ring, nil
}

func (l *gmlLoader) readRoad(area gmlArea) error {
	id, ring, err := l.outline(area)
	if err != nil {
		return err
	}
	at, _ := centroid(ring)
	return l.addNode(Node{ID: id, At: at})
}

func (l *gmlLoader) readBuilding(area gmlArea) error {
	id, ring, err := l.outline(area)
	floors, floorsErr := integer(cmp.Or(area.Face.Floors, "1"))
	code, codeErr := integer(cmp.Or(area.Face.Code, "0"))
	if err := cmp.Or(err, floorsErr, codeErr); err != nil {
		return err
	}
	return l.addBuildingOf(int32(code), outlined(id, ring, int32(floors), Material(code)))
}

// outlined makes a building whose centre and areas follow from its outline.
func outlined(id int64, ring []Point, floors int32, material Material) Building {
	at, area := centroid(ring)
	ground := min(max(1, math.Round(area/10_000)), math.MaxInt32)
	return Building{
		ID: id, At: at, Outline: ring, Material: material, Frail: material == Wood, Shaking: defaultShaking,
		Floors: floors, GroundArea: int32(ground), TotalArea: int32(min(max(ground*float64(floors), 0), math.MaxInt32)),
	}
}

// connect turns the openings into roads and entrances.
func (l *gmlLoader) connect() error {
	width := func(edge [2]Point) float64 { return edge[0].Distance(edge[1]) }
	widest := map[[2]int64][2]Point{}
	indoors := make([][]int16, len(l.Buildings))
	for _, o := range l.openings {
		a, b := l.Find(o.from), l.Find(o.into)
		if a.Sort > b.Sort {
			a, b = b, a
		}
		switch {
		case a.Sort == Nothing:
			return fmt.Errorf("polygon %d opens into %d, which is not in the file", o.from, o.into)
		case a == b:
		case b.Sort == AtNode:
			pair := [2]int64{min(o.from, o.into), max(o.from, o.into)}
			if width(o.edge) >= width(widest[pair]) {
				widest[pair] = o.edge
			}
		case a.Sort == InBuilding:
			indoors[a.Index], indoors[b.Index] = append(indoors[a.Index], b.Index), append(indoors[b.Index], a.Index)
		case !slices.Contains(l.Buildings[b.Index].Entrances, a.Index):
			l.Buildings[b.Index].Entrances = append(l.Buildings[b.Index].Entrances, a.Index)
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(widest), func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) }) {
		edge, head, tail := widest[pair], l.Find(pair[0]).Index, l.Find(pair[1]).Index
		gate := midpoint(edge[0], edge[1])
		length := gate.Distance(l.Nodes[head].At) + gate.Distance(l.Nodes[tail].At)
		if err := l.addRoad(paved(l.LastID+1, head, tail, length, width(edge))); err != nil {
			return fmt.Errorf("between polygons %d and %d: %w", pair[0], pair[1], err)
		}
	}
	l.shareEntrances(indoors)
	return nil
}

// paved makes a road whose lanes follow from its width.
func paved(id int64, head, tail int16, length, width float64) Road {
	lanes := int32(1)
	if width >= 15_000 {
		lanes = 3
	} else if width >= 7_000 {
		lanes = 2
	}
	whole := func(x float64) int32 { return int32(min(max(1, math.Round(x)), math.MaxInt32)) }
	return Road{ID: id, Ends: [2]int16{head, tail}, Length: whole(length), Width: whole(width), Lanes: [2]int32{lanes, lanes}}
}

// shareEntrances gives a building with no door to the street the entrances of
// the one that it opens into.
func (l *gmlLoader) shareEntrances(indoors [][]int16) {
	var queue []int16
	for i := range l.Buildings {
		if l.Buildings[i].Entrances != nil {
			queue = append(queue, int16(i))
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, inner := range indoors[queue[i]] {
			if b := &l.Buildings[inner]; b.Entrances == nil {
				b.Entrances, queue = l.Buildings[queue[i]].Entrances, append(queue, inner)
			}
		}
	}
}
