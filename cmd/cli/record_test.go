package cli

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"strings"
	"testing"
)

func TestRecordPlaysTheEpisodeThatEvalScored(t *testing.T) {
	t.Chdir(t.TempDir())
	const game = "pipers field=30 rats=5 --policy greedy"
	episode := decode[struct {
		Results []struct{ Episodes []struct{ Seed, Score int } }
	}](t, "eval "+game+" --episodes 1 --json").Results[0].Episodes[0]
	said := succeed(t, fmt.Sprintf("record %s --seed %d --out a.replay", game, episode.Seed))
	if !strings.Contains(said, fmt.Sprintf("score %d ", episode.Score)) {
		t.Errorf("record said %q; eval scored %d", said, episode.Score)
	}
	for _, kind := range []string{"gif", "png"} {
		succeed(t, fmt.Sprintf("record %s --seed %d --size 100 --out played.%s", game, episode.Seed, kind))
		succeed(t, "record a.replay --size 100 --out replayed."+kind)
		played, _ := os.ReadFile("played." + kind)
		replayed, _ := os.ReadFile("replayed." + kind)
		config, format, err := image.DecodeConfig(bytes.NewReader(played))
		if err != nil || format != kind || config.Width != 100 || !bytes.Equal(played, replayed) {
			t.Errorf("the %s is a %q of width %d, or differs from the replay's (error: %v)", kind, format, config.Width, err)
		}
	}
}

func TestRecordNamesWhatIsWrongAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "record chemotaxis limit=5 --role agent --policy agent=random --others controller=idle --out a.replay")
	for line, want := range map[string]string{
		"record pipers":                        "--out",
		"record pipers --out none/b.gif":       "cannot write none/b.gif",
		"record pipers --out b.mp4":            "allowed: .gif, .png or .replay",
		"record pipers rats=1,2 --out b.gif":   "2 configurations",
		"record piper --out b.gif":             "rescue, or a replay's path",
		"record a.replay --seed 3 --out b.gif": "a replay takes no",

		"record pipers --role piper --others idle --out b.gif":                "--others has no effect",
		"record chemotaxis --role agent --others agent=idle --out b.gif":      "--others has no effect on agent",
		"record chemotaxis --role agent --policy controller=idle --out b.gif": "--policy has no effect on controller",
	} {
		_, stderr, ok := hamelin(t, line)
		if files, _ := os.ReadDir("."); ok || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 || len(files) != 1 {
			t.Errorf("%s said %q and left %d files; want %q", line, stderr, len(files), want)
		}
	}
}
