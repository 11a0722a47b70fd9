package report

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
)

// entrant finishes every race in about the same time.
type entrant struct {
	evaluation.Policy
	time float64
}

func runsOf(name string, times ...float64) (runs []entrant) {
	for i, time := range times {
		runs = append(runs, entrant{evaluation.Policy{Name: name, Run: fmt.Sprint("seed-", i)}, time})
	}
	return runs
}

// benchmarkOf has two tasks, of which only some may have been played.
func benchmarkOf(t *testing.T, tasksPlayed int, entrants ...entrant) *Benchmark {
	const episodes = 30
	games := catalog.Catalog{{Game: envtest.Relay, Tasks: []catalog.Task{{ID: "relay/a-v1", Steps: 100}, {ID: "relay/b-v1", Steps: 100}}}}
	var (
		benchmark evaluation.Benchmark
		played    []*evaluation.Comparison
	)
	for _, id := range games.TaskIDs() {
		tournament, _, _ := evaluation.NewTournament(games, id)
		tournament.Configs, tournament.Episodes = []evaluation.Config{{}}, episodes
		series := make([]evaluation.Series, len(entrants))
		for i, e := range entrants {
			tournament.Policies = append(tournament.Policies, e.Policy)
			for _, seed := range evaluation.Seeds(0, episodes) {
				series[i].Episodes = append(series[i].Episodes, evaluation.Episode{Seed: seed, Score: e.time, Clock: int(e.time), Bound: 100, Finished: true})
			}
		}
		benchmark, played = append(benchmark, tournament), append(played, must(tournament.Compare(t.Context(), series)))
	}
	return NewBenchmark(must(benchmark.Compare(t.Context(), played[:tasksPlayed])))
}

var handCoded = entrant{evaluation.Policy{Name: "greedy", Spec: "greedy"}, 500}

func TestABenchmarksVerdictSaysWhatItRestsOn(t *testing.T) {
	for want, runs := range map[[2]string][]entrant{
		{"The winner is ppo. It leads greedy by 0.600 in IQM", "rests on 3 runs of ppo and 30 episodes of each task"}: runsOf("ppo", 125, 125, 125),
		{"No clear winner: ppo leads greedy by 0.600", "One training run cannot show"}:                                runsOf("ppo", 125),
		{"No clear winner: ppo leads greedy", "That may be chance"}:                                                   runsOf("ppo", 125, 1000),
		{"The winner is mine.", "30 episodes of each task only"}:                                                      {{evaluation.Policy{Name: "mine"}, 125}},
	} {
		texts := outputs(t, benchmarkOf(t, 2, append(runs, handCoded)...))
		for _, format := range []string{"text", "page", "fragment"} {
			if text := texts[format]; !strings.Contains(text, want[0]) || !strings.Contains(text, want[1]) || notANumber.MatchString(text) {
				t.Errorf("the %s lacks %q, or a number:\n%s", format, want, texts["text"])
			}
		}
		if page := texts["page"]; strings.Index(page, want[0]) > strings.Index(page, "<table") {
			t.Error("the page does not lead with the verdict")
		}
	}
}

func TestABenchmarkTellsOfUnusualTrainingAndKeepsNamesAsText(t *testing.T) {
	checkpoint := entrant{evaluation.Policy{Name: "<b>", Origins: []evaluation.Origin{{Task: "relay/a-v1", Steps: 200}}}, 200}
	texts := outputs(t, benchmarkOf(t, 2, append(runsOf("<i>", 125, 130), checkpoint)...))
	for _, want := range []string{"<b> plays relay/b-v1, but was trained on relay/a-v1", "<b> was trained for more than the budget of relay/a-v1"} {
		if !strings.Contains(texts["text"], want) || !strings.Contains(texts["page"], want[len("<b>"):]) {
			t.Errorf("%q is missing:\n%s", want, texts["text"])
		}
	}
	if strings.Contains(texts["page"], "<b>") || strings.Contains(texts["page"]+texts["fragment"], "<i>") {
		t.Error("a name is markup")
	}
	rows := must(csv.NewReader(strings.NewReader(texts["results"])).ReadAll())
	if !slices.Equal(rows[4][:4], []string{"relay", "relay/b-v1", "<i>", "seed-0"}) || rows[6][4] != "0.5" || rows[6][7] != "relay/a-v1" {
		t.Errorf("the CSV holds %q", rows)
	}
}

func TestRunsThatDidNotTrainForTheBudgetAreNamed(t *testing.T) {
	const task = "relay/a-v1"
	for _, c := range []struct {
		origin evaluation.Origin
		want   string
	}{
		{evaluation.Origin{Task: task, Steps: 20, RunSteps: 102}, ""},
		{evaluation.Origin{Task: task, Steps: 20}, ""},
		{evaluation.Origin{Task: task, Steps: 20, RunSteps: 200}, "more than"},
		{evaluation.Origin{Task: task, Steps: 20, RunSteps: 50}, "less than"},
		{evaluation.Origin{Steps: 20, RunSteps: 50}, "less than"},
		{evaluation.Origin{Task: task, Steps: 100, Unfinished: true}, "stopped partway"},
		{evaluation.Origin{Steps: 20, Unfinished: true}, "stopped partway"},
	} {
		notes := fmt.Sprint(trainingNotes(evaluation.Result{Task: task, Run: "seed-0", Origins: []evaluation.Origin{c.origin}}, 100))
		for _, words := range []string{"more than", "less than", "stopped partway"} {
			if strings.Contains(notes, words) != (words == c.want) {
				t.Errorf("%+v gives %s; want %q", c.origin, notes, c.want)
			}
		}
	}
}

func TestAPartialBenchmarkSaysSoEverywhere(t *testing.T) {
	for format, text := range outputs(t, benchmarkOf(t, 1, append(runsOf("ppo", 125, 130), handCoded)...)) {
		if !strings.Contains(strings.ToLower(text), "partial") || strings.Contains(text, "winner") {
			t.Errorf("the %s is:\n%.1000s", format, text)
		}
	}
}

func TestCurvesAverageRunsOverTheStepsThatAllSpan(t *testing.T) {
	first, episodes, _ := ReadCurve(strings.NewReader("\ufeffsteps,episodes,normalised\r\n0,2,0\r\n4,9,1\r\n8,4,1\r\n"))
	second, _, _ := ReadCurve(strings.NewReader("normalised,steps\n0,2\n0.5,6\n"))
	method := MethodCurves{"a<b", [][]Point{first, second}}
	if got, want := method.mean(), []Point{{2, 0.25}, {4, 0.625}, {6, 0.75}}; !slices.Equal(got, want) || episodes != 9 {
		t.Errorf("the mean is %v of %d episodes; want %v of 9", got, episodes, want)
	}
	var file struct {
		Texts []string `xml:"svg>text"`
	}
	err := xml.Unmarshal(Curves{"task", []MethodCurves{method}, []Baseline{{"expert", 0.9}}}.SVG(), &file)
	if err != nil || !slices.Contains(file.Texts, "expert: 0.900") || !slices.Contains(file.Texts, "a<b: the mean of 2 runs, each a thin line") {
		t.Errorf("the picture has %q, and the error %v", file.Texts, err)
	}
	for metrics, want := range map[string]string{
		"steps,normalised\n": "not been evaluated", "steps,score\n": "an overridden parameter",
		"steps normalised\n1 0\n": "with commas", "": "empty",
		"steps,normalised\n1,NaN\n": "line 2", "steps,normalised\n2,0\n1,0\n": "line 3",
	} {
		if _, _, err := ReadCurve(strings.NewReader(metrics)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives the error %v; want %q", metrics, err, want)
		}
	}
}

func TestACurveIsReadWithSpacesAndOldLineEnds(t *testing.T) {
	points, _, err := ReadCurve(strings.NewReader("steps, normalised\r4, 0.25\r"))
	if want := []Point{{4, 0.25}}; !slices.Equal(points, want) {
		t.Errorf("got %v and the error %v; want %v", points, err, want)
	}
}

func TestACurveIsReadAsASpreadsheetSavesIt(t *testing.T) {
	points, episodes, err := ReadCurve(strings.NewReader("\ufeffsteps;episodes;normalised\r\n4;9;0.25\r\n1,5E+07;9;0,5\r\n"))
	if want := []Point{{4, 0.25}, {1.5e7, 0.5}}; !slices.Equal(points, want) || episodes != 9 {
		t.Errorf("got %v of %d episodes and the error %v; want %v of 9", points, episodes, err, want)
	}
}
