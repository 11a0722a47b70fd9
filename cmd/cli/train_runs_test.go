package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hamelin/agents/learned"
	"hamelin/training"
)

func writeConfig(t *testing.T, text string) {
	t.Helper()
	if err := os.WriteFile("c.json", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func piperWeights(t *testing.T, dir string) []float32 {
	t.Helper()
	file, _ := os.ReadFile(filepath.Join(dir, training.LatestFile))
	checkpoint, err := learned.Decode(file)
	if err != nil {
		t.Fatal(dir, err)
	}
	return checkpoint.Networks["piper"].Weights
}

const briefRun = "train pipers field=20 rats=2 pipers=1 limit=200 --rollout 500 --episodes 2 --evaluations 1 --threads 1 --steps 1500"

func TestConfigReadsWhatShowPrints(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{"train rescue map=town shaping=0 --imitate 0 --minutes 2", "train chemotaxis size=8,9 --role agent --seed 4,5",
		"train rescue view=graph --teacher greedy --anchor 0", briefRun} {
		shown := succeed(t, line+" --show")
		// This is how PowerShell's > saves it.
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(shown)
		writeConfig(t, saved)
		if got := succeed(t, "train "+strings.Fields(line)[1]+" --config c.json --show"); got != shown {
			t.Errorf("%s comes back as %s", shown, got)
		}
	}
	succeed(t, briefRun+" --out flags")
	succeed(t, "train pipers --config c.json --out file")
	if !slices.Equal(piperWeights(t, "flags"), piperWeights(t, "file")) {
		t.Error("the file and the flags train different weights")
	}
	s := decode[training.Settings](t, "train pipers rats=3 --config c.json --minutes 1 --episodes 32 --show")
	if s.Minutes != 1 || s.Episodes != 32 || s.Rollout != 500 || len(s.Params) != 4 || !slices.Contains(s.Params, "rats=3") {
		t.Errorf("under flags the settings are %+v", s)
	}
	writeConfig(t, `{"episodes": 32}`)
	if s := decode[training.Settings](t, "train pipers --config c.json --out file --resume --show"); s.Episodes != 32 || s.Rollout != 500 {
		t.Errorf("the resumed settings are %+v", s)
	}
}

// A settings file takes null for the game's default, and chemotaxis has gained stages since its first release.
func TestShowPrintsAnEmptyListAndNeverNull(t *testing.T) {
	released, err := filepath.Abs("../../training/testdata/released/chemotaxis-size")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS("old", os.DirFS(released)); err != nil {
		t.Fatal(err)
	}
	const resumed = "train chemotaxis --out old --resume"
	for _, line := range []string{resumed, "train pipers", "train pipers/solo-v1 --seed 1,2", "train pipers --from learned"} {
		if shown := succeed(t, line+" --show"); strings.Contains(shown, "null") {
			t.Errorf("%s shows %s", line, shown)
		}
	}
	writeConfig(t, succeed(t, resumed+" --show"))
	if s := decode[training.Settings](t, "train chemotaxis map=mix size=20 --config c.json --show"); len(s.Curriculum) > 0 {
		t.Errorf("the settings of a run without stages bring %q", s.Curriculum)
	}
}

func TestAConfigMayBeWrittenAsPythonWould(t *testing.T) {
	t.Chdir(t.TempDir())
	writeConfig(t, `{"steps": 1e6, "epochs": 3.0, "gamma": 0.9, "role": "fire", "max_norm": 2.5e-1, "seed": 18446744073709551615, "hidden": null, "params": "fires=3"}`)
	want := succeed(t, "train rescue fires=3 --steps 1000000 --epochs 3 --gamma 0.9 --role fire --max-norm 0.25 --seed 18446744073709551615 --show")
	if got := succeed(t, "train rescue --config c.json --show"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABadConfigIsRefusedWithItsCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		`{"rat": 1}`: `"rat"`, `{"rate": "high"}`: `rate is "high"; allowed: a number`, `{"rate": 7}`: "--rate is 7", `rate: 1`: "c.json", `{"seed": -1}`: "seed",
		`{"steps": 1.5}`: "allowed: a whole number", `{"hidden": [8, null]}`: "hidden is", `{"params": {"rats": 5}}`: "a text in quotes", `[1]`: "no JSON object",
		"{\n\"rate\": 0.1,\n}": "line 3", ``: "line 1", `{"seed": []}`: "empty", `{"max-norm": 1, "max_norm": 2}`: "twice",
		`{"seed": [1, 1]}`: "twice", `{"game": "rescue"}`: "rescue", `{"steps": 5, "minutes": 1}`: "both",
		`{"teacher": "expert", "imitate": 0}`: "--teacher has no effect", `{"hidden": [8]}`: "--from brings its own",
	} {
		writeConfig(t, text)
		if _, stderr, ok := hamelin(t, "train pipers --config c.json --from learned --out run"); ok || !strings.Contains(stderr, want) {
			t.Errorf("%s gives %q; want %q", text, stderr, want)
		}
	}
}

func TestEachOfSeveralSeedsTrainsAsItDoesAlone(t *testing.T) {
	for _, extra := range []string{" --critic", " --from learned"} {
		t.Chdir(t.TempDir())
		succeed(t, briefRun+extra+" --seed 3,7 --out both")
		succeed(t, briefRun+extra+" --seed 7 --out alone")
		if seven := piperWeights(t, "both/seed-7"); !slices.Equal(seven, piperWeights(t, "alone")) || slices.Equal(seven, piperWeights(t, "both/seed-3")) {
			t.Errorf("with%s, seed 7 is not its own run", extra)
		}
	}
	if _, stderr, ok := hamelin(t, briefRun+" --seed 1,7 --out both"); ok || !strings.Contains(stderr, "already holds a run") {
		t.Errorf("a taken folder gives %q", stderr)
	}
	if _, err := os.Stat("both/seed-1"); err == nil {
		t.Error("a refused command left a run")
	}
	succeed(t, "train pipers --out both/seed-3 --resume --steps 2000")
	if said := succeed(t, "train pipers --seed 3,7 --out both --resume --steps 2000"); strings.Contains(said, "seed-3") || !strings.Contains(said, "seed-7") {
		t.Errorf("resuming says %q", said)
	}
	if _, stderr, ok := hamelin(t, "train pipers --seed 3,7 --out both --resume"); ok || !strings.Contains(stderr, "is finished") {
		t.Errorf("resuming finished runs gives %q", stderr)
	}
}

func TestFromNamesTheShapeThatItBrings(t *testing.T) {
	for _, flag := range []string{"--hidden 8", "--scorer 8", "--core gru"} {
		if _, stderr, ok := hamelin(t, "train pipers --from learned --show "+flag); ok || !strings.Contains(stderr, "--from brings its own") {
			t.Errorf("%s says %q", flag, stderr)
		}
	}
}

func TestFromBringsItsViewAndHoldUnlessOthersAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, briefRun+" view=entities hold=7 --out first")
	writeConfig(t, `{"params": "hold=4"}`)
	for words, want := range map[string][]string{
		"pipers":                 {"view=entities", "hold=7"},
		"pipers hold=3":          {"view=entities", "hold=3"},
		"pipers --config c.json": {"view=entities", "hold=4"},
		"pipers/sparse-v1":       nil,
	} {
		var shown training.Settings
		if err := json.Unmarshal([]byte(succeed(t, "train "+words+" --from first/policy.safetensors --show")), &shown); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(shown.Params, want) || shown.Optimiser != training.SOAP {
			t.Errorf("%s trains with %v and %s; want %v and the view's optimiser", words, shown.Params, shown.Optimiser, want)
		}
	}
}

// A checkpoint stores a hold of 1 in both cases.
func TestFromTellsAHoldOfOneTickFromAChosenHold(t *testing.T) {
	for param, fixed := range map[string]bool{"hold=1": true, "view=entities": false} {
		t.Chdir(t.TempDir())
		succeed(t, briefRun+" "+param+" --out first")
		if shown := succeed(t, "train pipers --from first/policy.safetensors --show"); strings.Contains(shown, `"hold=1"`) != fixed {
			t.Errorf("from a run with %s it shows %s", param, shown)
		}
	}
}
