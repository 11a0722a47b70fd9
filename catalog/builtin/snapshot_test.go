package builtin

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var update = flag.Bool("update", false, "write the fixtures of formats that have not been released")

// stored lists small batches whose snapshots are kept as fixtures. Each has a
// built-in policy or an adviser with a memory.
var stored = []struct {
	game   string
	params envs.Params
	roles  []string
}{
	{"pipers", envs.Params{"field": 30, "rats": 6, "pipers": 2}, nil},
	{"chemotaxis", envs.Params{"map": envs.Source{Name: "a", Files: map[string][]byte{"a": []byte("6\n1 1 6 5\n3 3\n")}}}, []string{"agent"}},
	{"rescue", envs.Params{"map": "town", "limit": 40, "civilians": 6, "brigades": 1, "police": 1, "ambulances": 1}, []string{"fire"}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// driveStored plays a few steps of a stored batch, on the advice of a policy.
func driveStored(t testing.TB, index int, policy string, seed uint64) (*envtest.Driver, func()) {
	s := stored[index]
	entry := must(Catalog.Find(s.game))
	team := must(catalog.ParsePolicy(entry, policy, catalog.Among(nil)))
	d := envtest.Drive(t, must(entry.Game.Configure(s.params)), vector.Config{Envs: 1, Roles: s.roles, Others: team}, seed)
	follow := func() {
		d.SizeActions()
		if err := d.Advise(team, d.Actions); err != nil {
			t.Fatal(err)
		}
		d.Advance()
	}
	for range 7 {
		follow()
	}
	return d, follow
}

func TestStoredSnapshotsGoOnAsTheyDid(t *testing.T) {
	for i, s := range stored {
		for _, policy := range []string{"greedy", "expert"} {
			path := fmt.Sprintf("testdata/%s-%s-v1.snapshot", s.game, policy)
			original, followOriginal := driveStored(t, i, policy, 1)
			if *update {
				must(0, os.WriteFile(path, must(original.Snapshot()), 0o644))
			}
			restored, followRestored := driveStored(t, i, policy, 2)
			if err := restored.Restore(must(os.ReadFile(path)), restored.Frame); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			for step := range 60 {
				followOriginal()
				followRestored()
				if string(original.Digest(0)) != string(restored.Digest(0)) {
					t.Fatalf("%s differs at step %d", path, step)
				}
			}
		}
	}
}

// FuzzSnapshot mends the checksum, so as to reach the checks behind it. What
// loads must be playable.
func FuzzSnapshot(f *testing.F) {
	var drivers []*envtest.Driver
	var follows []func()
	for i := range stored {
		for _, policy := range []string{"greedy", "expert"} {
			d, follow := driveStored(f, i, policy, 1)
			snapshot := must(d.Snapshot())
			f.Add(uint8(len(drivers)), snapshot[:len(snapshot)-4])
			drivers, follows = append(drivers, d), append(follows, follow)
		}
	}
	f.Fuzz(func(_ *testing.T, which uint8, body []byte) {
		i := int(which) % len(drivers)
		sealed := binary.LittleEndian.AppendUint32(body[:len(body):len(body)], crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		if drivers[i].Restore(sealed, drivers[i].Frame) == nil {
			for range 10 {
				follows[i]()
			}
		}
	})
}
