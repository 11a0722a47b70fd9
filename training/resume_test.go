package training

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestARunThatWasMadeLongerKeepsItsScheduleWhenResumedAgain(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(func(s *Settings) { s.Imitate = 0.5 })))
	var ends []float64
	for range 2 {
		folder := must(ResumeFolder(dir))
		s := folder.state.Settings
		s.Steps = 40_000
		r := must(start(context.Background(), folder, must(NewJob(relay, s, ""))))
		ends = append(ends, r.Imitate)
		if err := errors.Join(r.iterate(lesson{}), r.save()); err != nil {
			t.Fatal(err)
		}
		r.close()
		folder.Close()
	}
	if ends[0] != ends[1] || ends[0] > 0.2 {
		t.Errorf("PPO began at the shares %v of the run", ends)
	}
}

func TestResumingRefusesWhatItCannotHonour(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(nil)))
	folder := must(ResumeFolder(dir))
	defer folder.Close()
	for _, c := range []struct {
		flag  string
		given Settings
		want  string
	}{
		{"hidden", Settings{Hidden: []int{8}}, "keeps its networks"},
		{"scorer", Settings{Scorer: 8}, "keeps its networks"},
		{"critic", Settings{Critic: true}, "keeps its networks"},
		{"steps", Settings{Steps: 1000}, "counts the whole run"},
		// The command that began a run may be repeated.
		{"hidden", Settings{Hidden: []int{16}}, ""},
		{"steps", Settings{Steps: 4000}, ""},
	} {
		c.given.Game = "relay"
		_, err := folder.Settings(c.given, func(name string) bool { return name == c.flag })
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("--%s gives %v; want %q", c.flag, err, c.want)
		}
	}
	if !slices.Equal(folder.state.Settings.Hidden, []int{16}) {
		t.Errorf("the saved widths became %v", folder.state.Settings.Hidden)
	}
}

func TestARunStoppedWhileResumingReportsItsSteps(t *testing.T) {
	dir := t.TempDir()
	before := must(train(dir, small(nil)))
	folder := must(ResumeFolder(dir))
	defer folder.Close()
	ctx, stop := context.WithCancel(context.Background())
	stop()
	if status, err := Train(ctx, folder, must(NewJob(relay, folder.state.Settings, ""))); !errors.Is(err, context.Canceled) || status.Steps != before.Steps {
		t.Errorf("got %v after %d steps; want %d", err, status.Steps, before.Steps)
	}
}
