package catalog

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hamelin/envs"
)

// MaxFileBytes bounds a checkpoint, or all the files of a map.
const MaxFileBytes = 128 << 20

// readMap reads a map's one file, or the files of its folder.
func readMap(param envs.Param, given string) (envs.Source, error) {
	source := envs.Source{Name: given, Files: map[string][]byte{}}
	paths, err := mapPaths(param, given)
	if err != nil {
		return source, err
	}
	bytes := 0
	for name, path := range paths {
		source.Files[name], err = readFile(path)
		if err != nil {
			return source, err
		}
		source.Paths = append(source.Paths, path)
		bytes += len(source.Files[name])
		if bytes > MaxFileBytes {
			return source, fmt.Errorf("the files of %s are larger than the limit of %d MB", given, MaxFileBytes>>20)
		}
	}
	return source, nil
}

// mapPaths finds a map's files on the disk, by their names in its Source.
//
// A file stands for its folder, less the other files that match its pattern. A
// folder that a pattern names, such as map/, stands for its parent.
func mapPaths(param envs.Param, given string) (map[string]string, error) {
	info, err := os.Stat(given)
	switch {
	case err != nil:
		return nil, fmt.Errorf("parameter %s: %w; allowed: %s", param.Name, err, param.Allowed())
	case param.Files == nil && info.IsDir():
		return nil, fmt.Errorf("parameter %s is the folder %s; allowed: %s", param.Name, given, param.Allowed())
	case param.Files == nil:
		return map[string]string{filepath.Base(given): given}, nil
	}
	target, err := filepath.Abs(given)
	if err != nil {
		return nil, err
	}
	root, patterns := target, param.Files
	if !info.IsDir() {
		root = filepath.Dir(target)
	}
	if parent, ok := enclosingFolder(root, patterns); ok {
		root = parent
		patterns = slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return !strings.Contains(pattern, "/") })
	}
	paths, hasTarget := map[string]string{}, info.IsDir()
	for _, pattern := range patterns {
		names := globAnyCase(root, pattern)
		if at := slices.IndexFunc(names, func(name string) bool { return isFile(info, filepath.Join(root, name)) }); at >= 0 {
			names, hasTarget = names[at:at+1], true
		}
		for _, name := range names {
			paths[name] = filepath.Join(root, name)
		}
	}
	if len(paths) == 0 || !hasTarget {
		return nil, fmt.Errorf("parameter %s: %s is no map; a map's folder holds %s", param.Name, given, param.FileNames())
	}
	return paths, nil
}

// enclosingFolder returns the parent of a folder that a pattern names, or that a link
// leads to. A folder that itself holds what the patterns name has none.
func enclosingFolder(folder string, patterns []string) (string, bool) {
	if slices.ContainsFunc(patterns, func(p string) bool { return strings.Contains(p, "/") && globAnyCase(folder, p) != nil }) {
		return "", false
	}
	linked, _ := filepath.EvalSymlinks(folder)
	for _, path := range []string{folder, linked} {
		own := strings.ToLower(filepath.Base(path)) + "/"
		if slices.ContainsFunc(patterns, func(p string) bool { return strings.HasPrefix(p, own) }) {
			return filepath.Dir(path), true
		}
	}
	return "", false
}

func isFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// globAnyCase lists the files below a folder that match a pattern in lower case.
// It leaves out hidden files, such as the ._ copies that macOS puts in archives.
func globAnyCase(folder, pattern string) (names []string) {
	first, rest, nested := strings.Cut(pattern, "/")
	entries, _ := os.ReadDir(folder) // what is no folder holds nothing
	for _, entry := range entries {
		name := entry.Name()
		matches, _ := path.Match(first, strings.ToLower(name))
		switch {
		case !matches || strings.HasPrefix(name, "."):
		case nested:
			for _, inner := range globAnyCase(filepath.Join(folder, name), rest) {
				names = append(names, name+"/"+inner)
			}
		case !entry.IsDir():
			names = append(names, name)
		}
	}
	return names
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(contents) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", path, MaxFileBytes>>20)
	}
	return contents, err
}
