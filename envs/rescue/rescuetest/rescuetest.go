// Package rescuetest provides maps for tests. The real ones are other people's work
// and lie outside the repository, in the folder that HAMELIN_TESTDATA names.
package rescuetest

import (
	"os"
	"path/filepath"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
)

// Source reads Kobe, VC, Foligno, test or sakae, or skips the test.
func Source(t testing.TB, name string) envs.Source {
	t.Helper()
	source, root := envs.Source{Name: name, Files: map[string][]byte{}}, os.Getenv("HAMELIN_TESTDATA")
	for _, format := range []string{"legacy", "gml"} {
		for _, file := range city.Files {
			if data, err := os.ReadFile(filepath.Join(root, "rescue", "maps", format, name, file)); err == nil {
				source.Files[file] = data
			}
		}
	}
	if source.Generated() {
		t.Skipf("HAMELIN_TESTDATA does not lead to the map %s", name)
	}
	return source
}

// City loads one of the same maps.
func City(t testing.TB, name string) *city.City {
	t.Helper()
	c, err := city.Load(Source(t, name).Files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}
