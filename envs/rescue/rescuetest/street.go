package rescuetest

import (
	"encoding/binary"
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
	const houses, spacing = 30, 20_000
	var nodes, roads, buildings [][]int32
	road := func(id, head, tail, length int32) {
		roads = append(roads, []int32{0, id, head, tail, length, 0, 0, 0, 0, 0, 4000, 0, 0, 0, 1, 1, 0})
	}
	for i := range int32(houses) {
		x := i * spacing
		nodes = append(nodes, []int32{0, 100 + i, x, 0, 1, 300 + i, 0, 0, 0, 0, 0, 0, 0})
		doors := []int32{100 + i}
		if i == 25 {
			doors = append(doors, 127)
		}
		buildings = append(buildings, slices.Concat([]int32{0, 300 + i, x, 8000, 2, 0, 0, 0, 0, int32(len(doors))}, doors,
			[]int32{0, 6400, 12800, 0, 4, x - 4000, 4000, x + 4000, 4000, x + 4000, 12000, x - 4000, 12000}))
		if i > 0 {
			road(199+i, 99+i, 100+i, spacing)
		}
	}
	nodes = append(nodes, []int32{0, 150, 5 * spacing, -30_000, 0, 0})
	road(250, 103, 150, 50_000)
	road(251, 150, 107, 50_000)
	return envs.Source{Name: "street", Files: map[string][]byte{
		"node.bin": records(nodes), "road.bin": records(roads), "building.bin": records(buildings),
		"gisini.txt": []byte(strings.Join(scenario, "\n")), "blockades.lst": []byte(strings.Repeat("0\n", len(roads))),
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
