package city_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/rescuetest"
)

func checkCostCache(t *testing.T, c *city.City, err error, random *rand.Rand) {
	if err != nil {
		t.Fatal(err)
	}
	cache, held := city.NewCostCache(c), int16(0)
	heldCosts := cache.From(held)
	for range 200 {
		node := (held + int16(random.IntN(3)*random.IntN(40))) % int16(len(c.Nodes))
		costs := cache.From(node)
		if !slices.Equal(costs, c.CostsFrom(node)) || !slices.Equal(heldCosts, c.CostsFrom(held)) {
			t.Fatalf("the costs from %d or %d are wrong", node, held)
		}
		if all := c.NearestBuildings(node); !slices.Equal(c.Nearby(node), all[:min(len(all), 200)]) {
			t.Fatalf("the buildings near %d are wrong", node)
		}
		held, heldCosts = node, costs
	}
}

func TestCachedCostsMatchASearchFromEachNode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for columns := 1; columns <= 5; columns++ {
		c, err := city.Generate(city.Plan{Columns: columns, Rows: 2*columns - 1}, 1)
		checkCostCache(t, c, err, random)
	}
	for range 30 {
		c, err := city.Load(rescuetest.Tangle(random).Files)
		checkCostCache(t, c, err, random)
	}
	for _, name := range []string{"Kobe", "VC", "Foligno", "sakae"} {
		t.Run(name, func(t *testing.T) { checkCostCache(t, rescuetest.City(t, name), nil, random) })
	}
}
