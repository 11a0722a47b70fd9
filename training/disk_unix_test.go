//go:build unix

package training

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestAFailedWriteDamagesNothing(t *testing.T) {
	// The limit on file sizes would also hit the log that `go test` has this process keep.
	const inChild = "HAMELIN_TEST_IN_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if said, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		return
	}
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
