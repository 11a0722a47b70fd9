package training

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hamelin/internal/output"
)

// lock keeps two processes from training in one folder.
//
// Some file systems have no locks. There each process writes a token of its own
// into the folder, and one that finds another's token stops before it saves.
type lock struct {
	dir   string
	file  *flock.Flock
	token string
}

func (l *lock) tokenPath() string { return filepath.Join(l.dir, ".owner") }

func (l *lock) acquire() error {
	l.file = flock.New(filepath.Join(l.dir, ".lock"))
	ours, err := l.file.TryLock()
	if err != nil {
		l.token = rand.Text()
		return output.Write(l.tokenPath(), []byte(l.token))
	}
	if !ours {
		return fmt.Errorf("%w in %s", ErrFolderInUse, l.dir)
	}
	return nil
}

// check reports whether another process has taken the folder over.
func (l *lock) check() error {
	if l.token == "" {
		return nil
	}
	token, err := os.ReadFile(l.tokenPath())
	if err == nil && string(token) != l.token {
		return fmt.Errorf("%w in %s, whose file system has no locks; this one stops", ErrFolderInUse, l.dir)
	}
	return err
}

func (l *lock) release() {
	if l.file != nil {
		l.file.Close()
	}
}
