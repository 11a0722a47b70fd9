package training

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/evaluation"
	"hamelin/internal/output"
)

// The files of a run.
const (
	// PolicyFile is the best policy so far.
	PolicyFile = "policy.safetensors"
	// LatestFile is the latest policy, with all that resuming needs.
	LatestFile  = "latest.safetensors"
	MetricsFile = "metrics.csv"
	CurveFile   = "curve.svg"
)

// Folder is where a run is kept. It serves for one call of Train.
type Folder struct {
	// From is what a new run starts from, as NewJob takes it. Its view and hold are the run's defaults.
	From string

	dir  string
	lock lock
	// The rest is what an earlier run left.
	latest, best *learned.Checkpoint
	state        runState
}

// NewFolder names the folder for a new run. Nothing is written until the run starts.
func NewFolder(dir string) *Folder { return &Folder{dir: dir, lock: lock{dir: dir}} }

// ResumeFolder reads the run in a folder.
func ResumeFolder(dir string) (*Folder, error) {
	f := NewFolder(dir)
	if _, err := os.Stat(f.Path(LatestFile)); err != nil {
		if seeds := evaluation.SeedsIn(dir); seeds != nil {
			return nil, fmt.Errorf("%w in %s itself; give --seed %s for those inside it, or --out %s for one",
				ErrNoRun, dir, strings.Join(seeds, ","), evaluation.SeedFolder(dir, seeds[0]))
		}
		return nil, fmt.Errorf("%w in %s: %w", ErrNoRun, dir, err)
	}
	if err := f.load(); err != nil {
		return nil, fmt.Errorf("cannot resume: %w", err)
	}
	return f, nil
}

func (f *Folder) load() (err error) {
	if f.latest, err = readCheckpoint(f.Path(LatestFile)); err != nil {
		return err
	}
	if f.state, err = decodeState(f.latest.Notes[stateNote]); err != nil {
		return fmt.Errorf("%s: %w", f.Path(LatestFile), err)
	}
	if f.best, err = readCheckpoint(f.Path(PolicyFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Settings returns those of the folder's run, or for a new run the game's defaults.
// Each given parameter, and each given setting whose flag is named, replaces its namesake.
func (f *Folder) Settings(entry catalog.Entry, given Settings, named func(flag string) bool) (Settings, error) {
	base, err := f.baseSettings(entry, given, named)
	if err != nil {
		return given, err
	}
	return f.override(base, given, named)
}

// baseSettings returns the settings that the given ones will override.
func (f *Folder) baseSettings(entry catalog.Entry, given Settings, named func(flag string) bool) (Settings, error) {
	if f.latest == nil {
		defaults, err := defaultsFrom(entry, f.From, given, given.asksForTeacher(named))
		return defaults.withEmptyLists(), err
	}
	saved, err := f.state.settingsFor(entry.Game)
	if err == nil && given.Task != "" && given.Task != saved.Task {
		err = fmt.Errorf("it is of %.80s, not %s", cmp.Or(saved.Task, saved.Game), given.Task)
	}
	if err != nil {
		return saved, fmt.Errorf("cannot resume the run in %s: %w", f.dir, err)
	}
	return saved.withEmptyLists(), nil
}

func (f *Folder) override(saved, given Settings, named func(flag string) bool) (Settings, error) {
	if named("minutes") && !(given.Minutes > 0) {
		return given, fmt.Errorf("--minutes is %v; allowed: more than 0", given.Minutes)
	}
	if f.latest == nil {
		return saved.merge(given, named, false)
	}
	given.Minutes += f.state.Done.Seconds / 60
	s, err := saved.merge(given, named, true)
	kept, changed := s.changedNetworkSetting(&saved)
	switch {
	case err != nil:
	case changed || s.Critic != saved.Critic:
		err = fmt.Errorf("a resumed run keeps its networks; to change %s, start a new run", cmp.Or(kept.flag, "--critic"))
	case s.Steps != saved.Steps && s.Steps <= f.state.Done.Steps:
		err = fmt.Errorf("--steps counts the whole run, which has made %d already; allowed: more than that", f.state.Done.Steps)
	}
	return s, err
}

// Path locates one of the run's files.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// claim locks the folder, and makes sure that it holds the run that was read, or none.
func (f *Folder) claim() error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	// Checked first too, since without locks a claim would stop the other run.
	if err := f.CheckUnchanged(); err != nil {
		return err
	}
	if err := f.lock.acquire(); err != nil {
		return err
	}
	return f.CheckUnchanged()
}

// CheckUnchanged refuses a folder that does not hold the run that was read, or a new one that holds any.
func (f *Folder) CheckUnchanged() error {
	if f.latest != nil {
		latest, err := readCheckpoint(f.Path(LatestFile))
		if err == nil && latest.Notes[stateNote] != f.latest.Notes[stateNote] {
			return fmt.Errorf("%w in %s", ErrFolderInUse, f.dir)
		}
		return err
	}
	for _, name := range []string{LatestFile, PolicyFile, MetricsFile, CurveFile} {
		if _, err := os.Lstat(f.Path(name)); err == nil {
			return fmt.Errorf("%s %w (%s); go on with --resume, or choose another --out", f.dir, ErrRunExists, name)
		}
	}
	return nil
}

func (f *Folder) writeLatest(latest *learned.Checkpoint, state runState) error {
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	latest.Notes[stateNote] = string(text)
	return f.write(LatestFile, latest.Encode())
}

func (f *Folder) write(name string, data []byte) error {
	if err := f.lock.check(); err != nil {
		return err
	}
	return output.Write(f.Path(name), data)
}
