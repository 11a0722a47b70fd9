// Package output writes files whole or not at all, and checks their paths
// before the work that fills them begins.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces the file at path once all the data is on the disk, so a failure
// leaves the earlier file as it was. It follows links and keeps permissions, as
// os.WriteFile does. A pipe or a device is written directly.
func Write(path string, data []byte) error {
	if isStream(path) {
		return os.WriteFile(path, data, 0o666)
	}
	target := followLinks(path)
	mode, err := probe(target)
	if err == nil {
		err = atomicwriter.WriteFile(target, data, mode)
	}
	return describe(path, err)
}

// Check reports the first output that cannot be written, that is one of the
// inputs, or that is named twice. It skips empty names, and changes no file.
func Check(outputs, inputs []string) error {
	for i, path := range outputs {
		if path == "" || isStream(path) {
			continue
		}
		same := func(other string) bool { return other != "" && sameFile(path, other) }
		if slices.ContainsFunc(inputs, same) {
			return fmt.Errorf("cannot write %s: it is also an input", path)
		}
		if slices.ContainsFunc(outputs[:i], same) {
			return fmt.Errorf("two outputs are both named %s", path)
		}
		if _, err := probe(followLinks(path)); err != nil {
			return describe(path, err)
		}
	}
	return nil
}

// probe makes sure that a file can be replaced, and returns the permissions for
// it: its own, or those that a new file gets in its folder.
func probe(path string) (fs.FileMode, error) {
	folder := filepath.Dir(path)
	trial, err := os.OpenFile(filepath.Join(folder, ".tmp-"+rand.Text()), os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("there is no folder %s", folder)
	}
	if err != nil {
		return 0, err
	}
	defer os.Remove(trial.Name())
	defer trial.Close()

	// Opening the file refuses a folder and a read-only file, which a rename would not.
	model, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		model = trial
	} else if err != nil {
		return 0, err
	}
	defer model.Close()
	info, err := model.Stat()
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// followLinks gives the file that a path leads to, even if that does not exist yet.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			break
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(folder, target)
		}
	}
	return path
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	a, _ = filepath.Abs(followLinks(a))
	b, _ = filepath.Abs(followLinks(b))
	return a == b
}

// describe names the user's path in place of a temporary file's.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
