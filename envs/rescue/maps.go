package rescue

import (
	"crypto/sha256"
	"fmt"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
)

// generator is a generated map's size, and what is drawn on it by default.
type generator struct {
	plan   city.Plan
	humans [city.Kinds]int
	fires  int
}

var generators = map[string]generator{
	"city": {city.Plan{Columns: 5, Rows: 12, Refuges: 5}, [...]int{8, 7, 7, 79}, 12},
	"town": {city.Plan{Columns: 3, Rows: 6, Refuges: 2}, [...]int{4, 3, 3, 30}, 5},
}

// terrain is all that is computed once for a map.
type terrain struct {
	city      *city.City
	fire      *fire.Model
	fragility []injury.Fragility
}

// cachedMaps covers a training run that ranges over maps.
const cachedMaps = 32

// terrains holds a loader for each recent map, by content. Callers that ask for
// the same map at once share one load.
var terrains, _ = lru.New[[sha256.Size]byte, func() (*terrain, error)](cachedMaps)

func loadTerrain(source envs.Source, seed int) (*terrain, error) {
	digest := sha256.New()
	if source.Generated() {
		fmt.Fprintln(digest, source.Name, seed)
	}
	for _, name := range city.Files {
		if data, present := source.Files[name]; present {
			fmt.Fprintln(digest, name, len(data))
			digest.Write(data)
		}
	}
	key := [sha256.Size]byte(digest.Sum(nil))
	load := sync.OnceValues(func() (*terrain, error) { return newTerrain(source, seed) })
	if earlier, found, _ := terrains.PeekOrAdd(key, load); found {
		terrains.Get(key)
		load = earlier
	}
	t, err := load()
	if err != nil {
		terrains.Remove(key)
		return nil, fmt.Errorf("map %s: %w", source.Name, err)
	}
	return t, nil
}

func newTerrain(source envs.Source, seed int) (t *terrain, err error) {
	t = new(terrain)
	if source.Generated() {
		t.city, err = city.Generate(generators[source.Name].plan, uint64(seed))
	} else {
		t.city, err = city.Load(source.Files)
	}
	if err != nil {
		return nil, err
	}
	t.fire = fire.NewModel(t.city)
	for i := range t.city.Buildings {
		t.fragility = append(t.fragility, injury.FragilityOf(&t.city.Buildings[i]))
	}
	return t, nil
}
