package injury

import (
	"math"
	"math/rand/v2"
	"testing"

	"hamelin/envs/rescue/city"
)

func TestCyclesUntilDeathAndTheirForecast(t *testing.T) {
	for buried, deaths := range map[float64][3]int16{3: {376, 239, 189}, 15: {286, 210, 172}, 100: {81, 78, 74}} {
		for i, crushed := range []float64{0, 2, 10} {
			wounds, hp, cycle := Wounds{Collapse: crushed, Burial: buried}, int32(FullHP), int16(0)
			for ; hp > 0; cycle++ {
				if forecast := Forecast(cycle, 300, hp, wounds.Damage()); cycle%20 == 5 && forecast != deaths[i] {
					t.Errorf("burial %v, collapse %v: in cycle %d the forecast is %d", buried, crushed, cycle, forecast)
				}
				wounds.Grow()
				hp -= wounds.Damage()
			}
			if cycle != deaths[i] {
				t.Errorf("burial %v, collapse %v: death in cycle %d; want %d", buried, crushed, cycle, deaths[i])
			}
		}
	}
}

func TestChancesOfCollapse(t *testing.T) {
	for frail, want := range map[bool][3]float64{true: {0.414, 0.878, 0.970}, false: {0.048, 0.315, 0.436}} {
		f := fromShaking(&city.Building{Frail: frail, Shaking: 7})
		for i, step := range f {
			if math.Abs(float64(step.Chance)/(1<<fragilityBits)-want[i]) > 0.0006 {
				t.Errorf("frail %v: the chances are %v", frail, f)
			}
		}
		if f.Brokenness(0) != 100 || f.Brokenness(uint64(f[1].Chance)<<(64-fragilityBits)) != 25 || f.Brokenness(math.MaxUint64) != 0 {
			t.Error("a draw must take the first column that it fits")
		}
	}
	if Fragilities(&city.City{Buildings: []city.Building{{Use: city.Refuge, Frail: true, Shaking: 9}}})[0].Brokenness(0) != 0 {
		t.Error("a refuge collapsed")
	}
}

func TestBurial(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(1, 2)), map[string]float64{}
	const draws = 50_000
	for range draws {
		wood, depth := Quake(random, city.Civilian, city.Wood, 50)
		platoon, _ := Quake(random, city.PoliceForce, city.Wood, 100)
		_, steelDepth := Quake(random, city.Civilian, city.Steel, 100)
		for name, happened := range map[string]bool{"30 deep": depth == 30, "crushed": wood.Collapse == 10, "pinned": wood.Burial == 100,
			"geared": platoon.Burial == 3, "steel": steelDepth == 70} {
			if happened {
				counts[name] += 1.0 / draws
			}
		}
	}
	for name, want := range map[string]float64{"30 deep": 1, "crushed": 0.3, "pinned": 0.1, "geared": 0.5, "steel": 0.008} {
		if math.Abs(counts[name]-want) > 4*math.Sqrt(want/draws) {
			t.Errorf("%s has the chance %v; want %v", name, counts[name], want)
		}
	}
}
