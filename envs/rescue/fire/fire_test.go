package fire

import (
	"compress/gzip"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/internal/simd"
)

func lit(t testing.TB, name string) (*city.City, *Fire) {
	c := rescuetest.City(t, name)
	f := New(c, NewModel(c))
	f.Reset(c.Scenario.Fires)
	return c, f
}

// recorded returns the cycle at which the original lit each building, by id.
func recorded(t *testing.T, name string) map[int64]int {
	file, err := os.Open("testdata/" + name + "_first_ignition.csv.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cycles := map[int64]int{}
	for _, row := range rows[1:] {
		id, _ := strconv.ParseInt(row[0], 10, 64)
		cycles[id], _ = strconv.Atoi(row[1])
	}
	return cycles
}

func TestSpreadFollowsTheOriginal(t *testing.T) {
	for _, name := range []string{"Kobe", "VC", "Foligno"} {
		c, f := lit(t, name)
		original := recorded(t, name)
		for cycle := 1; cycle <= 300; cycle++ {
			f.Step()
			if cycle != 10 && cycle != 50 && cycle%100 != 0 {
				continue
			}
			var got, want, alike float64
			for i, b := range c.Buildings {
				ours, theirs := f.Fieryness[i] != Intact, original[b.ID] > 0 && original[b.ID] <= cycle
				got, want, alike = got+count(ours), want+count(theirs), alike+count(ours == theirs)
			}
			t.Logf("%s, cycle %d: %v lit, original %v; same fate %.3f", name, cycle, got, want, alike/float64(len(c.Buildings)))
			if math.Abs(got-want) > 0.1*want {
				t.Errorf("%s, cycle %d: %v buildings lit, the original has %v", name, cycle, got, want)
			}
		}
	}
}

func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func TestExtinguishingMatchesTheOriginal(t *testing.T) {
	c, f := lit(t, "Kobe")
	for _, test := range []struct {
		id         int64
		litres     int32
		from, stop int
		shows      Fieryness
	}{
		{4802, 1000, 5, 6, 5}, {4802, 3000, 5, 5, 5}, {4802, 1000, 15, 20, 6}, {4802, 3000, 15, 16, 6},
		{5028, 1000, 5, 5, 5}, {5028, 3000, 5, 5, 5}, {5028, 1000, 15, 17, 6}, {5028, 3000, 15, 15, 5},
		{5091, 1000, 5, 28, 6}, {5091, 3000, 5, 7, 5}, {5091, 1000, 15, 47, 8}, {5091, 3000, 15, 25, 7},
	} {
		f.Reset(c.Scenario.Fires)
		b, cycle := c.Find(test.id).Index, 0
		for f.Fieryness[b].Alight() {
			cycle++
			if cycle >= test.from {
				f.Douse(b, test.litres)
			}
			f.Step()
		}
		if cycle != test.stop || f.Fieryness[b] != test.shows {
			t.Errorf("%+v: stopped at cycle %d showing %d", test, cycle, f.Fieryness[b])
		}
	}
}

func TestKobeWeights(t *testing.T) {
	all := couple(rescuetest.City(t, "Kobe"))
	var pairs, own, radiated float64
	for from, couplings := range all {
		for _, c := range couplings {
			pairs++
			own += count(int(c.to) == from) * float64(c.air)
			radiated += float64(c.radiation)
		}
	}
	n := float64(len(all))
	if math.Abs(pairs-10140) > 100 || math.Abs(own/n-0.669) > 0.003 || math.Abs(radiated/n-0.466) > 0.003 {
		t.Errorf("%v pairs, mean own air %v, mean radiation %v", pairs, own/n, radiated/n)
	}
}

func generated(t testing.TB) *city.City {
	c, err := city.Generate(city.Plan{Columns: 5, Rows: 12, Refuges: 5}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWaterDamagesAndSpecialsNeverBurn(t *testing.T) {
	c := generated(t)
	f := New(c, NewModel(c))
	refuge := c.Refuges[0]
	f.Reset(append([]int16{refuge}, c.Buildings[refuge].Neighbours...))
	far := c.NearestBuildings(c.Buildings[refuge].Entrances[0])[600]
	f.Douse(far, 1000)
	f.Douse(refuge, 1000)
	f.Step()
	if f.Fieryness[far] != WaterDamaged {
		t.Errorf("a watered building is %v", f.Fieryness[far])
	}
	for range 100 {
		f.Step()
		var standing int64
		for i, fieryness := range f.Fieryness {
			standing += fieryness.Thirds() * int64(c.Buildings[i].TotalArea)
		}
		if f.Fieryness[refuge] != Intact || standing != f.Standing {
			t.Fatalf("the refuge is %v; %d stands, counted as %d", f.Fieryness[refuge], standing, f.Standing)
		}
	}
}

func TestVectorAndPortableAgree(t *testing.T) {
	c := generated(t)
	model := NewModel(c)
	play := func() []float32 {
		f := New(c, model)
		f.Reset([]int16{3, 300, int16(len(c.Buildings) - 1)})
		for cycle := range 150 {
			f.Douse(int16(cycle), 500)
			f.Step()
		}
		return f.temperature
	}
	vector := play()
	simd.Portably(func() {
		if !slices.Equal(vector, play()) || slices.Max(vector) < 200 {
			t.Error("the two paths give different temperatures, or nothing burns")
		}
	})
}

func BenchmarkStep(b *testing.B) {
	c, f := lit(b, "Kobe")
	for i := 0; b.Loop(); i++ {
		if i%300 == 0 {
			f.Reset(c.Scenario.Fires)
		}
		f.Step()
	}
}

func BenchmarkOpenGenerated(b *testing.B) {
	for b.Loop() {
		NewModel(generated(b))
	}
}
