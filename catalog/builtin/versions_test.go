package builtin

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

// later is the catalog of a release in which every game's rules and every
// strategy's saved state have a new version.
func later() (games catalog.Catalog) {
	for _, entry := range Catalog {
		game := *entry.Game
		game.Version++
		policies := map[string]envs.PolicyFactory{}
		for name, factory := range entry.Policies {
			policies[name] = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
				policy, err := factory(setup, role)
				policy.Version += 100
				return policy, err
			}
		}
		entry.Game, entry.Policies = &game, policies
		games = append(games, entry)
	}
	return games
}

func TestSnapshotsOutliveVersions(t *testing.T) {
	for _, f := range snapshotFixtures {
		today, _ := f.drive(t, Catalog, 1)
		must(0, today.Restore(must(os.ReadFile(f.path())), today.Frame))
		for _, snapshot := range [][]byte{must(os.ReadFile(f.path())), must(today.Snapshot())} {
			d, follow := f.drive(t, later(), 2)
			if err := d.Restore(snapshot, d.Frame); err != nil {
				t.Fatalf("%s: %v", f.path(), err)
			}
			if crc32.ChecksumIEEE(activeRows(d)) != crc32.ChecksumIEEE(activeRows(today)) {
				t.Errorf("%s shows another position", f.path())
			}
			for range 20 {
				follow()
			}
		}
	}
}

func TestReplaysOutliveVersions(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.replay"))
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		old := must(os.ReadFile(path))
		today := must(replay.Load(t.Context(), old, Catalog.Game))
		for _, file := range [][]byte{old, must(today.Save())} {
			r, err := replay.Load(t.Context(), file, later().Game)
			if err == nil {
				_, err = r.Verify(t.Context())
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestAReplayNeedsNoView(t *testing.T) {
	for _, entry := range Catalog {
		setup := must(entry.Game.Configure(smallGames[entry.Game.Name].params))
		recorded := must(replay.Record(t.Context(), setup, must(catalog.ParsePolicy(entry, "learned", nil)), 3))
		game := *entry.Game
		game.Views = []*envs.View{{Name: "compact", Open: func(envs.Rules, envs.Params, int) (envs.RoleView, error) { return envs.RoleView{}, nil }}}
		loaded := must(replay.Load(t.Context(), must(recorded.Save()), func(string) (*envs.Game, error) { return &game, nil }))
		if _, err := loaded.Verify(t.Context()); err != nil {
			t.Errorf("%s: %v", game.Name, err)
		}
	}
}

func TestShippedPoliciesOutliveTheRulesVersionAndPlayInAnyView(t *testing.T) {
	for _, entry := range later() {
		learned := must(catalog.ParsePolicy(entry, "learned", nil))
		setup := must(entry.Game.Configure(smallGames[entry.Game.Name].params))
		want := vector.NewMatch(setup, must(learned.ForRoles(setup))).Play(4)
		d := envtest.Drive(t, must(setup.With(envs.Params{"view": "full"})), vector.Config{Envs: 1, Packed: true}, 4)
		for len(d.Frame.Episodes) == 0 {
			d.SizeActions()
			must(0, d.Advise(learned, d.Actions))
			d.Advance()
		}
		if got := d.Frame.Episodes[0].Outcome; got != want {
			t.Errorf("%s in the full view: %+v; directly: %+v", entry.Game.Name, got, want)
		}
	}
}
