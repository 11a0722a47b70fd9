package rescue

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
)

// caseMap reads one of the one-street maps in the league's format.
func caseMap(t *testing.T, name string) envs.Source {
	t.Helper()
	cases, err := zip.OpenReader("testdata/cases.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer cases.Close()
	source := envs.Source{Name: name, Files: map[string][]byte{}}
	for _, file := range cases.File {
		if inner, ok := strings.CutPrefix(file.Name, name+"/"); ok && !file.FileInfo().IsDir() {
			source.Files[inner], _ = fs.ReadFile(cases, file.Name)
		}
	}
	return source
}

// configured is the league-layout case with more lines in its settings.
func configured(t *testing.T, lines ...string) envs.Source {
	source := caseMap(t, "league-layout")
	source.Files["config/kernel.cfg"] = []byte("!include extra/more.cfg")
	source.Files["config/extra/more.cfg"] = []byte(strings.Join(lines, "\n"))
	return source
}

func openMap(t *testing.T, params envs.Params) *env {
	t.Helper()
	setup, err := Game.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	e := setup.Rules.NewEnv().(*env)
	e.Reset(1)
	return e
}

func TestBadMapsAndIdleParametersAreNamed(t *testing.T) {
	league := caseMap(t, "league-layout")
	for want, params := range map[string]envs.Params{
		`" is not a known item; the nearest is civilian`:                   {"map": caseMap(t, "ignored-settings")},
		"scenario.xml: line 14":                                            {"map": caseMap(t, "ignored-settings")},
		"scenario.xml places no platoons; brigades=":                       {"map": caseMap(t, "no-platoons"), "civilians": 3},
		`config/extra/more.cfg: line 2: kernel.timesteps is "long"`:        {"map": configured(t, "", "kernel.timesteps: long")},
		"gis.map.floor-placement.random is \"on\"; allowed: true or false": {"map": configured(t, "gis.map.floor-placement.random=on")},
		"unless one of its floor-rate.1 to floor-rate.3":                   {"map": configured(t, "gis.map.floor-placement.random=true")},
		"include each other":                                               {"map": configured(t, "!include ../kernel.cfg")},
		"limit is 250, but the game lasts 200":                             {"map": configured(t, "kernel.timesteps: 200"), "limit": 250},
		"map_seed has no effect":                                           {"map": league, "map_seed": 1},
		"config has no effect":                                             {"config": false},
		"scenario has no effect":                                           {"scenario": "own"},
		"refill has no effect":                                             {"refill": 2, "tank": math.Inf(1)},
		"the map has no centres":                                           {"map": caseMap(t, "no-platoons"), "police": 1, "centre_hearing": 2},
		"tank has no effect: brigades=0":                                   {"tank": 2, "brigades": 0},
		"refill has no effect: brigades=0":                                 {"refill": 2, "brigades": 0},
		"centre_hearing has no effect":                                     {"centre_hearing": 2, "centres": false},
	} {
		if _, err := Game.Configure(params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestTheLeaguesSettingsDecideTheWorld(t *testing.T) {
	source := caseMap(t, "ignored-settings")
	source.Files["map/scenario.xml"] = bytes.Replace(source.Files["map/scenario.xml"], []byte("villi"), []byte("vili"), 1)
	e := openMap(t, envs.Params{"map": source})
	for _, b := range e.City.Buildings {
		if b.Floors != 3 || b.Material != city.Concrete || b.TotalArea != 3*b.GroundArea {
			t.Fatalf("building %d is %+v", b.ID, b)
		}
	}
	if slices.Max(e.brokenness) > 0 || slices.Max(e.blocks) > 0 || len(e.Hydrants) != 1 {
		t.Errorf("brokenness %v, blocks %v, hydrants %v", e.brokenness, e.blocks, e.Hydrants)
	}
	if note := e.spec.Note; !strings.Contains(note, "leaves out bedCapacity, gasstation") || strings.Contains(note, "\n") {
		t.Errorf("the note is %q", note)
	}
	e = openMap(t, envs.Params{"map": source, "config": false, "hydrants": false})
	if e.City.Buildings[0].Floors != 1 || slices.Max(e.brokenness) == 0 || len(e.Hydrants) != 0 {
		t.Errorf("without the settings: %+v", e.City.Buildings[0])
	}
}

func TestParametersOverrideTheLeaguesTankAndLength(t *testing.T) {
	source := configured(t, "kernel.timesteps = 369 # cycles", "litres: 7500", "fire.tank.maximum: ${litres}", "fire.tank.refill_rate:500", "fire.tank.refill_hydrant_rate=150")
	e := openMap(t, envs.Params{"map": source})
	for !e.Tick() {
	}
	if end := e.Outcome(); !end.Terminated || end.Clock != 369 || e.Tank != 7500 || e.Refill != 500 || e.HydrantRefill != 150 {
		t.Errorf("the game ends with %+v; tank %d, refills %d and %d", end, e.Tank, e.Refill, e.HydrantRefill)
	}
	e = openMap(t, envs.Params{"map": source, "tank": 2, "refill": 3})
	if e.Tank != 2000 || e.Refill != 3000 {
		t.Errorf("tank %d, refill %d", e.Tank, e.Refill)
	}
}

func TestCollapsesFollowTheirChancesAndBlockTheRoads(t *testing.T) {
	const episodes = 400
	chances := []string{"collapse.wood.p-destroyed: 0.1", "collapse.wood.p-moderate: 0.3", "collapse.destroyed.sd: 0"}
	e := openMap(t, envs.Params{"map": configured(t, chances...)})
	var destroyed, damaged, sum, ordinary float64
	for seed := range uint64(episodes) {
		e.Reset(seed)
		for _, b := range e.scenario.ordinary {
			ordinary++
			if brokenness := float64(e.brokenness[b]); brokenness == 100 {
				destroyed++
			} else if brokenness > 0 {
				damaged++
				sum += brokenness
			}
		}
		if slices.Max(e.brokenness) == 0 && slices.Max(e.blocks) > 0 {
			t.Fatalf("seed %d has blockades without a collapse", seed)
		}
	}
	if math.Abs(destroyed/ordinary-0.1) > 0.02 || math.Abs(damaged/ordinary-0.3) > 0.03 || math.Abs(sum/damaged-49.5) > 1 {
		t.Errorf("%.3f are destroyed, and %.3f damaged by %.1f", destroyed/ordinary, damaged/ordinary, sum/damaged)
	}
	closed := func(floorHeight string) int {
		return openMap(t, envs.Params{"map": configured(t, "collapse.wood.p-destroyed: 1", "collapse.floor-height: "+floorHeight)}).closedRoads
	}
	if low, high := closed("1"), closed("30"); low != 0 || high < len(e.City.Roads)/2 {
		t.Errorf("low houses close %d roads, and high ones %d of %d", low, high, len(e.City.Roads))
	}
}

func TestABuildingWithoutADoorBurnsAndCounts(t *testing.T) {
	source := caseMap(t, "doorless-building")
	source.Files["scenario.xml"] = bytes.Replace(source.Files["scenario.xml"], []byte(`fire scenario:location="101"`), []byte(`fire scenario:location="301"`), 1)
	e := openMap(t, envs.Params{"map": source, "brigades": 50, "civilians": 50})
	doorless := e.City.Find(301)
	for _, h := range e.humans {
		if h.At == e.City.Middle(doorless) {
			t.Fatalf("%+v is drawn where no road leads", h)
		}
	}
	e = openMap(t, envs.Params{"map": source, "civilians": 0})
	before := e.Outcome().Score
	for !e.Tick() {
	}
	if e.litAt[doorless.Index] == 0 || e.Outcome().Score >= before {
		t.Errorf("the score goes from %v to %v", before, e.Outcome().Score)
	}
}

func TestWhatAScenarioLacksIsSaidUnlessAParameterDecides(t *testing.T) {
	source := caseMap(t, "no-fires")
	if note := openMap(t, envs.Params{"map": source}).spec.Note; !strings.Contains(note, "fires=") || !strings.Contains(note, "centres=true") {
		t.Errorf("the note is %q", note)
	}
	for _, params := range []envs.Params{{"map": source, "fires": 0, "centres": true}, nil} {
		if note := openMap(t, params).spec.Note; note != "" {
			t.Errorf("the note is %q", note)
		}
	}
}

func TestFileNamesMatchInAnyCase(t *testing.T) {
	source, shouted := configured(t, `Kernel.Timesteps: "77"`), envs.Source{Files: map[string][]byte{}}
	for name, data := range source.Files {
		shouted.Files[strings.ToUpper(name)] = data
	}
	if e := openMap(t, envs.Params{"map": shouted}); e.Cycles != 77 {
		t.Errorf("the game lasts %d cycles", e.Cycles)
	}
	maps.Copy(shouted.Files, source.Files)
	if _, err := Game.Configure(envs.Params{"map": shouted}); err == nil || !strings.Contains(err.Error(), "twice") {
		t.Errorf("two files of one name give %v", err)
	}
}

func TestFoldersStoredByVersion1OpenAsTheyDid(t *testing.T) {
	for _, name := range []string{"ignored-settings", "no-platoons"} {
		setup, err := Game.Reopen(1, envs.Params{"map": caseMap(t, name), "map_seed": "0", "scenario": "own"})
		if err != nil {
			t.Fatal(err)
		}
		if r := setup.Rules.(*rules); r.City.Buildings[0].Floors != 1 || len(r.Hydrants) > 0 || name == "ignored-settings" && r.Civilians != 4 {
			t.Errorf("%s has %d civilians, the hydrants %v and %+v", name, r.Civilians, r.Hydrants, r.City.Buildings[0])
		}
	}
}

func TestAGeneratedCityReadsBack(t *testing.T) {
	for seed := range 6 {
		generated := openMap(t, envs.Params{"map": []string{"town", "town", "city"}[seed%3], "map_seed": seed})
		files, err := generated.MapFiles(1)
		if err != nil {
			t.Fatal(err)
		}
		read := openMap(t, envs.Params{"map": envs.Source{Name: "written", Files: files}})
		a, b := generated.City, read.City
		if len(a.Nodes) != len(b.Nodes) || len(a.Roads) != len(b.Roads) || a.TotalArea != b.TotalArea || slices.Max(b.Islands) != b.Islands[0] ||
			!slices.Equal(generated.litAt, read.litAt) || !slices.Equal(a.Centres, b.Centres) || !slices.Equal(a.Doorstep, b.Doorstep) || read.spec.Note != "" {
			t.Fatalf("seed %d reads back with %d nodes and %d roads, for %d and %d", seed, len(b.Nodes), len(b.Roads), len(a.Nodes), len(a.Roads))
		}
		var lengths, widths [2]float64
		for i, c := range []*city.City{a, b} {
			for _, road := range c.Roads {
				lengths[i] += float64(road.Length)
				widths[i] += float64(road.Width)
			}
		}
		if math.Abs(lengths[1]/lengths[0]-1) > 0.03 || widths[0] != widths[1] {
			t.Errorf("seed %d: the roads' lengths are %v, and their widths %v", seed, lengths, widths)
		}
		for i, h := range generated.humans {
			if read.humans[i].Spot != h.Spot {
				t.Fatalf("human %d starts at %v, for %v", i, read.humans[i].Spot, h.Spot)
			}
		}
	}
}
