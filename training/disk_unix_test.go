//go:build unix

package training

import (
	"bytes"
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestAFailedWriteDamagesNothing(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(nil)))
	before, files := read(dir, LatestFile), len(must(os.ReadDir(dir)))

	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8000, Max: limit.Max}))
	_, err := resume(dir, `"steps":6000`)
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	if !errors.Is(err, syscall.EFBIG) || !bytes.Equal(before, read(dir, LatestFile)) || len(must(os.ReadDir(dir))) != files {
		t.Errorf("a write gave %v, or changed the folder", err)
	}
	must(resume(dir, `"steps":6000`))
}
