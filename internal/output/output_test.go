//go:build unix

package output

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path, contents string, mode os.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if string(got) != contents || info.Mode() != mode {
		t.Errorf("%s holds %.20q with mode %v, want %q with %v", path, got, info.Mode(), contents, mode)
	}
}

func TestAFailedWriteKeepsTheEarlierFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("report", []byte("earlier"), 0o600))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write("report", make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err == nil || !strings.HasPrefix(err.Error(), "cannot write report: file too large") {
		t.Errorf("got the error %v", err)
	}
	expect(t, "report", "earlier", 0o600)
	if files, _ := os.ReadDir("."); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, os.Symlink("file", "link"))
	must(t, Write("link", []byte("first")))
	expect(t, "file", "first", 0o640)
	must(t, os.Chmod("file", 0o600))
	must(t, Write("link", nil))
	expect(t, "file", "", 0o600)
	must(t, Write(os.DevNull, []byte("gone")))
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("input", nil, 0o600))
	must(t, os.Symlink("input", "soft"))
	must(t, os.Link("input", "hard"))
	must(t, os.Symlink(".", "here"))
	for outputs, want := range map[string]string{
		"./input":      "also an input",
		"soft":         "also an input",
		"hard":         "also an input",
		"new here/new": "two outputs",
		"missing/new":  "no folder missing",
		"input/new":    "not a directory",
		"here":         "is a directory",
	} {
		if err := Check(strings.Fields(outputs), []string{"input"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", outputs, err, want)
		}
	}
	must(t, Check([]string{"", "", "a", "b", os.DevNull, os.DevNull}, []string{"input"}))
	if files, _ := os.ReadDir("."); len(files) != 4 {
		t.Errorf("the folder holds %v", files)
	}
}
