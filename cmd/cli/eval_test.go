//go:build unix

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
)

func TestHoldSetsThePaceOfEveryPolicy(t *testing.T) {
	const game = "pipers field=30 rats=5 --policy greedy"
	results := decode[evalOutput](t, "eval "+game+" hold=1,100 --episodes 1 --json").Results
	if results[0].Mean >= results[1].Mean {
		t.Errorf("hold=1 scores %v, and hold=100 %v", results[0].Mean, results[1].Mean)
	}
}

func TestAnOutputNeverReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "train pipers field=30 rats=3 limit=20 --steps 1 --envs 2 --out run")
	succeed(t, "record pipers limit=5 --out a.replay")
	if err := os.WriteFile("a.map", []byte(succeed(t, "map chemotaxis size=5")), 0o666); err != nil {
		t.Fatal(err)
	}
	for line, input := range map[string]string{
		"eval pipers --policy run/policy.safetensors --report ./run/policy.safetensors":            "run/policy.safetensors",
		"eval pipers --policy piper=run/policy.safetensors:likeliest --csv run/policy.safetensors": "run/policy.safetensors",
		"eval chemotaxis map=a.map --policy greedy --episode-csv a.map":                            "a.map",
		"record chemotaxis map=a.map --out a.map":                                                  "a.map",
		"map chemotaxis map=a.map --out a.map":                                                     "a.map",
		"record pipers --policy run/policy.safetensors --out run/policy.safetensors":               "run/policy.safetensors",
		"record a.replay --out a.replay":                                                           "a.replay",
	} {
		before, _ := os.ReadFile(input)
		_, stderr, ok := hamelin(t, line)
		after, _ := os.ReadFile(input)
		if ok || !strings.Contains(stderr, "also an input") || !bytes.Equal(before, after) {
			t.Errorf("%s said %q", line, stderr)
		}
	}
}

func TestAClosedPipeLosesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	executable, _ := os.Executable()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := exec.CommandContext(t.Context(), executable, strings.Fields("eval pipers limit=5 --policy idle --report r.html")...)
	cmd.Env, cmd.Stdout = append(os.Environ(), asCommand+"=1"), writer
	_ = cmd.Run()
	if page, _ := os.ReadFile("r.html"); !bytes.Contains(page, []byte("</html>")) {
		t.Errorf("the report holds %q", page)
	}
}

func TestAnInterruptionKeepsTheGamesThatEnded(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, interrupt := context.WithCancel(t.Context())
	var decisions atomic.Int64
	tiring := func(*envs.Setup, int) (envs.RolePolicy, error) {
		return envs.RolePolicy{New: func(any) envs.Policy {
			return envs.PolicyFunc(func(actions []float64) {
				clear(actions)
				if decisions.Add(1) == 200 {
					interrupt()
				}
			})
		}}, nil
	}
	var printed bytes.Buffer
	cmd := Command(catalog.Catalog{{Game: envtest.Relay, Policies: map[string]envs.PolicyFactory{"greedy": tiring}}})
	cmd.SetArgs(strings.Fields("eval relay --policy greedy --policy idle --threads 1 --json --csv r.csv --report r.html"))
	cmd.SetOut(&printed)
	if err := cmd.ExecuteContext(ctx); err == nil || !strings.Contains(err.Error(), "partial") {
		t.Errorf("the error is %v", err)
	}
	var out struct {
		Partial bool
		evalOutput
	}
	if err := json.Unmarshal(printed.Bytes(), &out); err != nil || !out.Partial || len(out.Results[0].Episodes) != 3 {
		t.Errorf("it printed %s", &printed)
	}
	for name, mark := range map[string]string{"r.csv": ",partial\n", "r.html": "PARTIAL: interrupted after 3 of 200 games"} {
		if text, _ := os.ReadFile(name); !strings.Contains(string(text), mark) {
			t.Errorf("%s lacks %q", name, mark)
		}
	}
}

func TestASettingThatDoesNothingIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"eval pipers view=full --policy greedy":                  "view=full has no effect",
		"eval pipers view=compact,full --policy learned":         "view=full has no effect",
		"eval pipers shaping=0,1 --policy learned":               "shaping=0 has no effect",
		"eval chemotaxis roster=stream --policy greedy":          "roster=stream has no effect",
		"eval chemotaxis paths=false --policy greedy":            "paths=false has no effect",
		"eval chemotaxis slots=3 --policy greedy":                "slots=3 has no effect",
		"eval pipers --suite class --maps . --policy idle":       "--maps has no effect",
		"map chemotaxis goal=7":                                  "goal has no effect on the map",
		"map rescue map=town blockades=0.9":                      "blockades has no effect on the map",
		"eval rescue credit=0,1 --policy idle":                   "credit=0 has no effect",
		"eval rescue hear_by=sender --policy expert":             "hear_by=sender has no effect",
		"train rescue map=town hear_by=sender --steps 1 --out a": "hear_by= has no effect",
		"record pipers shaping=0 --out a.gif":                    "shaping=0 has no effect",
		"record pipers --others idle --out a.gif":                "--others has no effect",
		"record pipers --fps 5 --out a.png":                      "--fps has no effect",
		"record pipers --size 99 --out a.replay":                 "--size has no effect",
		"record pipers --frames 0 --out a.gif":                   "--frames is 0",
	} {
		if _, stderr, ok := hamelin(t, line); ok || !strings.Contains(stderr, want) {
			t.Errorf("%s said %q; want %q", line, stderr, want)
		}
	}
	if said := succeed(t, "eval pipers view=compact limit=5 --policy learned --policy greedy"); !strings.Contains(said, "greedy does not use view") {
		t.Error(said)
	}
}

func TestASeedFromTheCSVReplaysItsGame(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "eval chemotaxis --policy greedy --episodes 1 --episode-csv e.csv")
	text, _ := os.ReadFile("e.csv")
	cells := strings.Split(strings.Fields(string(text))[1], ",")
	said := succeed(t, "record chemotaxis --out a.replay --seed "+cells[2])
	if !strings.Contains(cells[2], "_") || !strings.Contains(said, "score "+cells[3]+" ") {
		t.Errorf("the CSV has %v, and record says %s", cells, said)
	}
}

func TestAGridMayGiveAParameterThatOnlySomeConfigurationsUse(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "map chemotaxis size=5 --out a.map")
	var labels []string
	for _, result := range decode[evalOutput](t, "eval chemotaxis map=maze,a.map size=7,9 --policy greedy --episodes 1 --json").Results {
		labels = append(labels, fmt.Sprint(result.Params["map"], " ", result.Params["size"]))
	}
	if got := strings.Join(labels, ", "); got != "maze 7, maze 9, a.map <nil>" {
		t.Errorf("the configurations are %s", got)
	}
}
