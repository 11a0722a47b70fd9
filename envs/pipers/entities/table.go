package entities

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

const (
	// lanes is the number of entities that a kernel takes at once.
	lanes = 8
	// absent is the key of an entity that gets no row: the bits of infinity.
	absent = 0x7f800000
	// The kernel ranks an entity by counting the nearer ones. Up to fewEntities that
	// is quicker than making a shortlist, and beyond maxRanked slower than sorting.
	fewEntities, maxRanked = 64, 768
)

// nowhere is the x of a removed rat and of the padding.
var nowhere = float32(math.NaN())

// block holds a vector of rats or of pipers, measured from the gate.
type block struct {
	x, y, side [lanes]float32
	// The vector is a rat's heading, or the way from a piper to the gate.
	vectorX, vectorY [lanes]float32
	// flag is -1 for a rat that follows a piper, or 1 for a piper who plays. id is
	// that of a rat's leader, or a piper's own. An observer sees the flags that
	// stand beside its own id negated.
	flag, id [lanes]float32
}

// table is all the rats or all the pipers, and their place in an observation.
type table struct {
	*layout
	blocks []block
	// keys orders the entities: each is the bits of a squared distance from the observer.
	keys []uint32
	// The table starts at offset in an observation, and has so many rows, of which the
	// first are filled.
	offset, rows, filled int
	// hidesObserver is all ones in the table of pipers.
	hidesObserver uint32

	// marks has a bit for each entity that may be among the nearest.
	marks []uint8
	// shortlist, if set, has room for the marked entities.
	shortlist *table
	// order is where keys are sorted, each above its entity's index. spare is room for that.
	order, spare []uint64
}

func newTable(l *layout, count, rows, offset int) table {
	blocks := (count + lanes - 1) / lanes
	t := table{
		layout: l, blocks: make([]block, blocks), keys: make([]uint32, blocks*lanes), marks: make([]uint8, blocks),
		offset: offset, rows: rows, filled: min(rows, count),
	}
	for i := range t.keys {
		b, lane := t.at(i)
		b.x[lane] = nowhere
	}
	if count > fewEntities || !simd.AVX2 {
		t.order, t.spare = make([]uint64, 0, count), make([]uint64, count)
	}
	if room := shortlistRoom(count, rows); room > 0 {
		t.shortlist = new(newTable(l, room, rows, offset))
	}
	return t
}

// enough is the most entities that a search for the nearest ones settles for.
func enough(rows int) int { return rows + rows/4 + lanes }

// shortlistRoom is zero for a table that has no use for a shortlist.
func shortlistRoom(count, rows int) int {
	if room := enough(rows); count > max(fewEntities, room) && room <= maxRanked {
		return room
	}
	return 0
}

func tableBytes(count, rows int) int {
	const perEntity = int(unsafe.Sizeof(block{}))/lanes + 21
	return 200 + perEntity*(count+shortlistRoom(count, rows)+lanes)
}

func (t *table) at(entity int) (b *block, lane uint) {
	return &t.blocks[uint(entity)/lanes], uint(entity) % lanes
}

// describe writes the table for each observer, nearest first and by index on a tie.
// It may spoil the start of each observation.
func (t *table) describe(observers []observer, obs []float32) {
	if t.filled < t.rows {
		for i := range observers {
			clear(obs[i*t.width+t.offset:][t.filled*rowWidth : t.rows*rowWidth])
		}
	}
	switch {
	case t.filled == 0:
	case simd.AVX2 && t.shortlist == nil && len(t.keys) <= maxRanked:
		describeAVX2(t, observers, obs)
	default:
		for i := range observers {
			t.describeNearest(observers[i:i+1], obs[i*t.width:])
		}
	}
}

// describeNearest takes one observer, and leaves out the far entities before it sorts.
func (t *table) describeNearest(one []observer, obs []float32) {
	t.measure(&one[0])
	t.listNearest()
	if s := t.shortlist; simd.AVX2 && s != nil && len(t.order) <= len(s.keys) {
		t.fillShortlist()
		describeAVX2(s, one, obs)
		return
	}
	t.sortOrder()
	for row, entry := range t.order[:t.filled] {
		t.describeOne(&one[0], int(uint32(entry)), (*[rowWidth]float32)(obs[t.offset+row*rowWidth:]))
	}
}

// measure sets the keys.
func (t *table) measure(o *observer) {
	if simd.AVX2 {
		measureAVX2(t, o)
		return
	}
	for i := range t.keys {
		b, lane := t.at(i)
		t.keys[i] = min(math.Float32bits(arith.Square(b.x[lane]-o.x, b.y[lane]-o.y)), absent)
		if t.hidesObserver != 0 && b.id[lane] == o.self[idColumn] {
			t.keys[i] = absent
		}
	}
}

// listNearest fills the order, unsorted, with all the entities inside a circle that
// holds the nearest ones and few others. It finds the circle by bisection.
func (t *table) listNearest() {
	const maxHalvings = 32 // no circle parts entities that are equally far
	tooSmall, large := float32(0), 2/(t.perDiagonal*t.perDiagonal)
	inside := t.mark(large)
	for halvings := 0; inside > enough(t.rows) && halvings < maxHalvings; halvings++ {
		middle := (tooSmall + large) / 2
		if n := t.mark(middle); n < t.rows {
			tooSmall = middle
		} else {
			large, inside = middle, n
		}
	}
	if inside > enough(t.rows) {
		t.mark(large)
	}
	order := t.order[:0]
	for i, marks := range t.marks {
		for ; marks != 0; marks &= marks - 1 {
			entity := i*lanes + bits.TrailingZeros8(marks)
			order = append(order, uint64(t.keys[entity])<<32|uint64(entity))
		}
	}
	t.order = order
}

// sortOrder is a radix sort by the keys. It is stable, so ties stay in the order of their indexes.
func (t *table) sortOrder() {
	t.spare = slices.Grow(t.spare[:0], len(t.order))
	from, to := t.order, t.spare[:len(t.order)]
	for shift := 32; shift < 64; shift += 8 {
		var places [256]int32
		for _, entry := range from {
			places[uint8(entry>>shift)]++
		}
		var before int32
		for digit, count := range places {
			places[digit], before = before, before+count
		}
		for _, entry := range from {
			digit := uint8(entry >> shift)
			to[places[digit]] = entry
			places[digit]++
		}
		from, to = to, from
	}
}

// mark marks and counts the entities whose squared distance is below a limit.
func (t *table) mark(limit float32) (count int) {
	if simd.AVX2 {
		return markAVX2(t, limit)
	}
	clear(t.marks)
	for i, key := range t.keys {
		inside := arith.Bit[int](key < math.Float32bits(limit))
		t.marks[i/lanes] |= uint8(inside) << (i % lanes)
		count += inside
	}
	return count
}

func (t *table) fillShortlist() {
	s := t.shortlist
	for i, entry := range t.order {
		from, j := t.at(int(uint32(entry)))
		to, k := s.at(i)
		to.x[k], to.y[k], to.side[k], to.vectorX[k], to.vectorY[k] = from.x[j], from.y[j], from.side[j], from.vectorX[j], from.vectorY[j]
		to.flag[k], to.id[k] = from.flag[j], from.id[j]
	}
	for i := len(t.order); i < len(s.keys); i++ {
		padding, lane := s.at(i)
		padding.x[lane] = nowhere
	}
	s.filled = t.filled
}

func (t *table) describeOne(o *observer, entity int, row *[rowWidth]float32) {
	b, lane := t.at(entity)
	distance := arith.Sqrt(math.Float32frombits(t.keys[entity]))
	shrink := 1 / (distance + pipers.Earshot)
	row[0], row[1] = o.inFrame((b.x[lane]-o.x)*shrink, (b.y[lane]-o.y)*shrink)
	row[2], row[3] = distance*t.perDiagonal, b.side[lane]
	row[4], row[5] = o.inFrame(b.vectorX[lane], b.vectorY[lane])
	row[6], row[7] = b.flag[lane], b.id[lane]
	if b.id[lane] == o.self[idColumn] {
		row[6] = -row[6]
	}
}

// inFrame turns a vector into the observer's gate frame.
func (o *observer) inFrame(x, y float32) (along, across float32) {
	return arith.Dot(o.axisX, o.axisY, x, y), arith.Cross(o.axisX, o.axisY, x, y)
}
