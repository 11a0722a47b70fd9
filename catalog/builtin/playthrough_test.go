package builtin

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

var record = flag.Bool("record", false, "write what is pinned of the tasks and the playthroughs, and the playthroughs' actions where there are none yet")

// playthroughs lists the episodes that are pinned in every view. Their parameters
// are read as those of a file from version 1 of the rules.
var playthroughs = []struct {
	game, name, teacher string
	params              envs.Params
}{
	{"pipers", "small", "expert", envs.Params{"field": 40, "rats": 20, "pipers": 3, "limit": 1500}},
	{"pipers", "wander", "expert", envs.Params{"field": 30, "rats": 9, "pipers": 2, "limit": 900, "wander": true, "remove": true, "strict": true, "hold": 3, "shaping": 0}},
	{"pipers", "continuous", "greedy", envs.Params{"field": 20, "rats": 70, "pipers": 3, "limit": 120, "actions": "continuous", "rat_rows": 12, "mate_rows": 4}},
	{"chemotaxis", "mix", "greedy", envs.Params{"limit": 200, "slots": 48}},
	{"chemotaxis", "maze", "greedy", envs.Params{"map": "maze", "size": 11, "period": 2, "budget": 60, "limit": 150, "slots": 48, "paths": false, "shaping": 0, "side": 13, "memory_bits": 3}},
	{"rescue", "town", "expert", envs.Params{"map": "town"}},
	{"rescue", "inferno", "expert", envs.Params{"map": "town", "map_seed": 3, "fires": 25, "tank": 5, "rounding": true, "strict_end": true, "hearing": 2, "shaping": 0, "memory": false, "symbols": 3}},
}

// TestPlaythroughs replays stored actions, so it depends on no strategy.
func TestPlaythroughs(t *testing.T) {
	for _, p := range playthroughs {
		entry := must(Catalog.Find(p.game))
		for _, view := range entry.Game.Views {
			name := p.game + "-" + p.name + "-" + view.Name
			t.Run(name, func(t *testing.T) {
				params := maps.Clone(p.params)
				params["view"] = view.Name
				setup := must(entry.Game.Reopen(1, params))
				teacher, random := must(catalog.ParsePolicy(entry, p.teacher, catalog.Among(nil))), must(catalog.ParsePolicy(entry, "random", catalog.Among(nil)))
				path := "testdata/playthroughs/" + name
				_, err := os.Stat(path + ".json.gz")
				if *record && errors.Is(err, fs.ErrNotExist) {
					writeActions(path+".json.gz", chooseActions(t, setup, teacher, random))
				}
				got := playThrough(t, setup, random, readActions(path+".json.gz"))
				if *record {
					must(0, os.WriteFile(path+".txt", []byte(strings.Join(got, "\n")+"\n"), 0o644))
				}
				want := strings.Split(strings.TrimSpace(string(must(os.ReadFile(path+".txt")))), "\n")
				if len(got) != len(want) {
					t.Fatalf("the playthrough has %d lines; want %d", len(got), len(want))
				}
				for i := range got {
					if got[i] != want[i] {
						t.Errorf("got %q; want %q", got[i], want[i])
					}
				}
			})
		}
	}
}

// stepActions holds one step's actions for each role.
type stepActions = [][]float64

func startPlaythrough(t *testing.T, setup *envs.Setup) *envtest.Driver {
	return envtest.Drive(t, setup, vector.Config{Envs: 1, Packed: true, State: true, Autoreset: vector.Wait}, 5)
}

// chooseActions mostly follows a teacher, to get far into the game, and strays now and then.
func chooseActions(t *testing.T, setup *envs.Setup, teacher, random envs.JointPolicy) (steps []stepActions) {
	d := startPlaythrough(t, setup)
	for step := 0; len(d.Frame.Episodes) == 0; step++ {
		d.Actions = make(stepActions, len(d.Played()))
		d.SizeActions()
		switch {
		case step%23 == 22:
			d.Choose()
		case step%7 == 6:
			must(0, d.Advise(random, d.Actions))
		default:
			must(0, d.Advise(teacher, d.Actions))
		}
		steps = append(steps, d.Actions)
		d.Advance()
	}
	return steps
}

// playThrough returns a line for each field, mask and reward, with a digest of its values over the episode.
func playThrough(t *testing.T, setup *envs.Setup, random envs.JointPolicy, steps []stepActions) []string {
	d, digests := startPlaythrough(t, setup), &digests{sums: map[string]uint32{}}
	for _, actions := range steps {
		d.Actions = make(stepActions, len(d.Played()))
		d.SizeActions()
		must(0, d.Advise(random, d.Actions))
		for i, p := range d.Played() {
			r := d.Frame.Roles[i]
			digests.addFields(p.Name+" observation", p.Observation, p.DType.Size(), r.Obs)
			digests.add(p.Name+" mask", aligned.Raw(r.Mask))
			digests.add(p.Name+" slots", aligned.Raw(r.Slot))
			digests.add(p.Name+" random advice", aligned.Raw(d.Actions[i]))
		}
		digests.addFields("state", setup.Spec.State, 4, aligned.Raw(d.Frame.State))
		d.Actions = actions
		d.Advance()
		for i, p := range d.Played() {
			r := d.Frame.Roles[i]
			digests.add(p.Name+" reward", aligned.Raw(r.Reward))
			digests.add(p.Name+" slot_done", aligned.Raw(r.SlotDone))
			digests.add(p.Name+" refused", r.Refusal)
		}
	}
	if len(d.Frame.Episodes) == 0 {
		t.Fatal("the episode did not end with its actions")
	}
	e := d.Frame.Episodes[0]
	return append(digests.lines(), fmt.Sprintf("score %v, progress %v, clock %d", e.Score, e.Progress, e.Clock), fmt.Sprintf("returns %.6g", e.Returns))
}

// digests keeps a running checksum under each name, in the order of first use.
type digests struct {
	names []string
	sums  map[string]uint32
}

func (d *digests) add(name string, data []byte) {
	sum, known := d.sums[name]
	if !known {
		d.names = append(d.names, name)
	}
	d.sums[name] = crc32.Update(sum, crc32.IEEETable, data)
}

func (d *digests) addFields(prefix string, space envs.Space, valueBytes int, rows []byte) {
	for len(rows) > 0 {
		for _, f := range space {
			size := f.Size() * valueBytes
			d.add(prefix+" "+f.Name, rows[:size])
			rows = rows[size:]
		}
	}
}

func (d *digests) lines() (lines []string) {
	for _, name := range d.names {
		lines = append(lines, fmt.Sprintf("%s: %08x", name, d.sums[name]))
	}
	return lines
}

func writeActions(path string, steps []stepActions) {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	must(0, json.NewEncoder(packer).Encode(steps))
	must(0, packer.Close())
	must(0, os.WriteFile(path, file.Bytes(), 0o644))
}

func readActions(path string) (steps []stepActions) {
	unpacker := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path)))))
	must(0, json.NewDecoder(unpacker).Decode(&steps))
	return steps
}
