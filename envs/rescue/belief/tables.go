package belief

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// allocateTables makes the tables by node, road and building in one block, which Warm
// loads whole. A centre plans no routes, so it needs fewer.
func (b *Belief) allocateTables() {
	buildings, roads, nodes, barrierSize := len(b.City.Buildings), len(b.City.Roads), len(b.City.Nodes), barrierBytes(b.City)
	if b.Self.Centre {
		nodes, barrierSize = 0, 0
	}
	b.tables = make([]byte, 2*(2*buildings+roads+nodes)+2*buildings+roads+2*barrierSize+b.Humans())
	rest := b.tables
	take := func(bytes int) (part []byte) {
		part, rest = rest[:bytes:bytes], rest[bytes:]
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
