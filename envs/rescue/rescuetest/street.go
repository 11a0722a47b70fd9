package rescuetest

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"hamelin/envs"
)

// Street is a version-0 folder small enough to reason about, with the given lines
// in its gisini.txt and no blockades.
//
// Nodes 100 to 129 lie 20 m apart from west to east, joined by roads 200 to 228,
// each 4 m wide with one lane each way. Wooden buildings 300 to 329 stand 8 m north
// of them. A bypass runs from node 103 by road 250 to node 150, and by road 251 to
// node 107; those two are 50 m long. Building 325 has a back door, at node 127.
func Street(scenario ...string) envs.Source {
	const spacing = 20_000
	f := folder{width: 4000, lanes: 1}
	f.addHouses(30, spacing, map[int32]int32{325: 127})
	f.addNode(150, 5*spacing, -30_000)
	f.addRoad(250, 103, 150, 50_000)
	f.addRoad(251, 150, 107, 50_000)
	return f.source(scenario)
}

// Islands is Street with only houses 300 to 305, and no road between nodes 102 and 103.
func Islands(scenario ...string) envs.Source {
	f := folder{width: 4000, lanes: 1}
	f.addHouses(6, 20_000, nil)
	f.roads = slices.Delete(f.roads, 2, 3)
	return f.source(scenario)
}

// Avenue is one straight street, numbered as Street is, with 6 m of width for each pair of lanes.
type Avenue struct {
	Spacing, Lanes int32
	// Crossings gives every node a side road, so that cars halt there.
	Crossings bool
}

// Source returns the avenue's folder, with the given lines in its gisini.txt.
func (a Avenue) Source(scenario ...string) envs.Source {
	const houses = 16
	f := folder{width: 6000 * a.Lanes, lanes: a.Lanes}
	f.addHouses(houses, a.Spacing, nil)
	for i := int32(0); a.Crossings && i < houses; i++ {
		f.addNode(150+i, i*a.Spacing, -30_000)
		f.addRoad(250+i, 100+i, 150+i, 30_000)
	}
	return f.source(scenario)
}

// Tangle is a random map with many ways of equal length. It has dead ends, parallel roads, very
// long chains of roads and back doors, and may fall into parts.
func Tangle(random *rand.Rand) envs.Source {
	const houses = 24
	f := folder{width: 4000, lanes: 1}
	f.addHouses(houses, 20_000, map[int32]int32{300: 110, 305: 107, 312: 123})
	f.roads = nil
	anyNode := func() int32 { return 100 + random.Int32N(houses) }
	addRoad := func(head, tail int32) {
		if head != tail {
			f.addRoad(10_000+int32(len(f.roads)), head, tail, 4+4*random.Int32N(2))
		}
	}
	for range houses + random.IntN(houses) {
		head := anyNode()
		for range [...]int32{0, 0, 0, 1, 1, 2, 2, 3, 4, 6, 130 * (random.Int32N(6) / 5)}[random.IntN(11)] {
			bend := 1000 + int32(len(f.nodes))
			f.addNode(bend, bend*1000, -30_000)
			addRoad(head, bend)
			head = bend
		}
		addRoad(head, anyNode())
	}
	return f.source(nil)
}

// folder collects the records of a version-0 map whose roads are all alike.
type folder struct {
	width, lanes            int32
	nodes, roads, buildings [][]int32
}

func (f *folder) addNode(id, x, y int32) { f.nodes = append(f.nodes, []int32{0, id, x, y, 0, 0}) }

func (f *folder) addRoad(id, head, tail, length int32) {
	f.roads = append(f.roads, []int32{0, id, head, tail, length, 0, 0, 0, 0, 0, f.width, 0, 0, 0, f.lanes, f.lanes, 0})
}

// addHouses lays out a row of nodes, each with a building, and the roads between them.
func (f *folder) addHouses(houses, spacing int32, backDoors map[int32]int32) {
	for i := range houses {
		x := i * spacing
		f.nodes = append(f.nodes, []int32{0, 100 + i, x, 0, 1, 300 + i, 0, 0, 0, 0, 0, 0, 0})
		doors := []int32{100 + i}
		if node, ok := backDoors[300+i]; ok {
			doors = append(doors, node)
		}
		f.buildings = append(f.buildings, slices.Concat([]int32{0, 300 + i, x, 8000, 2, 0, 0, 0, 0, int32(len(doors))}, doors,
			[]int32{0, 6400, 12800, 0, 4, x - 4000, 4000, x + 4000, 4000, x + 4000, 12000, x - 4000, 12000}))
		if i > 0 {
			f.addRoad(199+i, 99+i, 100+i, spacing)
		}
	}
}

func (f *folder) source(scenario []string) envs.Source {
	return envs.Source{Name: "street", Files: map[string][]byte{
		"node.bin": records(f.nodes), "road.bin": records(f.roads), "building.bin": records(f.buildings),
		"gisini.txt": []byte(strings.Join(scenario, "\n")), "blockades.lst": []byte(strings.Repeat("0\n", len(f.roads))),
	}}
}

func records(rows [][]int32) (file []byte) {
	for _, row := range append([][]int32{{0, 0, 0, int32(len(rows))}}, rows...) {
		for _, word := range row {
			file = binary.LittleEndian.AppendUint32(file, uint32(word))
		}
	}
	return file
}
