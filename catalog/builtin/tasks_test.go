package builtin

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/vector"
)

func TestTasksOpen(t *testing.T) {
	for _, id := range Catalog.TaskIDs() {
		s, err := Catalog.Select(id, vector.Test)
		if err != nil {
			t.Fatal(err)
		}
		for _, overrides := range []envs.Params{nil, {"limit": 7}} {
			grid, err := s.Open(overrides, nil)
			if err != nil {
				t.Fatal(id, err)
			}
			if kept := s.Label(grid) == id; kept != (overrides == nil) {
				t.Errorf("%s with %v has the label %q", id, overrides, s.Label(grid))
			}
		}
	}
}
