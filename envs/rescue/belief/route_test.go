package belief

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/rescuetest"
)

// plainDetour is the A* search that defines which of several shortest ways a move takes.
func (b *Belief) plainDetour(starts, ends []endpoint, nearest int16) (Route, bool) {
	other := nearest
	for _, end := range ends {
		if end.node != nearest && b.regions.label[end.node] == b.regions.label[nearest] {
			other = end.node
		}
	}
	left := func(node int16) int32 {
		return int32(min(b.City.CostsFrom(nearest)[node], b.City.CostsFrom(other)[node]))
	}
	type visit struct {
		reached bool
		cost    int32
		from    int16
		by      city.Link
	}
	visits, frontier := make([]visit, len(b.City.Nodes)), city.Frontier{}
	for _, start := range starts {
		visits[start.node] = visit{reached: true, cost: start.cost, from: city.None}
		frontier.Push(start.cost+left(start.node), start.node)
	}
	for len(frontier) > 0 {
		estimate, node := frontier.Pop()
		for node != city.None && estimate == visits[node].cost+left(node) {
			if left(node) == 0 {
				var links []city.Link
				for ; visits[node].from != city.None; node = visits[node].from {
					links = append(links, visits[node].by)
				}
				slices.Reverse(links)
				return Route{node, links}, true
			}
			from := node
			node = city.None
			for _, link := range b.City.Links(from) {
				cost, next := visits[from].cost+int32(link.Cost), &visits[link.To]
				if next.reached && next.cost <= cost || b.closures[link.Road].Toward(link.Toward) {
					continue
				}
				*next = visit{true, cost, from, link}
				if total := cost + left(link.To); total == estimate && node == city.None {
					node = link.To
				} else {
					frontier.Push(total, link.To)
				}
			}
		}
	}
	return Route{}, false
}

// plainWay takes at each node the first link after the first that is on a shortest way.
func (b *Belief) plainWay(from, to int16) (links []city.Link, open bool) {
	open = true
	for costs := b.City.CostsFrom(to); from != to; {
		all := b.City.Links(from)
		link := all[1+slices.IndexFunc(all[1:], func(l city.Link) bool { return int(costs[l.To])+int(l.Cost) == int(costs[from]) })]
		links, from, open = append(links, link), link.To, open && !b.closures[link.Road].Toward(link.Toward)
	}
	return links, open
}

// checkRegions floods each region from its first node.
func (b *Belief) checkRegions(t *testing.T) {
	flooded, used := make([]bool, len(b.City.Nodes)), map[int16]bool{}
	for first, label := range b.regions.label {
		if flooded[first] {
			continue
		}
		if used[label] {
			t.Fatalf("two regions have label %d", label)
		}
		used[label], flooded[first] = true, true
		for queue := []int16{int16(first)}; len(queue) > 0; queue = queue[1:] {
			if b.regions.label[queue[0]] != label {
				t.Fatalf("nodes %d and %d are joined, but their labels differ", first, queue[0])
			}
			for _, link := range b.City.Links(queue[0]) {
				if !flooded[link.To] && b.closures[link.Road] != city.Closed {
					flooded[link.To], queue = true, append(queue, link.To)
				}
			}
		}
	}
}

func checkRoutes(t *testing.T, c *city.City, rounds int, random *rand.Rand) {
	u := &NewUpdaters(&Static{City: c, Team: [3]int{1}}, []AgentID{{}}, []city.Spot{{Place: city.NodeRef(0)}})[0]
	u.Reset()
	anywhere := func() city.Spot {
		road := int16(random.IntN(len(c.Roads)))
		return [...]city.Spot{
			{Place: city.NodeRef(int16(random.IntN(len(c.Nodes))))},
			{Place: city.BuildingRef(int16(random.IntN(len(c.Buildings))))},
			{Place: city.RoadRef(road), Offset: c.Roads[road].Length * random.Int32N(5) / 4},
		}[random.IntN(3)]
	}
	for round := range rounds {
		// The share of closed roads rises through the rounds.
		for range 1 + len(c.Roads)/4 {
			closure := city.Open
			if random.IntN(5*rounds) <= round {
				closure = min(city.Closure(1+random.IntN(4)), city.Closed)
			}
			u.SeeRoad(int16(random.IntN(len(c.Roads))), closure, 0)
		}
		u.checkRegions(t)
		for range 20 {
			starts, ends := u.endpoints(nil, anywhere()), u.goalEndpoints(nil, anywhere().Place)
			from, to := starts[0].node, ends[0].node
			got, found := u.detour(starts, ends, to)
			want, exists := u.plainDetour(starts, ends, to)
			if found != exists || got.Start != want.Start || !slices.Equal(got.Links, want.Links) {
				t.Fatalf("the detour from %v to %v is %v; want %v", starts, ends, got, want)
			}
			if c.Islands[from] != c.Islands[to] {
				continue
			}
			way, open := u.shortestWay(from, to)
			if wantWay, wantOpen := u.plainWay(from, to); open != wantOpen || !slices.Equal(way, wantWay) {
				t.Fatalf("the way from %d to %d is %v, %v; want %v, %v", from, to, way, open, wantWay, wantOpen)
			}
		}
	}
}

func TestSearchesByChainsMatchThoseByNodes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// One block is a ring without a junction.
	for seed, plan := range []city.Plan{{Columns: 1, Rows: 1}, {Columns: 2, Rows: 3}, {Columns: 3, Rows: 6}, {Columns: 5, Rows: 12}, {Columns: 9, Rows: 1}} {
		t.Run(fmt.Sprint(plan), func(t *testing.T) {
			c, err := city.Generate(plan, uint64(seed))
			if err != nil {
				t.Fatal(err)
			}
			checkRoutes(t, c, 100, random)
		})
	}
	t.Run("tangles", func(t *testing.T) {
		for range 100 {
			c, err := city.Load(rescuetest.Tangle(random).Files)
			if err != nil {
				t.Fatal(err)
			}
			checkRoutes(t, c, 10, random)
		}
	})
	for _, name := range []string{"Kobe", "VC", "Foligno", "sakae"} {
		t.Run(name, func(t *testing.T) { checkRoutes(t, rescuetest.City(t, name), 100, random) })
	}
}
