package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"hamelin/evaluation"
)

//go:embed report.html chart.svg
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	const colours = 7 // as many as chart.svg has
	return template.Must(template.New("report.html").Funcs(template.FuncMap{
		"shape":  shapeOf,
		"colour": func(policy int) int { return policy % colours },
	}).ParseFS(templateFiles, "*"))
})

type page struct {
	Title, Verdict, Certainty string
	Notes                     []string
	// Legend names the series of the charts, in order.
	Legend []string
	Blocks []block
	Tables []table
	Chart  *chart
	// Scores lists every result, when the sections are too many to be open.
	Scores    []table
	Sections  []section
	Footnotes []string
}

// block is a chart beside its tables.
type block struct {
	Heading, Text string
	Chart         *chart
	Tables        []table
}

// section shows one configuration.
type section struct {
	Title   string
	Open    bool
	Tables  []table
	Charts  []*chart
	Replays []replay
}

// replay tells how to watch an episode. A client's own policy has no command.
type replay struct {
	Policy, Which, Score, Command string
	Seed                          uint64
}

// WriteHTML writes one page with tables and plots, which needs no other file
// and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	p := page{Title: r.title(), Verdict: r.verdict(), Notes: r.notes(), Tables: r.overallTables(), Chart: r.gridChart()}
	p.Notes = append(p.Notes, fmt.Sprintf("The policies played the same seeds, under version %d of the game.", r.Version))
	for _, policy := range r.Policies {
		p.Legend = append(p.Legend, policy.Name)
	}
	few := len(r.Groups) <= 4
	if !few {
		p.Scores = r.resultTables(r.Results, r.Pairs, r.varying)
	}
	for i, g := range r.Groups {
		p.Sections = append(p.Sections, r.section(g, r.label(g), few, i*len(r.Policies)))
	}
	return templates().Execute(w, p)
}

// section numbers its replays' files after the given count of earlier results.
func (r *Report) section(g evaluation.Group, title string, open bool, earlier int) section {
	return section{title, open, r.resultTables(g.Results, g.Pairs, nil), r.configCharts(g), r.replays(g, earlier)}
}

// WriteHTMLTables writes what WriteText does as a fragment of HTML, for a notebook.
func (r *Report) WriteHTMLTables(w io.Writer) error {
	return templates().ExecuteTemplate(w, "fragment", r.summary())
}

// summary is the page without its charts.
func (r *Report) summary() page {
	return page{Title: r.title(), Verdict: r.verdict(), Notes: r.notes(), Tables: r.tables()}
}

func (r *Report) replays(g evaluation.Group, earlier int) (replays []replay) {
	for _, x := range g.Results {
		add := func(which string, e evaluation.Episode) {
			out := fmt.Sprintf("%s-%d-%s.gif", r.Game, earlier+x.Index+1, which)
			replays = append(replays, replay{r.Policies[x.Index].Label(), which, figure(e.Score), r.recordCommand(g, x, e.Seed, out), e.Seed})
		}
		add("best", slices.MaxFunc(x.Episodes, r.CompareEpisodes))
		add("worst", slices.MinFunc(x.Episodes, r.CompareEpisodes))
	}
	return replays
}

// recordCommand gives the command that draws one episode, for a POSIX shell.
func (r *Report) recordCommand(g evaluation.Group, x evaluation.Result, seed uint64, out string) string {
	policy := r.Policies[x.Index]
	if policy.Spec == "" {
		return ""
	}
	words := []string{"hamelin", "record", r.Game}
	if base := r.Tournament.Base; base != nil {
		words[2] = base.Task.ID // The seed picks the split.
	}
	words = slices.Concat(words, r.assignments(x.Params, g.Params.Has), []string{"--policy", policy.Spec})
	for _, role := range policy.Roles {
		words = append(words, "--role", role)
	}
	if len(policy.Roles) > 0 {
		words = append(words, "--others", policy.Others)
	}
	return shellescape.QuoteCommand(append(words, "--seed", fmt.Sprint(seed), "--out", out))
}
