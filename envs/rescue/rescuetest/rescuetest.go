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
	source := envs.Source{Name: name, Files: map[string][]byte{}}
	// The pattern is valid.
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("HAMELIN_TESTDATA"), "rescue", "maps", "*", name, "*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source.Files[filepath.Base(path)] = data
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
