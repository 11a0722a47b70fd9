package city_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/rescuetest"
)

func census(c *city.City) map[string]int64 {
	n := map[string]int64{
		"buildings": int64(len(c.Buildings)), "roads": int64(len(c.Roads)), "nodes": int64(len(c.Nodes)),
		"refuges": int64(len(c.Refuges)), "centres": int64(len(c.Centres)), "fires": int64(len(c.Scenario.Fires)),
		"total": c.TotalArea, "west": int64(c.Corner.X), "south": int64(c.Corner.Y),
		"east": int64(c.Corner.X + c.Size.X), "north": int64(c.Corner.Y + c.Size.Y),
	}
	for kind, spots := range c.Scenario.Humans {
		n[city.Kind(kind).String()] = int64(len(spots))
	}
	for _, b := range c.Buildings {
		n["entrances"] += int64(len(b.Entrances))
		n["ground"] += int64(b.GroundArea)
		n[fmt.Sprint("code", b.Material)]++
		n[fmt.Sprint("shaking", b.Shaking)]++
		if len(b.Stands) == 0 {
			n["remote"]++
		}
	}
	for i, r := range c.Roads {
		n["length"] += int64(r.Length)
		n[fmt.Sprint("lanes", r.Lanes[city.Head])]++
		if c.Scenario.Blocks != nil && c.Scenario.Blocks[i] > 0 {
			n["blocked"]++
			n["repair"] += int64(r.RepairCost(c.Scenario.Blocks[i]))
			if r.Closure(c.Scenario.Blocks[i]) == city.Closed {
				n["closed"]++
			}
		}
	}
	n["metres"], n["floor"] = (n["length"]+500)/1000, (c.TotalArea+50)/100
	return n
}

func TestRealMapsHaveTheirKnownCounts(t *testing.T) {
	for name, want := range map[string]map[string]int64{
		"Kobe": {"buildings": 740, "roads": 820, "nodes": 765, "entrances": 740, "code0": 625, "code1": 73, "code2": 42, "refuges": 5, "centres": 3,
			"fire": 8, "police": 7, "ambulance": 7, "civilian": 79, "fires": 3, "total": 14895169, "ground": 6377023, "length": 6498733,
			"west": 22732900, "south": 3495500, "east": 23172700, "north": 3828500, "lanes1": 639, "lanes2": 164, "lanes3": 17,
			"blocked": 244, "closed": 202, "repair": 539, "shaking7": 419, "shaking8": 321, "remote": 6},
		"VC": {"buildings": 1271, "roads": 621, "nodes": 530, "entrances": 1271, "code0": 1271, "refuges": 4, "centres": 3,
			"fire": 10, "police": 10, "ambulance": 8, "civilian": 70, "fires": 5, "total": 37880333, "ground": 11985434, "length": 10695200,
			"west": 403900, "south": 408500, "east": 817000, "north": 826300, "lanes1": 359, "lanes2": 175, "lanes3": 87,
			"blocked": 318, "closed": 253, "repair": 1776, "shaking0": 532, "shaking4": 97, "shaking5": 58, "shaking6": 151,
			"shaking7": 282, "shaking8": 142, "shaking9": 9, "remote": 0},
		"Foligno": {"buildings": 1085, "roads": 1480, "nodes": 1369, "entrances": 1262, "code0": 1085, "refuges": 3, "centres": 3,
			"fire": 9, "police": 11, "ambulance": 6, "civilian": 74, "fires": 8, "total": 24940533, "ground": 15526860, "length": 15359211,
			"west": 1569, "south": 1906, "east": 755666, "north": 569030, "lanes1": 1480,
			"blocked": 377, "closed": 377, "repair": 583, "shaking0": 641, "shaking2": 114, "shaking3": 131, "shaking4": 199, "remote": 1},
		"test": {"buildings": 37, "nodes": 58, "roads": 61, "metres": 1024, "floor": 5551, "refuges": 1, "centres": 0, "fires": 1,
			"fire": 1, "police": 1, "ambulance": 1, "civilian": 5, "remote": 0},
		"sakae": {"buildings": 626, "nodes": 1182, "roads": 1312, "metres": 42986, "floor": 519321, "entrances": 627, "refuges": 3, "centres": 0,
			"fires": 7, "fire": 48, "police": 42, "ambulance": 45, "civilian": 300, "remote": 23},
	} {
		got := census(rescuetest.City(t, name))
		for key, n := range want {
			if got[key] != n {
				t.Errorf("%s has %d for %s; want %d", name, got[key], key, n)
			}
		}
	}
}

const shaking = "5,1\n9,4\n-5000,0\n50000,0\n50000,20000\n-5000,20000\n"

func legacyFolder() map[string][]byte {
	files := rescuetest.Street("# a comment", "Refuge=300", "Civilian = 301", "PoliceForce=205, 700", "FirePoint=302", "ImportantBuilding 303 = 2").Files
	files["galpolydata.dat"] = []byte(shaking)
	return files
}

// modernFolder has two road squares side by side, a building north of the first,
// and a building that opens only into that one.
func modernFolder() map[string][]byte {
	var nodes, edges, areas [2]strings.Builder
	square := func(kind int, id, x, y int, neighbours [4]int) {
		tag := [...]string{"road", "building"}[kind]
		fmt.Fprintf(&areas[kind], "<r:%s g:id='%d'><g:Face r:floors='2'>\n", tag, id)
		for i, corner := range [4][2]int{{x, y}, {x + 10, y}, {x + 10, y + 10}, {x, y + 10}} {
			fmt.Fprintf(&nodes[0], "<g:Node g:id='%d%d'><g:pointProperty><g:Point><g:coordinates>%d,%d</g:coordinates></g:Point></g:pointProperty></g:Node>\n", id, i, corner[0], corner[1])
			fmt.Fprintf(&edges[0], "<g:Edge g:id='e%d%d'><g:directedNode orientation='-' x:href='#%[1]d%[2]d'/><g:directedNode orientation='+' x:href='#%[1]d%[3]d'/></g:Edge>\n", id, i, (i+1)%4)
			opening := strings.TrimSuffix(fmt.Sprintf("r:neighbour='%d'", neighbours[i]), "r:neighbour='0'")
			fmt.Fprintf(&areas[kind], "<g:directedEdge orientation='+' x:href='#e%d%d' %s/>\n", id, i, opening)
		}
		fmt.Fprintf(&areas[kind], "</g:Face></r:%s>\n", tag)
	}
	square(0, 1, 0, 0, [4]int{0, 2, 3, 0})
	square(0, 2, 10, 0, [4]int{0, 0, 0, 1})
	square(1, 3, 0, 10, [4]int{1, 0, 4, 0})
	square(1, 4, 0, 20, [4]int{3, 0, 0, 0})
	return map[string][]byte{
		"map.gml": fmt.Appendf(nil, "<?xml version='1.0' encoding='UTF-8'?>\n<r:map xmlns:r='urn:roborescue:map:gml' xmlns:g='http://www.opengis.net/gml' xmlns:x='http://www.w3.org/1999/xlink'>\n"+
			"<r:nodelist>%s</r:nodelist><r:edgelist>%s</r:edgelist><r:roadlist>%s</r:roadlist><r:buildinglist>%s</r:buildinglist></r:map>", &nodes[0], &edges[0], &areas[0], &areas[1]),
		"scenario.xml": []byte("<s:scenario xmlns:s='urn:roborescue:map:scenario'>\n<s:refuge s:location='3'/><!-- <s:fire s:location='4'/> -->\n<s:hydrant s:location='1'/><s:civilian s:location='2'/></s:scenario>"),
	}
}

func load(t *testing.T, files map[string][]byte) *city.City {
	t.Helper()
	c, err := city.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSmallFolders(t *testing.T) {
	c := load(t, legacyFolder())
	if spot := c.Scenario.Humans[city.PoliceForce][0]; spot != (city.Spot{Place: c.Find(205), Offset: 700}) || census(c)["shaking9"] != 3 {
		t.Errorf("the police start at %v; counts: %v", spot, census(c))
	}
	c = load(t, modernFolder())
	road, inner := c.Roads[0], c.Buildings[c.Find(4).Index]
	if len(c.Roads) != 1 || road.Length != 10_000 || road.Lanes != [2]int32{2, 2} || c.Nodes[road.Ends[city.Head]].ID != 1 {
		t.Errorf("the roads are %+v", c.Roads)
	}
	if inner.TotalArea != 20_000 || c.Nodes[inner.Entrances[0]].ID != 1 || len(c.Scenario.Fires) != 0 || c.Scenario.Humans[city.Civilian][0].Place != c.Find(2) {
		t.Errorf("the inner building is %+v, in %+v", inner, c.Scenario)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"bom":  func(b []byte) []byte { return append([]byte("\ufeff"), b...) },
		"crlf": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte(" \r\n\r\n")) },
		"cr":   func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r")) },
		"utf-16": func(b []byte) []byte {
			b, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.Replace(b, []byte("UTF-8"), []byte("UTF-16"), 1))
			return b
		},
	} {
		for _, files := range []map[string][]byte{legacyFolder(), modernFolder()} {
			want := load(t, files)
			for file, data := range files {
				if !strings.HasSuffix(file, ".bin") {
					files[file] = save(data)
				}
			}
			if !reflect.DeepEqual(load(t, files), want) {
				t.Errorf("%s changes the map", name)
			}
		}
	}
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{
		"kernel.timesteps: 70", "Kernel.Timesteps = '70' # cycles", "\ufeffkernel.timesteps=70\r\n",
		"kernel.timesteps:\u00a070", "kernel.timesteps 70", "kernel.timesteps\t70",
	} {
		files := modernFolder()
		files["config/kernel.cfg"] = []byte(text)
		if cycles := load(t, files).Settings.Cycles.Or(0); cycles != 70 {
			t.Errorf("%q gives %d cycles", text, cycles)
		}
	}
}

func TestFaultsNameTheFileAndTheRecord(t *testing.T) {
	type edit func([]byte) []byte
	cut := func(n int) edit { return func(b []byte) []byte { return b[:len(b)-n] } }
	word := func(at int, value int32) edit {
		return func(b []byte) []byte { binary.LittleEndian.PutUint32(b[4*at:], uint32(value)); return b }
	}
	swap := func(old, new string) edit {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(new), 1) }
	}
	for _, test := range []struct {
		file string
		edit edit
		want string
	}{
		{"road.bin", cut(5), "road.bin: record 31 of 31: the file ends inside it"},
		{"road.bin", word(3, 30), "road.bin: 68 bytes follow record 30"},
		{"road.bin", word(6, 999), "road.bin: record 1 of 31: node 999 is not in node.bin"},
		{"road.bin", word(5, 100), "road.bin: record 1 of 31: id 100 is used twice"},
		{"road.bin", word(14, 0), "road.bin: record 1 of 31: road 200 is 20000 mm long and 0 mm wide"},
		{"node.bin", word(8, 1<<30), "node.bin: record 1 of 31: the file ends inside it"},
		{"node.bin", word(9, 210), "node.bin: record 1 of 31: node 100 lists 210"},
		{"node.bin", word(6, 1<<30), "more than 10000 m across"},
		{"building.bin", cut(100), "building.bin: record 29 of 30: the file ends inside it"},
		{"building.bin", word(18, 7), "building.bin: record 1 of 30: building 300 has code 7"},
		{"gisini.txt", swap("301", "9"), "gisini.txt: line 3: civilian is at 9, which is not on the map"},
		{"gisini.txt", swap("Refuge", "Shelter"), `gisini.txt: line 2: "Shelter" is not a known item`},
		{"gisini.txt", swap("=302", "=102"), "gisini.txt: line 5: firepoint is at 102, which is not a building"},
		{"blockades.lst", cut(2), "blockades.lst: the file ends after record 30 of 31"},
		{"blockades.lst", swap("0", "x"), `blockades.lst: line 1: "x" is not a whole number`},
		{"galpolydata.dat", cut(12), "galpolydata.dat: polygon 1 of 1: the file ends inside it"},
		{"map.gml", cut(40), "map.gml: XML syntax error on line"},
		{"map.gml", swap("#e31", "#e99"), `map.gml: building "3": edge "e99" is not in the file`},
		{"map.gml", swap("10,10", "ten"), `map.gml: node "12": "ten" is not x,y`},
		{"map.gml", swap("neighbour='2'", "neighbour='8'"), "map.gml: polygon 1 opens into 8"},
		{"scenario.xml", swap("'2'", "'22'"), "scenario.xml: line 3: civilian is at 22"},
	} {
		files := legacyFolder()
		if files[test.file] == nil {
			files = modernFolder()
		}
		files[test.file] = test.edit(files[test.file])
		if _, err := city.Load(files); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v; want %s", err, test.want)
		}
	}
	files := legacyFolder()
	delete(files, "node.bin")
	if _, err := city.Load(files); err == nil || err.Error() != "node.bin is missing" {
		t.Errorf("without node.bin: %v", err)
	}
}

// FuzzLoad replaces one file of a sound folder.
func FuzzLoad(f *testing.F) {
	folders := []map[string][]byte{legacyFolder(), modernFolder()}
	folders[1]["config/kernel.cfg"] = []byte("!include gis.cfg\nkernel.timesteps: 70\ncollapse.wood.p-severe: 0.5\ncollapse.floor-height: ${kernel.timesteps}")
	folders[1]["config/gis.cfg"] = []byte("gis.map.floor-placement.random: true\ngis.map.floor-placement.random.floor-rate.2 +: 1")
	names := slices.Concat(slices.Sorted(maps.Keys(folders[0])), slices.Sorted(maps.Keys(folders[1])))
	folderOf := func(file string) map[string][]byte {
		if folders[0][file] != nil {
			return folders[0]
		}
		return folders[1]
	}
	for i, file := range names {
		f.Add(uint8(i), folderOf(file)[file])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		file := names[int(which)%len(names)]
		files := maps.Clone(folderOf(file))
		files[file] = data
		c, err := city.Load(files)
		if err != nil {
			return
		}
		for _, spots := range c.Scenario.Humans {
			for _, spot := range spots {
				if !c.Holds(spot) {
					t.Errorf("a human starts at %v", spot)
				}
			}
		}
		if c.CostsFrom(0)[0] != 0 || len(c.Districts(5)) != 5 {
			t.Error("the tables are wrong")
		}
	})
}

func FuzzVersion0Scenario(f *testing.F) {
	const file = "scenario.xml"
	f.Add(modernFolder()[file])
	f.Add(bytes.Replace(modernFolder()[file], []byte("'2'"), []byte("'2,\t0'"), 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		files := modernFolder()
		files[file] = data
		_, before := city.Load(files)
		files[file] = city.Version0Scenario(data)
		if _, after := city.Load(files); before == nil && after != nil {
			t.Errorf("the scenario no longer loads: %v", after)
		}
	})
}
