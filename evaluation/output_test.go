package evaluation

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
)

var notANumber = regexp.MustCompile(`NaN|Inf|ZgotmplZ`)

func outputs(t *testing.T, r *Report) map[string]string {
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
	report := must(run(t.Context(), gridOf(12, "goal=3,5"), 0, nil, "random", "greedy"))
	texts := outputs(t, report)
	results := must(csv.NewReader(strings.NewReader(texts["results"])).ReadAll())
	episodes := must(csv.NewReader(strings.NewReader(texts["episodes"])).ReadAll())
	if len(results) != 1+4 || len(episodes) != 1+48 {
		t.Fatalf("the CSV files have %d and %d lines", len(results), len(episodes))
	}
	for i, x := range report.Results {
		want := []string{"relay", fmt.Sprint(x.Params["goal"]), x.Policy, "12", fmt.Sprint(x.Mean)}
		if !slices.Equal(results[1+i][:5], want) || episodes[1+12*i][3] != fmt.Sprint(x.Episodes[0].Seed) {
			t.Errorf("result %d has the lines %v and %v", i, results[1+i], episodes[1+12*i])
		}
		for _, format := range []string{"text", "page", "fragment"} {
			if !strings.Contains(texts[format], x.CI95.text(figure)) {
				t.Errorf("the %s lacks the interval %v", format, x.CI95)
			}
		}
	}
}

func TestThePageStandsAloneAndTellsHowToReplay(t *testing.T) {
	report := must(run(t.Context(), gridOf(12, "goal=3,5", "limit=1000"), 0, nil, "random", "greedy"))
	page := outputs(t, report)["page"]
	if found := regexp.MustCompile(`<script|<link|src=|href=|url\(|NaN|ZgotmplZ`).FindString(page); found != "" {
		t.Errorf("the page holds %s", found)
	}
	if plots := strings.Count(page, "<figure>"); plots != 5 {
		t.Errorf("the page has %d plots, want one for the grid and two for each configuration", plots)
	}
	byScore := slices.Clone(report.Results[2].Episodes)
	slices.SortStableFunc(byScore, func(a, b Episode) int { return compareEpisodes(report.Scoring, b, a) })
	best := fmt.Sprintf("hamelin record relay goal=5 limit=1000 --policy random --seed %d --out relay-3-best.gif", byScore[0].Seed)
	if !strings.Contains(page, best) || strings.Count(page, "hamelin record") != 8 {
		t.Errorf("the page lacks %q, or another command", best)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=<b>it's\x1b[2J\n\"one\", 二"
	tournament := gridOf(2, "goal=1,2")
	tournament.Policies = []Policy{{name, name}, {Name: "plain"}}
	texts := outputs(t, must(tournament.Report(t.Context(), slices.Repeat([][]Episode{scored(1, 2)}, 4))))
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
	tournament := Tournament{Game: game, Policies: []Policy{{"idle", "idle"}}, Episodes: 1}
	for _, path := range []string{"far/away/g1/a.map", "far/away/g10/a.map"} {
		tournament.Configs = append(tournament.Configs, Config{Params: envs.Params{"map": envs.Source{Name: path}}})
	}
	texts := outputs(t, must(tournament.Report(t.Context(), [][]Episode{scored(1), scored(2)})))
	if !strings.Contains(texts["text"], " g10/a.map ") || !strings.Contains(texts["page"], "record maze map=far/away/g10/a.map") {
		t.Error(texts["text"])
	}
}

func TestAFinishRateBelowAllNeverShowsAsAll(t *testing.T) {
	episodes := scored(make([]float64, 3000)...)
	episodes[0].Finished = false
	if text := outputs(t, reportOf(t, envs.Scoring{}, 1, episodes))["text"]; !strings.Contains(text, "99.9%") {
		t.Error(text)
	}
}
