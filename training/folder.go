package training

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"hamelin/agents/learned"
)

// The files of a run.
const (
	// PolicyFile is the best policy so far.
	PolicyFile = "policy.safetensors"
	// LatestFile is the latest policy, with all that resuming needs.
	LatestFile  = "latest.safetensors"
	MetricsFile = "metrics.csv"
	CurveFile   = "curve.svg"
	lockFile    = ".lock"
)

const (
	runVersion = 1
	runNote    = "run"
)

// runState is kept, as JSON, in the metadata of LatestFile.
type runState struct {
	Version   int                     `json:"version"`
	Settings  Settings                `json:"settings"`
	Done      Tally                   `json:"done"`
	Imitating bool                    `json:"imitating"`
	Students  map[string]studentState `json:"students"`
	History   []Row                   `json:"history"`
}

// Folder is where a run is kept. Close it after use.
type Folder struct {
	dir  string
	lock *flock.Flock
	// The rest is what an earlier run left.
	latest, best *learned.Checkpoint
	state        runState
}

// NewFolder names the folder for a new run. Nothing is written until the run starts.
func NewFolder(dir string) *Folder {
	return &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
}

// ResumeFolder opens the run in a folder.
func ResumeFolder(dir string) (*Folder, error) {
	f := NewFolder(dir)
	if _, err := os.Stat(f.Path(LatestFile)); err != nil {
		return nil, fmt.Errorf("there is no run to resume in %s: %w", dir, err)
	}
	if err := f.claim(); err != nil {
		return nil, err
	}
	if err := f.load(); err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot resume: %w", err)
	}
	return f, nil
}

func (f *Folder) load() (err error) {
	if f.latest, err = readCheckpoint(f.Path(LatestFile)); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(f.latest.Notes[runNote]), &f.state); err != nil {
		return fmt.Errorf("%s holds a policy, but no trainer's state: %w", f.Path(LatestFile), err)
	}
	if f.state.Version != runVersion {
		return fmt.Errorf("the run in %s has version %d, and this Hamelin reads %d", f.dir, f.state.Version, runVersion)
	}
	if f.best, err = readCheckpoint(f.Path(PolicyFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Settings returns those of the folder's run, or for a new run the game's
// defaults. The given parameters, and the given settings that are named, replace them.
func (f *Folder) Settings(given Settings, named func(name string) bool) (Settings, error) {
	s := Defaults(given.Game)
	if f.latest != nil {
		if s = f.state.Settings; s.Game != given.Game {
			return s, fmt.Errorf("the run in %s is of %.80q, not %s", f.dir, s.Game, given.Game)
		}
	}
	if len(given.Params) > 0 {
		s.Params = given.Params
	}
	if named("minutes") && !(given.Minutes > 0) {
		return s, fmt.Errorf("--minutes is %v; allowed: more than 0", given.Minutes)
	}
	given.Minutes += f.state.Done.Seconds / 60
	if err := s.override(given, named); err != nil || f.latest == nil {
		return s, err
	}
	switch saved, done := f.state.Settings, f.state.Done.Steps; {
	case !slices.Equal(s.Hidden, saved.Hidden) || s.Scorer != saved.Scorer || s.Critic != saved.Critic:
		return s, errors.New("a resumed run keeps its networks; to change --hidden, --scorer or --critic, start a new run")
	case s.Steps != saved.Steps && s.Steps <= done:
		return s, fmt.Errorf("--steps counts the whole run, which has made %d already; allowed: more than that", done)
	}
	return s, nil
}

// Path locates one of the run's files.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Close lets another process use the folder.
func (f *Folder) Close() { f.lock.Close() }

func (f *Folder) claim() error {
	ours, err := f.lock.TryLock()
	if err == nil && !ours {
		return fmt.Errorf("another process is training in %s", f.dir)
	}
	return err
}

func (f *Folder) create() error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	if err := f.claim(); err != nil {
		return err
	}
	for _, name := range []string{LatestFile, PolicyFile, MetricsFile, CurveFile} {
		if _, err := os.Lstat(f.Path(name)); err == nil {
			return fmt.Errorf("%s already holds a run (%s); go on with --resume, or choose another --out", f.dir, name)
		}
	}
	return nil
}

func (f *Folder) writeLatest(latest *learned.Checkpoint, state runState) error {
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	latest.Notes[runNote] = string(text)
	return f.write(LatestFile, latest.Encode())
}

// write replaces a file only once its successor is whole and on the disk.
func (f *Folder) write(name string, data []byte) error {
	draft := f.Path("." + name + ".draft")
	file, err := os.Create(draft)
	if err == nil {
		_, err = file.Write(data)
		err = cmp.Or(err, file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(draft, f.Path(name))
	}
	if err != nil {
		os.Remove(draft)
		return fmt.Errorf("cannot save %s, whose last version is intact: %w", f.Path(name), err)
	}
	return nil
}
