//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hamelin/training"
)

const smallRun = "train pipers field=20 rats=2 pipers=1 limit=200 --rollout 500 --episodes 2 --threads 1 --out run"

func TestTrainingSurvivesSignalsAndResumes(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			executable, err := os.Executable()
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			// With an evaluation after every rollout, most of its time goes on saving.
			cmd := exec.CommandContext(t.Context(), executable, strings.Fields(smallRun+" --steps 500000 --evaluations 1000")...)
			cmd.Env = append(os.Environ(), asCommand+"=1")
			progress, _ := cmd.StderrPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if line, _ := bufio.NewReader(progress).ReadString('\n'); !strings.Contains(line, "steps/s") {
				t.Errorf("the first line of progress is %q", line)
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			rest, _ := io.ReadAll(progress)
			if cmd.Wait() == nil || signal == syscall.SIGINT && !strings.Contains(string(rest), "--resume") {
				t.Errorf("it ended with %v and said %q", cmd.ProcessState, rest)
			}

			succeed(t, "eval pipers limit=200 --episodes 1 --policy "+filepath.Join("run", training.PolicyFile))
			if _, stderr, ok := hamelin(t, smallRun); ok || !strings.Contains(stderr, "already holds a run") {
				t.Errorf("a second run says %q", stderr)
			}
			saved := decode[training.Settings](t, "train pipers --out run --resume --epochs 3 --show")
			if saved.Rollout != 500 || saved.Epochs != 3 || len(saved.Params) != 4 {
				t.Errorf("the resumed settings are %+v", saved)
			}
			if said := succeed(t, "train pipers --out run --resume --minutes 0.002 --evaluations 1"); !strings.Contains(said, "ticks") {
				t.Errorf("the resumed run says %q", said)
			}
		})
	}
}
