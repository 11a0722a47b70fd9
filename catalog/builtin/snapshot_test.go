package builtin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// smallGames are the parameters and the caller's roles in each game's fixtures.
var smallGames = map[string]struct {
	params envs.Params
	roles  []string
}{
	"pipers":     {envs.Params{"field": 30, "rats": 6, "pipers": 2}, nil},
	"chemotaxis": {envs.Params{"map": envs.Source{Name: "a", Files: map[string][]byte{"a": []byte("6\n1 1 6 5\n3 3\n")}}}, []string{"agent"}},
	"rescue":     {envs.Params{"map": "town", "limit": 40, "civilians": 6, "brigades": 1, "police": 1, "ambulances": 1}, []string{"fire"}},
}

// smallLists make the fixtures whose names start with "varied". Those have three envs,
// of which one has parameters of its own, and a pool of partners.
var smallLists = map[string]envs.Params{
	"pipers":     {"pipers": envs.List{1, 2}, "rats": envs.List{3, 6}, "limit": envs.List{40, 90}},
	"chemotaxis": {"map": envs.List{"maze", smallGames["chemotaxis"].params["map"]}, "size": 7, "limit": envs.List{nil, 12}},
	"rescue":     {"map_seed": envs.List{0, 1}, "police": envs.List{0, 1}, "limit": 20},
}

// snapshotFixture is a batch in which one policy plays the other roles and advises the caller.
type snapshotFixture struct {
	game, name, policy, view string
	// digest covers the observations of so many steps after the snapshot, as the
	// release that wrote it played them. A strategy that may improve gets none.
	steps  int
	digest uint32
}

var snapshotFixtures = []snapshotFixture{
	{"pipers", "greedy-v1", "greedy", "compact", 60, 0x4107508f},
	{"pipers", "expert-v1", "expert", "compact", 60, 0xf8d51543},
	{"pipers", "random-full-v1", "random", "full", 60, 0x08466a8e},
	{"chemotaxis", "greedy-v1", "greedy", "compact", 60, 0x202c09f7},
	{"chemotaxis", "expert-v1", "expert", "compact", 0, 0xba7e32f0},
	{"chemotaxis", "random-full-v1", "random", "full", 60, 0x86617b2f},
	{"rescue", "greedy-v1", "greedy", "compact", 0, 0xd0be5e76},
	{"rescue", "expert-v1", "expert", "compact", 0, 0xfe37e206},
	{"rescue", "random-v1", "random", "compact", 60, 0xba2b3cda},
	{"rescue", "mixed-full-v1", "fire=random,police=expert,ambulance=random,centre=random", "full", 0, 0x1307f513},
	{"pipers", "learned-v1", "learned", "compact", 0, 0xb8dc0b3e},
	{"chemotaxis", "learned-v1", "learned", "compact", 0, 0xb34532d8},
	{"rescue", "learned-v1", "learned", "compact", 0, 0xfe37e206},
	{"pipers", "random-v2", "random", "compact", 60, 0x11011aba},
	{"pipers", "varied-v2", "random", "entities", 60, 0x6ad41fcf},
	{"chemotaxis", "random-v2", "random", "compact", 60, 0x85785c47},
	{"chemotaxis", "varied-v2", "random", "grid", 60, 0xb5339b90},
	{"rescue", "random-v2", "random", "compact", 60, 0xba2b3cda},
	{"rescue", "varied-v2", "random", "graph", 60, 0xf327e761},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f snapshotFixture) path() string { return fmt.Sprintf("testdata/%s-%s.snapshot", f.game, f.name) }

// drive plays a few steps, and returns a function that takes one more on the policy's advice.
func (f snapshotFixture) drive(t testing.TB, games catalog.Catalog, seed uint64) (*envtest.Driver, func()) {
	entry, small := must(games.Find(f.game)), smallGames[f.game]
	policy := must(catalog.ParsePolicy(entry, f.policy, catalog.Among(nil)))
	grid := must(must(entry.Game.OpenGrid(small.params, nil)).With(envs.Params{"view": f.view}, nil))
	config, varied := vector.Config{Envs: 1, Roles: small.roles, Others: policy}, strings.HasPrefix(f.name, "varied")
	if varied {
		grid = must(entry.Game.OpenGrid(must(grid.Changed(smallLists[f.game])), nil))
		config.Envs, config.Partners = 3, []envs.JointPolicy{policy, must(catalog.ParsePolicy(entry, "idle", nil))}
	}
	d := envtest.DriveGrid(t, grid, config, seed)
	if varied {
		must(0, d.SetParams(vector.Change{Envs: []int{1}, Params: envs.Params{"limit": 7}}))
	}
	follow := func() {
		d.SizeActions()
		if err := d.Advise(policy, d.Actions); err != nil {
			t.Fatal(err)
		}
		d.Advance()
	}
	for range 7 {
		follow()
	}
	return d, follow
}

// activeRows leaves out the empty slots, whose number is no part of the game.
func activeRows(d *envtest.Driver) (rows []byte) {
	for _, r := range d.Frame.Roles {
		for slot, row := range slices.Collect(slices.Chunk(r.Obs, len(r.Obs)/len(r.Active))) {
			if r.Active[slot] {
				rows = append(rows, row...)
			}
		}
	}
	return rows
}

func TestStoredSnapshotsGoOnAsTheyDid(t *testing.T) {
	for _, f := range snapshotFixtures {
		d, follow := f.drive(t, Catalog, 1)
		if _, err := os.Stat(f.path()); *record && errors.Is(err, fs.ErrNotExist) {
			must(0, os.WriteFile(f.path(), must(d.Snapshot()), 0o644))
		}
		follow()
		if err := d.Restore(must(os.ReadFile(f.path())), d.Frame); err != nil {
			t.Fatalf("%s: %v", f.path(), err)
		}
		// Saving in today's format, with the advisers not yet woken, loses nothing.
		must(0, d.Restore(must(d.Snapshot()), d.Frame))
		digest := crc32.ChecksumIEEE(activeRows(d))
		for step := range 60 {
			follow()
			if step < f.steps {
				digest = crc32.Update(digest, crc32.IEEETable, activeRows(d))
			}
		}
		if digest != f.digest {
			t.Errorf("%s goes on with the digest %#08x; want %#08x", f.path(), digest, f.digest)
		}
	}
}

// FuzzSnapshot mends the checksum, so as to reach the checks behind it. What
// loads must be playable.
func FuzzSnapshot(f *testing.F) {
	var drivers []*envtest.Driver
	var follows []func()
	for i, fixture := range snapshotFixtures {
		d, follow := fixture.drive(f, Catalog, 1)
		for _, snapshot := range [][]byte{must(d.Snapshot()), must(os.ReadFile(fixture.path()))} {
			f.Add(uint8(i), snapshot[:len(snapshot)-4])
		}
		drivers, follows = append(drivers, d), append(follows, follow)
	}
	f.Fuzz(func(_ *testing.T, which uint8, body []byte) {
		i := int(which) % len(drivers)
		sealed := binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		if drivers[i].Restore(sealed, drivers[i].Frame) == nil {
			for range 10 {
				follows[i]()
			}
		}
	})
}
