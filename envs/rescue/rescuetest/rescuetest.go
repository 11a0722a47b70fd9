// Package rescuetest provides maps for tests. The real ones are other people's work
// and lie outside the repository, in the folder that HAMELIN_TESTDATA names.
package rescuetest

import (
	"os"
	"path/filepath"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/rescue/city"
)

// Source reads Kobe, VC, Foligno, test or sakae, or skips the test.
func Source(t testing.TB, name string) envs.Source {
	t.Helper()
	for _, format := range []string{"legacy", "gml"} {
		source, err := catalog.ParseValue(mapParam, filepath.Join(os.Getenv("HAMELIN_TESTDATA"), "rescue", "maps", format, name))
		if err == nil {
			return envs.Source{Name: name, Files: source.(envs.Source).Files}
		}
	}
	t.Skipf("HAMELIN_TESTDATA does not lead to the map %s", name)
	return envs.Source{}
}

var mapParam = envs.Param{Name: "map", Kind: envs.Map, Files: city.Files}

// City loads one of the same maps.
func City(t testing.TB, name string) *city.City {
	t.Helper()
	c, err := city.Load(Source(t, name).Files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}
