package evaluation

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TaskPlaceholder stands for a task's id in a pattern of FindRuns.
const TaskPlaceholder = "{task}"

const seedPrefix = "seed-"

// Run is one file of a training run.
type Run struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// FindRuns lists the file with this name of each of a method's training runs on a task.
//
// The pattern is the --out folder of `hamelin train`, which holds one run or a folder seed-N
// for each, or else a folder that has one of those under the task's id. It may hold
// TaskPlaceholder, and wildcards that match runs' folders or the files themselves.
func FindRuns(pattern, task, file string) (runs []Run, err error) {
	place := strings.ReplaceAll(pattern, TaskPlaceholder, task)
	if nested := filepath.Join(place, task); exists(nested) {
		place = nested
	}
	var paths []string
	for _, seed := range SeedsIn(place) {
		paths = append(paths, SeedFolder(place, seed))
	}
	switch {
	case len(paths) > 0 && exists(filepath.Join(place, file)):
		return nil, fmt.Errorf("%s holds a run, and others in seed-N folders; name those as %s", place, SeedFolder(place, "*"))
	case len(paths) > 0:
	case exists(place):
		paths = []string{place}
	default:
		paths, _ = filepath.Glob(place) // A malformed pattern matches nothing.
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%w on %s: there is no %s", ErrMissingRun, task, place)
	}
	// Shorter names come first, so that seed-10 follows seed-9.
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for _, path := range paths {
		run := Run{Name: runName(path, paths), Path: path}
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			run.Path = filepath.Join(path, file)
		}
		switch {
		case exists(run.Path):
			runs = append(runs, run)
		case path == pattern:
			return nil, fmt.Errorf("%w on %s: %s holds no %s, seed-N or %[2]s", ErrMissingRun, task, path, file)
		default:
			return nil, fmt.Errorf("%w on %s: there is no %s", ErrMissingRun, task, run.Path)
		}
	}
	return runs, nil
}

// SeedFolder is where the run with a seed is kept, among several in one folder.
func SeedFolder(folder, seed string) string { return filepath.Join(folder, seedPrefix+seed) }

// SeedsIn lists the seeds that have a SeedFolder in a folder.
func SeedsIn(folder string) (seeds []string) {
	entries, _ := os.ReadDir(folder) // What is no folder holds none.
	for _, entry := range entries {
		seed, isSeed := strings.CutPrefix(entry.Name(), seedPrefix)
		if isSeed && seed != "" && strings.Trim(seed, "0123456789") == "" {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// runName is the last part of the path, or the whole if another path ends in the same.
func runName(path string, all []string) string {
	name := filepath.Base(path)
	if slices.ContainsFunc(all, func(other string) bool { return other != path && filepath.Base(other) == name }) {
		return path
	}
	return name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
