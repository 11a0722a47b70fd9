package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
)

var notANumber = regexp.MustCompile(`NaN|Inf|ZgotmplZ`)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gridOf(episodes int, args ...string) evaluation.Tournament {
	t := evaluation.Tournament{Game: envtest.Relay, Episodes: episodes}
	for _, params := range must(catalog.ParseGrid(t.Game, args)) {
		t.Configs = append(t.Configs, evaluation.Config{Params: params})
	}
	return t
}

func play(t *testing.T, tournament evaluation.Tournament, specs ...string) *Report {
	var policies []envs.JointPolicy
	for i, spec := range specs {
		tournament.Policies = append(tournament.Policies, evaluation.Policy{Name: spec, Spec: spec})
		policies = append(policies, must(tournament.Policies[i].Load(catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}, catalog.Among(nil))))
	}
	return New(must(tournament.Run(t.Context(), evaluation.Runner{}, policies...)))
}

// scored gives finished episodes with these scores.
func scored(scores ...float64) (s evaluation.Series) {
	for i, seed := range evaluation.Seeds(0, len(scores)) {
		s.Episodes = append(s.Episodes, evaluation.Episode{Seed: seed, Score: scores[i], Finished: true, Clock: 1})
	}
	return s
}

func madeUp(t *testing.T, tournament evaluation.Tournament, series ...evaluation.Series) *Report {
	return New(must(tournament.Compare(t.Context(), series)))
}

func outputs(t *testing.T, r Writer) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for format, write := range map[string]func(io.Writer) error{
		"text": r.WriteText, "page": r.WriteHTML, "fragment": r.WriteHTMLTables,
		"results": r.ResultFrame().WriteCSV, "episodes": r.EpisodeFrame().WriteCSV,
		"json": func(w io.Writer) error { return json.NewEncoder(w).Encode(r) },
	} {
		var text strings.Builder
		if err := write(&text); err != nil {
			t.Fatal(format, err)
		}
		texts[format] = text.String()
	}
	return texts
}

func TestOutputsAgree(t *testing.T) {
	report := play(t, gridOf(12, "goal=3,5"), "random", "greedy")
	texts := outputs(t, report)
	results := must(csv.NewReader(strings.NewReader(texts["results"])).ReadAll())
	episodes := must(csv.NewReader(strings.NewReader(texts["episodes"])).ReadAll())
	if len(results) != 1+4 || len(episodes) != 1+48 {
		t.Fatalf("the CSV files have %d and %d lines", len(results), len(episodes))
	}
	for i, x := range report.Results {
		want := []string{"relay", fmt.Sprint(x.Params["goal"]), x.Policy, "12", fmt.Sprint(x.Mean)}
		if !slices.Equal(results[1+i][:5], want) || strings.ReplaceAll(episodes[1+12*i][3], "_", "") != fmt.Sprint(x.Episodes[0].Seed) {
			t.Errorf("result %d has the lines %v and %v", i, results[1+i], episodes[1+12*i])
		}
		for _, format := range []string{"text", "page", "fragment"} {
			if !strings.Contains(texts[format], intervalText(x.CI95, figure)) {
				t.Errorf("the %s lacks the interval %v", format, x.CI95)
			}
		}
	}
}

func TestThePageStandsAloneAndTellsHowToReplay(t *testing.T) {
	report := play(t, gridOf(12, "goal=3,5", "limit=1000"), "random", "greedy")
	page := outputs(t, report)["page"]
	if found := regexp.MustCompile(`<script|<link|src=|href=|url\(|NaN|ZgotmplZ`).FindString(page); found != "" {
		t.Errorf("the page holds %s", found)
	}
	if plots := strings.Count(page, "<figure"); plots != 5 {
		t.Errorf("the page has %d plots, want one for the grid and two for each configuration", plots)
	}
	byScore := slices.Clone(report.Results[2].Episodes)
	slices.SortStableFunc(byScore, func(a, b evaluation.Episode) int { return report.CompareEpisodes(b, a) })
	best := fmt.Sprintf("hamelin record relay goal=5 limit=1000 --policy random --seed %d --out relay-3-best.gif", byScore[0].Seed)
	if !strings.Contains(page, best) || strings.Count(page, "hamelin record") != 8 {
		t.Errorf("the page lacks %q, or another command", best)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=<b>it's\x1b[2J\n\"one\", 二"
	tournament := gridOf(2, "goal=1,2")
	tournament.Policies = []evaluation.Policy{{Name: name, Spec: name}, {Name: "plain"}}
	texts := outputs(t, madeUp(t, tournament, slices.Repeat([]evaluation.Series{scored(1, 2)}, 4)...))
	if strings.Contains(texts["page"]+texts["fragment"], "=<b>") || !strings.Contains(texts["page"], "--policy &#39;=&lt;b&gt;it&#39;&#34;&#39;&#34;&#39;s") {
		t.Error("the name is markup in the page, or is not quoted for a shell")
	}
	if strings.Contains(texts["text"], "\x1b") {
		t.Error("the name steers the terminal")
	}
	if cell := must(csv.NewReader(strings.NewReader(texts["results"])).ReadAll())[1][2]; cell != "'"+name {
		t.Errorf("the CSV holds %q", cell)
	}
}

func TestTablesLeaveOutTheFolderThatAllMapsShare(t *testing.T) {
	game := &envs.Game{Name: "maze", Params: []envs.Param{{Name: "map", Kind: envs.Map}}}
	tournament := evaluation.Tournament{Game: game, Policies: []evaluation.Policy{{Name: "idle", Spec: "idle"}}, Episodes: 1}
	for _, path := range []string{"far/away/g1/a.map", "far/away/g10/a.map"} {
		tournament.Configs = append(tournament.Configs, evaluation.Config{Params: envs.Params{"map": envs.Source{Name: path}}})
	}
	texts := outputs(t, madeUp(t, tournament, scored(1), scored(2)))
	if !strings.Contains(texts["text"], " g10/a.map ") || !strings.Contains(texts["page"], "record maze map=far/away/g10/a.map") {
		t.Error(texts["text"])
	}
}

func TestAFinishRateBelowAllNeverShowsAsAll(t *testing.T) {
	if got := percent(2999.0 / 3000); got != "99.9%" {
		t.Error(got)
	}
}

func TestOddAndMissingScoresGiveEveryOutput(t *testing.T) {
	tournament := gridOf(8, "goal=1,2")
	tournament.Policies = []evaluation.Policy{{Name: "a"}, {Name: "b"}}
	zeros, rising := scored(make([]float64, 8)...), scored(1, 2, 3, 4, 5, 6, 7, 800)
	for i, series := range [][]evaluation.Series{
		{zeros, rising, zeros, zeros},
		{scored(-1, -2, -3, -4, -5, -6, -7, 8), rising, zeros, rising},
		{{}, scored(1, 2), {}, {}},
		{rising, rising, scored(3), {}},
	} {
		for format, text := range outputs(t, madeUp(t, tournament, series...)) {
			if found := notANumber.FindString(text); found != "" {
				t.Errorf("in case %d the %s holds %s", i, format, found)
			}
		}
	}
}

func TestTheVerdictNamesTheWinnerOrTheDoubt(t *testing.T) {
	tournament := gridOf(8)
	tournament.Policies = []evaluation.Policy{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	slow, middling := scored(99, 91, 97, 93, 95, 96, 94, 95), scored(20, 21, 22, 23, 24, 25, 26, 27)
	for want, third := range map[string]evaluation.Series{
		"The winner is c. It leads b by 14.5 in turns (95% interval: 1": scored(9, 9, 9, 9, 9, 9, 9, 9),
		"No clear winner: b leads c by 0.50 in turns, which may be":     scored(24, 24, 24, 24, 24, 24, 24, 24),
		"No winner: b and c are level":                                  middling,
	} {
		texts := outputs(t, madeUp(t, tournament, slow, middling, third))
		for _, format := range []string{"text", "page", "fragment"} {
			if !strings.Contains(texts[format], want) {
				t.Errorf("the %s lacks %q:\n%s", format, want, texts["text"])
			}
		}
	}
}

func TestACurveIsAFileOfItsOwn(t *testing.T) {
	curve := Curve{Title: "a<b & c", XLabel: "steps", YLabel: "ticks", Points: []Point{{0, 9000}, {1, 700}, {2, 800}},
		Kept: &Point{1, 700}, Baselines: []Baseline{{"expert", 300}}}
	var file struct {
		Texts []string `xml:"svg>text"`
	}
	if err := xml.Unmarshal(curve.SVG(), &file); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a<b & c", "steps", "ticks (log scale)", "500", "5000", "expert 300.0", "kept: 700.0"} {
		if !slices.Contains(file.Texts, want) {
			t.Errorf("%q lacks %q", file.Texts, want)
		}
	}
}
