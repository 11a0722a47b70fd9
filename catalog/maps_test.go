package catalog

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
)

func makeFiles(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAMapIsFoundByAnyOfItsPaths(t *testing.T) {
	makeFiles(t, "a,b.map", "old/Roads.LST", "old/notes.txt", "new/Map/a.xml", "new/Map/b.xml", "new/Map/._a.xml", "new/Map/roads.lst", "new/config/x.cfg", "new/stray.xml",
		"map/map/a.xml", "map/config/x.cfg")
	if err := os.Symlink("new/Map", "link"); err != nil {
		t.Fatal(err)
	}
	file := envs.Param{Name: "map", Kind: envs.Map, Choices: []string{"open"}}
	folder := file
	folder.Files = []string{"roads.lst", "*.xml", "map/roads.lst", "map/*.xml", "config/*.cfg"}
	for _, c := range []struct {
		param      envs.Param
		text, want string
	}{
		{file, "a,b.map", "a,b.map"},
		{folder, "old", "Roads.LST"},
		{folder, "old/Roads.LST", "Roads.LST"},
		{folder, "new", "Map/a.xml Map/b.xml Map/roads.lst config/x.cfg stray.xml"},
		{folder, "new/Map/", "Map/a.xml Map/b.xml Map/roads.lst config/x.cfg"},
		{folder, "link", "Map/a.xml Map/b.xml Map/roads.lst config/x.cfg"},
		{folder, "map", "config/x.cfg map/a.xml"},
		{folder, "new/Map/b.xml", "Map/b.xml Map/roads.lst config/x.cfg"},
	} {
		values, err := parseList(c.param, c.text)
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		if got := slices.Sorted(maps.Keys(values[0].(envs.Source).Files)); strings.Join(got, " ") != c.want {
			t.Errorf("%s gives %v; want %s", c.text, got, c.want)
		}
	}
	for _, c := range []struct {
		param      envs.Param
		text, want string
	}{{file, "old", "a map file"}, {file, "opne", "open"}, {folder, "old/notes.txt", "holds roads.lst, *.xml"}, {folder, ".", "is no map"}} {
		if _, err := ParseValue(c.param, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want %q, got %v", c.text, c.want, err)
		}
	}
}
