package city

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// legacyLoader reads a version-0 folder.
type legacyLoader struct {
	*City
	// edges holds the roads and buildings that each node claims to touch.
	edges [][]int32
}

func loadLegacy(files folder, settings *config) (*City, error) {
	l := &legacyLoader{City: &City{Scenario: Scenario{File: "gisini.txt"}}}
	err := files.parseAll(
		parser{file: "node.bin", parse: eachRecord(l.readNode)},
		parser{file: "road.bin", parse: eachRecord(l.readRoad)},
		parser{file: "building.bin", parse: eachRecord(l.readBuilding)},
		parser{file: "node.bin", parse: l.checkEdges},
		parser{file: l.Scenario.File, parse: l.readTextScenario},
		parser{file: "blockades.lst", optional: true, parse: l.readBlockades},
		parser{file: "galpolydata.dat", optional: true, parse: l.readShaking},
	)
	if err != nil {
		return nil, err
	}
	if err := l.applyConfig(settings); err != nil {
		return nil, err
	}
	if err := l.finish(); err != nil {
		return nil, fmt.Errorf("node.bin and building.bin: %w", err)
	}
	return l.City, nil
}

// words is a run of little-endian integers. Past its end it gives zeros.
type words struct {
	data  []byte
	short bool
}

func (w *words) next() int32 {
	if len(w.data) < 4 {
		w.short = true
		return 0
	}
	word := binary.LittleEndian.Uint32(w.data)
	w.data = w.data[4:]
	return int32(word)
}

func (w *words) skip(n int) {
	for range n {
		w.next()
	}
}

// count reads the length of a list whose items take some words each.
func (w *words) count(each int) int {
	n := int(w.next())
	if n < 0 || n > len(w.data)/4/each {
		w.short = true
		return 0
	}
	return n
}

func (w *words) point() Point { return Point{w.next(), w.next()} }

func eachRecord(read func(*words) error) func([]byte) error {
	return func(data []byte) error {
		w := &words{data: data}
		w.skip(3)
		n := int(w.next())
		if w.short || n < 0 {
			return errors.New("the header is cut short or damaged")
		}
		for i := range n {
			w.skip(1) // the record's size, which the files do not count alike
			err := read(w)
			if w.short {
				err = errors.New("the file ends inside it")
			}
			if err != nil {
				return fmt.Errorf("record %d of %d: %w", i+1, n, err)
			}
		}
		if len(w.data) > 0 {
			return fmt.Errorf("%d bytes follow record %d, which the header says is the last", len(w.data), n)
		}
		return nil
	}
}

func (l *legacyLoader) readNode(w *words) error {
	node := Node{ID: int64(w.next()), At: w.point()}
	edges := make([]int32, w.count(7))
	for i := range edges {
		edges[i] = w.next()
	}
	w.skip(1 + 6*len(edges)) // signals and turn rules
	l.edges = append(l.edges, edges)
	return l.addNode(node)
}

// node reads a node's id and returns its index.
func (l *legacyLoader) node(w *words) (int16, error) {
	id := w.next()
	if ref := l.Find(int64(id)); ref.Sort == AtNode {
		return ref.Index, nil
	}
	return 0, fmt.Errorf("node %d is not in node.bin", id)
}

func (l *legacyLoader) readRoad(w *words) error {
	road := Road{ID: int64(w.next())}
	head, headErr := l.node(w)
	tail, tailErr := l.node(w)
	road.Ends, road.Length = [2]int16{head, tail}, w.next()
	w.skip(5) // kind and traffic counts
	road.Width = w.next()
	w.skip(3) // block, repair cost and median strip
	road.Lanes = [2]int32{w.next(), w.next()}
	w.skip(1) // walkway
	return cmp.Or(headErr, tailErr, l.addRoad(road))
}

func (l *legacyLoader) readBuilding(w *words) error {
	b := Building{ID: int64(w.next()), At: w.point(), Floors: w.next(), Frail: w.next() == 0, Shaking: defaultShaking}
	w.skip(3) // ignition, fieryness and brokenness
	for range w.count(1) {
		node, err := l.node(w)
		if err != nil {
			return err
		}
		b.Entrances = append(b.Entrances, node)
	}
	w.skip(1) // shape
	b.GroundArea, b.TotalArea = w.next(), w.next()
	code := w.next()
	for range w.count(2) {
		b.Outline = append(b.Outline, w.point())
	}
	return l.addBuildingOf(code, b)
}

func (c *City) addBuildingOf(code int32, b Building) error {
	if code < int32(Wood) || code > int32(Concrete) {
		return fmt.Errorf("building %d has code %d; allowed: 0, 1 or 2", b.ID, code)
	}
	b.Material = Material(code)
	return c.addBuilding(b)
}

func (l *legacyLoader) checkEdges([]byte) error {
	for i, edges := range l.edges {
		for _, id := range edges {
			ref, node := l.Find(int64(id)), int16(i)
			if ref.Sort != InBuilding && (ref.Sort != OnRoad || !l.Beside(NodeRef(node), ref.Index)) {
				return fmt.Errorf("record %d of %d: node %d lists %d, which is neither a building nor a road that ends there",
					i+1, len(l.edges), l.Nodes[i].ID, id)
			}
		}
	}
	return nil
}

// readBlockades takes one width a line, for the roads sorted by their middles.
func (l *legacyLoader) readBlockades(data []byte) error {
	order, middles := make([]int, len(l.Roads)), make([]Point, len(l.Roads))
	for i, r := range l.Roads {
		order[i], middles[i] = i, midpoint(l.Nodes[r.Ends[Head]].At, l.Nodes[r.Ends[Tail]].At)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(middles[a].X, middles[b].X), cmp.Compare(middles[a].Y, middles[b].Y))
	})
	l.Scenario.Blocks = make([]int32, len(l.Roads))
	read := 0
	err := eachLine(data, func(line string) error {
		values, err := integers(line, 1, 1)
		switch {
		case err != nil:
			return err
		case read == len(order):
			return fmt.Errorf("there are only %d roads", len(order))
		case values[0] < 0:
			return fmt.Errorf("the width %d is negative", values[0])
		}
		road := order[read]
		l.Scenario.Blocks[road] = min(int32(values[0]), l.Roads[road].Width)
		read++
		return nil
	})
	if err == nil && read < len(order) {
		return fmt.Errorf("the file ends after record %d of %d", read, len(order))
	}
	return err
}

// readShaking gives each building the level of the last polygon around it.
func (l *legacyLoader) readShaking(data []byte) error {
	const maxLevel, maxPoints = 100, 20_000
	var pairs []Point
	err := eachLine(data, func(line string) error {
		values, err := integers(line, 2, 2)
		if err != nil {
			return err
		}
		pairs = append(pairs, Point{int32(values[0]), int32(values[1])})
		if len(pairs) > maxPoints {
			return fmt.Errorf("the file may have at most %d lines", maxPoints)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(pairs) == 0 {
		return errors.New("the header is missing")
	}
	for i := range l.Buildings {
		l.Buildings[i].Shaking = 0
	}
	polygons, rest := int(pairs[0].Y), pairs[1:]
	for i := range polygons {
		if len(rest) == 0 || rest[0].Y < 0 || int(rest[0].Y) >= len(rest) {
			return fmt.Errorf("polygon %d of %d: the file ends inside it", i+1, polygons)
		}
		level, ring := rest[0].X, rest[1:1+rest[0].Y]
		if level < 0 || level > maxLevel {
			return fmt.Errorf("polygon %d of %d: the level %d is outside 0 to %d", i+1, polygons, level, maxLevel)
		}
		for j := range l.Buildings {
			if b := &l.Buildings[j]; encloses(ring, b.At) {
				b.Shaking = level
			}
		}
		rest = rest[1+len(ring):]
	}
	return nil
}
