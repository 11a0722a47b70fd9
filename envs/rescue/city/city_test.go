package city_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"hamelin/envs/rescue/city"
)

func TestGeneratedCitiesResembleKobe(t *testing.T) {
	plan := city.Plan{Columns: 5, Rows: 12, Refuges: 5}
	kobe := map[string]float64{"buildings": 740, "roads": 820, "nodes": 765, "length": 6498733, "ground": 6377023, "total": 14895169, "code0": 625, "lanes1": 639}
	const cities = 20
	mean := map[string]float64{}
	for seed := range uint64(cities) {
		c, err := city.Generate(plan, seed)
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(c.CostsFrom(0), city.Unreachable) || len(c.Refuges) != 5 || len(c.Centres) != 3 {
			t.Errorf("city %d is in pieces, or lacks a refuge or a centre", seed)
		}
		for key, n := range census(c) {
			mean[key] += float64(n) / cities
		}
	}
	for key, want := range kobe {
		if math.Abs(mean[key]/want-1) > 0.1 {
			t.Errorf("%s is %.0f, more than 10%% from Kobe's %.0f", key, mean[key], want)
		}
	}
	first, _ := city.Generate(plan, 1)
	again, _ := city.Generate(plan, 1)
	other, _ := city.Generate(plan, 2)
	if !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, other) {
		t.Error("a city must depend on its seed alone")
	}
}

func TestBlockadesEatLanesFromBothKerbs(t *testing.T) {
	for _, test := range []struct {
		lanes [2]int32
		block int32
		want  city.Closure
	}{
		{[2]int32{1, 1}, 2999, city.Open}, {[2]int32{1, 1}, 3000, city.Closed},
		{[2]int32{2, 2}, 4499, city.Open}, {[2]int32{2, 2}, 4500, city.Closed},
		{[2]int32{1, 2}, 1999, city.Open}, {[2]int32{1, 2}, 2000, city.ClosedToHead}, {[2]int32{1, 2}, 6000, city.Closed},
		{[2]int32{1, 0}, 0, city.ClosedToTail},
	} {
		road := city.Road{Width: 6000, Lanes: test.lanes}
		if got := road.Closure(test.block); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
	road := city.Road{Width: 6000, Length: 7000}
	if block := road.Cleared(6000); block != 3142 || road.RepairCost(6000) != 3 || road.RepairCost(block) != 2 || road.Cleared(2000) != 0 {
		t.Errorf("one cycle of clearing leaves %d", block)
	}
}
