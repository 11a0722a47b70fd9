package rescue

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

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
	city *city.City
	// fire is most of the work, and waits until the map is played.
	fire      func() *fire.Model
	fragility []injury.Fragility
}

// bytes is about the terrain's memory, once it has been played on for long.
func (t *terrain) bytes() int {
	const perPlace = 400
	c := t.city
	return c.DistanceBytes() + perPlace*(len(c.Nodes)+len(c.Roads)+len(c.Buildings))
}

type mapKey [sha256.Size]byte

const recentMaps = 32

var (
	// recent holds a loader for each recent map, by content. Callers that ask for
	// the same map at once share one load.
	recent, _ = lru.New[mapKey, func() (*terrain, error)](recentMaps)
	// inUse finds an older map for as long as some rules hold it, as a pool of cities does.
	inUse sync.Map // from a mapKey to a weak.Pointer[terrain]
)

// loadTerrain reads the parameters map, map_seed and config.
func loadTerrain(p envs.Params) (*terrain, error) {
	source, seed, digest := p.Source("map"), 0, sha256.New()
	if source.Generated() {
		seed = p.Int("map_seed")
		fmt.Fprintln(digest, source.Name, seed)
	}
	if p.Has("config") && !p.Bool("config") {
		source.Files = maps.Clone(source.Files)
		maps.DeleteFunc(source.Files, func(name string, _ []byte) bool { return city.IsConfig(name) })
	}
	for _, name := range slices.Sorted(maps.Keys(source.Files)) {
		fmt.Fprintf(digest, "%q %d\n", name, len(source.Files[name]))
		digest.Write(source.Files[name])
	}
	key := mapKey(digest.Sum(nil))
	load := sync.OnceValues(func() (*terrain, error) { return findOrMakeTerrain(key, source, seed) })
	earlier, found, _ := recent.PeekOrAdd(key, load)
	if found {
		recent.Get(key)
		load = earlier
	}
	t, err := load()
	if err != nil {
		recent.Remove(key)
		return nil, fmt.Errorf("map %s: %w", source.Name, err)
	}
	return t, nil
}

func findOrMakeTerrain(key mapKey, source envs.Source, seed int) (*terrain, error) {
	if known, ok := inUse.Load(key); ok {
		if t := known.(weak.Pointer[terrain]).Value(); t != nil {
			return t, nil
		}
	}
	t, err := newTerrain(source, seed)
	if err != nil {
		return nil, err
	}
	pointer := weak.Make(t)
	inUse.Store(key, pointer)
	runtime.AddCleanup(t, func(key mapKey) { inUse.CompareAndDelete(key, pointer) }, key)
	return t, nil
}

func newTerrain(source envs.Source, seed int) (t *terrain, err error) {
	t = new(terrain)
	if plan, generated := generators[source.Name]; generated && source.Generated() {
		t.city, err = city.Generate(plan.plan, uint64(seed))
	} else {
		t.city, err = city.Load(source.Files)
	}
	if err != nil {
		return nil, err
	}
	c := t.city
	t.fire, t.fragility = sync.OnceValue(func() *fire.Model { return fire.NewModel(c) }), injury.Fragilities(c)
	return t, nil
}

// mapNote says what a folder holds that the game leaves out, and what it lacks.
func (r *rules) mapNote(p envs.Params) string {
	source := p.Source("map")
	var remarks []string
	if len(r.City.Unmodelled) > 0 {
		remarks = append(remarks, "the game leaves out "+strings.Join(r.City.Unmodelled, ", "))
	}
	// A browser hands over only the folder that was chosen.
	inMapFolder := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "map/") }
	if !city.HasConfig(source.Files) && slices.ContainsFunc(slices.Collect(maps.Keys(source.Files)), inMapFolder) {
		remarks = append(remarks, "no config/ came with map/, so the league's settings do not apply")
	}
	if r.scenario.fires == 0 && !p.Has("fires") {
		remarks = append(remarks, "it has no fires, so nothing will burn (fires= adds some)")
	}
	if len(r.City.Centres) == 0 && !p.Has("centres") {
		remarks = append(remarks, "it has no centres to pass news between the kinds of platoon (centres=true adds them)")
	}
	if remarks == nil {
		return ""
	}
	return fmt.Sprintf("map %s: %s", source.Name, strings.Join(remarks, "; "))
}

// MapFiles writes a generated city in the modern format, with the fires and the
// humans of the episode with this seed.
func (r *rules) MapFiles(seed uint64) (map[string][]byte, error) {
	if r.scenario.own.File != "" {
		return nil, errors.New("only a generated city can be written; this map already is a folder")
	}
	e := r.NewEnv().(*env)
	e.Reset(seed)
	var start city.Scenario
	for _, h := range e.humans {
		start.Humans[h.Kind] = append(start.Humans[h.Kind], h.Spot)
	}
	for building, litAt := range e.litAt {
		if litAt > 0 {
			start.Fires = append(start.Fires, int16(building))
		}
	}
	return r.City.ModernFiles(start), nil
}

// MapParams names the parameters that decide what MapFiles writes.
func (r *rules) MapParams() []string {
	return []string{"map", "map_seed", "scenario", "fires", "brigades", "police", "ambulances", "civilians"}
}

// upgradeMap makes a folder from version 1 of the game read as it did then: by exact
// file names, without unknown items, and even if it has no platoons.
func upgradeMap(stored envs.Params) {
	source, ok := stored["map"].(envs.Source)
	if !ok || source.Generated() {
		return
	}
	files := map[string][]byte{}
	for name, data := range source.Files {
		switch base := path.Base(name); {
		case base == "scenario.xml":
			files[name] = city.Version0Scenario(data)
		case base == "map.gml" || slices.Contains(city.Files, base):
			files[name] = data
		}
	}
	source.Files = files
	stored["map"] = source
	if t, err := loadTerrain(envs.Params{"map": source}); err == nil && t.city.Scenario.Platoons() == 0 && !stored.Has("brigades") {
		stored["brigades"] = 0
	}
}
