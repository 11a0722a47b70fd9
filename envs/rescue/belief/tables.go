package belief

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// tableSizes gives the lengths of an agent's tables. A centre plans no routes, so it needs fewer.
func (s *Static) tableSizes(agent AgentID) (buildings, roads, nodes, barriers int) {
	if agent.Centre {
		return len(s.City.Buildings), len(s.City.Roads), 0, 0
	}
	return len(s.City.Buildings), len(s.City.Roads), len(s.City.Nodes), barrierBytes(s.City)
}

// tableBytes is even, so that the next agent's tables are aligned too.
func (s *Static) tableBytes(agent AgentID) int {
	buildings, roads, nodes, barriers := s.tableSizes(agent)
	return (6*buildings + 3*roads + 2*nodes + 2*barriers + s.Humans() + 1) &^ 1
}

// placeTables lays all tables out in one block, which Warm loads whole.
func (b *Belief) placeTables(block []byte) {
	buildings, roads, nodes, barrierSize := b.tableSizes(b.Self.AgentID)
	b.tables = block
	take := func(bytes int) (part []byte) {
		part, block = block[:bytes:bytes], block[bytes:]
		return part
	}
	b.Fires.position, b.Victims.position = aligned.As[int16](take(2*buildings)), aligned.As[int16](take(2*buildings))
	b.Blockades.position, b.regions.label = aligned.As[int16](take(2*roads)), aligned.As[int16](take(2*nodes))
	b.fieryness, b.search.cries = aligned.As[fire.Fieryness](take(buildings)), take(buildings)
	b.closures, b.barred, b.regions.cut = aligned.As[city.Closure](take(roads)), take(barrierSize), take(barrierSize)
	b.search.met = aligned.As[bool](take(b.Humans()))
}

// Warm loads the belief into the cache. A cycle reads it all over, and in a batch of games
// would otherwise wait for one line after another.
func (b *Belief) Warm() {
	simd.PrefetchAll(b.exits)
	simd.PrefetchAll(b.claimants)
	simd.PrefetchAll(b.search.suspects)
	for _, queue := range b.news {
		simd.PrefetchAll(queue)
	}
	simd.PrefetchAll(b.Mates)
	// On a large map most of the tables go unread.
	if len(b.tables) <= 16<<10 {
		simd.Touch(b.tables)
	}
	simd.Touch(b.Fires.All)
	simd.Touch(b.Victims.All)
	simd.Touch(b.Blockades.All)
}
