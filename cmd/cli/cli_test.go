package cli

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hamelin/catalog/builtin"
)

const asCommand = "HAMELIN_TEST_AS_COMMAND"

// TestMain lets the tests run this binary as the hamelin command.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		Main(builtin.Catalog)
		return
	}
	os.Exit(m.Run())
}

// hamelin runs a command line, whose words hold no spaces, in the working folder.
func hamelin(t *testing.T, line string) (stdout, stderr string, ok bool) {
	t.Helper()
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), executable, strings.Fields(line)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asCommand+"=1"), &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err == nil
}

func succeed(t *testing.T, line string) string {
	t.Helper()
	stdout, stderr, ok := hamelin(t, line)
	if !ok {
		t.Fatalf("hamelin %s: %s", line, stderr)
	}
	return stdout
}

func decode[T any](t *testing.T, line string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, line)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestListShowsEveryGameAndParameter(t *testing.T) {
	all := decode[struct{ Games []listing }](t, "list --json")
	overview := succeed(t, "list")
	for i, entry := range builtin.Catalog {
		if len(all.Games[i].Roles) == 0 || !strings.Contains(overview, entry.Game.Help) {
			t.Errorf("%s is not listed in full", entry.Game.Name)
		}
		details := succeed(t, "list "+entry.Game.Name)
		for _, p := range entry.Game.AllParams() {
			if !strings.Contains(details, p.Help) {
				t.Errorf("%s lacks its parameter %s", entry.Game.Name, p.Name)
			}
		}
	}
	if slots := decode[listing](t, "list pipers pipers=9 --json").Roles[0].Slots; slots != 9 {
		t.Errorf("nine pipers have %d slots", slots)
	}
}

type evalOutput struct {
	Results []struct {
		Params   map[string]any
		Policy   string
		Mean     float64
		CI95     [2]float64
		Episodes []struct {
			Seed     uint64
			Score    float64
			Finished bool
		}
	}
}

func TestEvalPrintsAGridAsJSON(t *testing.T) {
	out := decode[evalOutput](t, "eval pipers field=30,40 rats=5 limit=900 --policy idle --policy greedy --episodes 8 --seed 3 --json")
	if len(out.Results) != 4 {
		t.Fatalf("%d results", len(out.Results))
	}
	idle, greedy := out.Results[2], out.Results[3]
	if idle.Policy != "idle" || idle.Params["field"] != 40.0 || idle.Mean != 900 || idle.Episodes[0].Finished {
		t.Errorf("idle has %+v", idle)
	}
	if !(greedy.CI95[0] < greedy.Mean && greedy.Mean < greedy.CI95[1]) || len(greedy.Episodes) != 8 || greedy.Episodes[5].Seed != idle.Episodes[5].Seed {
		t.Errorf("greedy has %+v", greedy)
	}
}

func TestTheReportsCommandsReplayItsGames(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "eval pipers field=30 rats=5 --policy greedy --episodes 6 --report r.html --csv r.csv --episode-csv e.csv")
	page, _ := os.ReadFile("r.html")
	replays := regexp.MustCompile(`<td>(\d+)\.0</td><td><code>hamelin (.*?)</code>`).FindAllStringSubmatch(string(page), -1)
	if len(replays) != 2 {
		t.Fatalf("the page has %d commands", len(replays))
	}
	for _, replay := range replays {
		if said := succeed(t, html.UnescapeString(replay[2])+" --frames 2 --size 64"); !strings.Contains(said, " "+replay[1]) {
			t.Errorf("the report has a score of %s, but record says %s", replay[1], said)
		}
	}
	for name, lines := range map[string]int{"r.csv": 2, "e.csv": 7} {
		if text, _ := os.ReadFile(name); strings.Count(string(text), "\n") != lines {
			t.Errorf("%s holds %s", name, text)
		}
	}
}

func TestTheClassSuiteFindsItsMaps(t *testing.T) {
	if os.Getenv("HAMELIN_TESTDATA") == "" {
		t.Skip("HAMELIN_TESTDATA is not set")
	}
	t.Chdir(filepath.Join(os.Getenv("HAMELIN_TESTDATA"), "chemotaxis"))
	out := decode[evalOutput](t, "eval chemotaxis --suite class --maps maps map=10x10-trap.map goal=10 period=5 --policy greedy --json")
	for _, result := range out.Results {
		if result.Params["map"] != filepath.FromSlash("maps/2021/g8/10x10-trap.map") || result.Params["period"] != 5.0 {
			t.Errorf("the suite played %v", result.Params)
		}
	}
	if len(out.Results) == 0 {
		t.Error("the suite played nothing")
	}
}

func TestBenchGivesTheStepTime(t *testing.T) {
	type steps struct{ Seconds float64 }
	out := decode[struct {
		Envs, Threads int
		Step          steps
		PolicyStep    steps `json:"policy_step"`
	}](t, "bench pipers hold=1 --envs 8 --threads 1 --seconds 0.01 --only step --json")
	if out.Envs != 8 || out.Threads != 1 || out.Step.Seconds <= 0 || out.PolicyStep.Seconds != 0 {
		t.Errorf("bench gives %+v", out)
	}
}

func TestBenchMeasuresEveryTarget(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	out := decode[struct {
		Readings []struct {
			Work  string
			Value float64
		}
	}](t, "bench --seconds 0.001 --json")
	for _, r := range out.Readings {
		if r.Value <= 0 {
			t.Errorf("%s is %v", r.Work, r.Value)
		}
	}
	if len(out.Readings) < 15 {
		t.Errorf("there are %d readings", len(out.Readings))
	}
}

func TestBadUsageGetsOneLineThatNamesTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, cause := range map[string]string{
		"evil":                                           `unknown command "evil"`,
		"eval":                                           "name a game",
		"eval chess --policy idle":                       "allowed: pipers",
		"eval pipers":                                    "--policy",
		"eval pipers --policy best":                      `unknown policy "best"`,
		"eval pipers cats=2 --policy idle":               `no parameter "cats"`,
		"eval pipers rats=5,0 --policy idle":             `rats is "0"`,
		"eval pipers --policy idle --episodes 0":         "episodes is 0",
		"eval pipers --policy idle --seed -1":            "--seed",
		"eval pipers --policy idle --report no/r.html":   "no folder no",
		"eval pipers --policy idle --csv --json":         "name of an output file",
		"eval pipers --policy idle --csv a --report ./a": "both named",
		"eval pipers --policy idle --rows 1":             "need --suite class",
		"eval rescue --policy idle --suite class":        "no class table",
		"eval chemotaxis --policy idle --suite class":    "--maps",
		"list pipers rats=1,2":                           "takes one",
		"bench --envs 4":                                 "needs a game",
		"bench pipers --envs 0":                          "is 0",
		"bench chemotaxis slots=4 --role controller":     "slots has no effect",
		"bench pipers --only speed":                      `unknown measurement "speed"`,
	} {
		stdout, stderr, ok := hamelin(t, line)
		if ok || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, cause) {
			t.Errorf("hamelin %s printed %q and %q", line, stdout, stderr)
		}
	}
}
