package cli

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
	"hamelin/training"
)

func TestEvalAllPlaysEveryTask(t *testing.T) {
	result := decode[evaluation.BenchmarkResult](t, "eval all --policy idle --episodes 1 --json")
	for i, id := range builtin.Catalog.TaskIDs() {
		if x := result.Results[i]; x.Task != id || *x.Normalised != 0 {
			t.Errorf("idle has %v on %s; want 0 on %s", *x.Normalised, x.Task, id)
		}
	}
}

func TestTheCommandsOfATasksReportReplayItsGames(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "eval chemotaxis/scarce-v1 --policy greedy --episodes 12 --report r.html")
	page, _ := os.ReadFile("r.html")
	best := regexp.MustCompile(`<td>(\d+)\.0</td><td><code>hamelin (.*?)</code>`).FindStringSubmatch(string(page))
	if said := succeed(t, html.UnescapeString(best[2])+" --frames 2 --size 64"); !strings.Contains(said, " "+best[1]) {
		t.Errorf("the report has a score of %s, but record says %s", best[1], said)
	}
}

func TestRunsAreComparedAndDrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	const task, other, briefly = "chemotaxis/scarce-v1", "chemotaxis/dense-v1", " --steps 1 --envs 2 --episodes 1 --out "
	succeed(t, "train "+task+" --seed 0,1"+briefly+"ppo/"+task)
	succeed(t, "train "+task+" budget=99"+briefly+"changed")

	result := decode[evaluation.BenchmarkResult](t, "eval "+task+" --policy greedy --runs ppo=ppo --episodes 8 --scores s.json --json")
	var exported evaluation.BenchmarkResult
	file, _ := os.ReadFile("s.json")
	if err := json.Unmarshal(file, &exported); err != nil || !reflect.DeepEqual(exported.Scores, result.Scores) || len(result.Scores["ppo"]) != 2 {
		t.Errorf("the scores are %v, and the file has %s", result.Scores, file)
	}
	if said := succeed(t, "eval "+task+" --runs changed --transfer --episodes 1"); !strings.Contains(said, "but was trained on no task") {
		t.Error(said)
	}
	if svg := succeed(t, "curves "+task+" --runs mine=ppo/{task} --policy greedy"); !strings.Contains(svg, "mine: the mean of 2 runs") || !strings.Contains(svg, "greedy: ") {
		t.Error(svg)
	}
	for line, want := range map[string]string{
		"eval " + task + "," + other + " --runs ppo=ppo":   "ppo: a training run is missing on " + other,
		"eval " + other + " --runs ppo/" + task:            "was trained on " + task,
		"curves " + other + " --runs ppo/" + task:          "was trained on " + task,
		"curves " + task + " --runs changed":               "a task with an overridden parameter",
		"curves " + task + " --runs ppo --out c.png":       "allowed: .svg",
		"curves " + task + " --runs ppo --runs ppo=ppo":    "two methods",
		"train " + task + " rate=0.1 --show":               "settings are flags",
		"eval " + task + " --policy changed":               "is a folder",
		"train " + task + " --resume --out ppo/" + task:    "--seed 0,1",
		"eval " + task + " --runs changed":                 "overridden parameters",
		"eval " + task + " budget=99 --runs changed":       "no overridden parameter",
		"eval " + task + " --policy greedy --transfer":     "--transfer has no effect",
		"eval " + task + " --policy greedy --suite class":  "no class table",
		"eval chemotaxis --policy greedy --scores s2.json": "need a task",
	} {
		if _, said, ok := hamelin(t, line); ok || !strings.Contains(said, want) {
			t.Errorf("%s says %q; want %q", line, said, want)
		}
	}
}

func TestAComparisonSaysWhichRolesARunPlaysAndWhetherItEnded(t *testing.T) {
	t.Chdir(t.TempDir())
	const task = "chemotaxis/scarce-v1"
	succeed(t, "train "+task+" --role controller --steps 1 --envs 2 --episodes 1 --out whole")
	said := succeed(t, "eval "+task+" --runs whole --episodes 1")
	if !strings.Contains(said, "whole plays controller; any other role is played by greedy") || !strings.Contains(said, "less than the budget") || strings.Contains(said, "stopped") {
		t.Error(said)
	}
	ctx, stop := context.WithCancel(t.Context())
	stop()
	entry, _ := builtin.Catalog.Find("chemotaxis")
	folder := training.NewFolder("stopped")
	settings, _ := folder.Settings(entry, training.Settings{Task: task, Roles: []string{"controller"}, Envs: 2}, func(flag string) bool { return flag == "role" || flag == "envs" })
	job, err := training.NewJob(entry, settings, "whole/policy.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	_, _ = training.Train(ctx, folder, job)
	if said := succeed(t, "eval "+task+" --runs stopped --episodes 1"); !strings.Contains(said, "whose run was stopped partway") {
		t.Error(said)
	}
}

func TestAComparisonTellsOfTeachersAndOfTrainingElsewhere(t *testing.T) {
	t.Chdir(t.TempDir())
	const task, briefly = "chemotaxis/scarce-v1", " --role controller --steps 1 --envs 2 --episodes 1 --out "
	const taught, pretrained = "imitated greedy", "began with weights that were trained on no task"
	succeed(t, "train "+task+" budget=99 --teacher greedy"+briefly+"first")
	succeed(t, "train "+task+" --from first/latest.safetensors"+briefly+"second")
	succeed(t, "train "+task+" --from second/latest.safetensors"+briefly+"third")
	succeed(t, "train "+task+" --resume --steps 9 --out third")
	if said := succeed(t, "eval "+task+" --policy controller=third/latest.safetensors --episodes 1"); !strings.Contains(said, taught) || !strings.Contains(said, pretrained) {
		t.Error(said)
	}
}

func TestTheShippedPolicyIsNotTakenForOneOfTheTask(t *testing.T) {
	const task = "chemotaxis/scarce-v1"
	for _, spec := range []string{"learned", "agent=learned:likeliest"} {
		if said := succeed(t, "eval "+task+" --episodes 1 --policy "+spec); !strings.Contains(said, spec+" plays "+task+", but was trained on no task") {
			t.Error(said)
		}
	}
}

func TestCurvesLeaveOutADefaultLineThatTheGameLacks(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("metrics.csv", []byte("steps,normalised,episodes\n10,0.5,2\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	games := catalog.Catalog{{
		Game: envtest.Relay, Policies: map[string]envs.PolicyFactory{"greedy": envtest.RelayPolicies["greedy"]},
		Tasks: []catalog.Task{{ID: "relay/plain-v1"}},
	}}
	var svg strings.Builder
	cmd := Command(games)
	cmd.SetOut(&svg)
	cmd.SetArgs([]string{"curves", "relay/plain-v1", "--runs", "mine=."})
	if err := cmd.Execute(); err != nil || !strings.Contains(svg.String(), "greedy: ") {
		t.Errorf("got %v and %s", err, &svg)
	}
}
