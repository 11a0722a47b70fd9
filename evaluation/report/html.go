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
	Title, Verdict string
	Notes          []string
	Version        int
	Policies       []evaluation.Policy
	Tables         []table
	Chart          *chart
	// Scores lists every result, when the sections are too many to be open.
	Scores   []table
	Sections []section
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
	p := page{Title: r.title(), Verdict: r.verdict(), Notes: r.notes(), Version: r.Version, Policies: r.Policies,
		Tables: r.overallTables(), Chart: r.gridChart()}
	few := len(r.Groups) <= 4
	if !few {
		p.Scores = r.resultTables(r.Results, r.Pairs, r.varying)
	}
	for i, g := range r.Groups {
		p.Sections = append(p.Sections, section{Title: r.label(g), Open: few, Tables: r.resultTables(g.Results, g.Pairs, nil),
			Charts: r.configCharts(g), Replays: r.replays(g, i*len(r.Policies))})
	}
	return templates().Execute(w, p)
}

// WriteHTMLTables writes what WriteText does as a fragment of HTML, for a notebook.
func (r *Report) WriteHTMLTables(w io.Writer) error {
	return templates().ExecuteTemplate(w, "fragment", page{Title: r.title(), Verdict: r.verdict(), Notes: r.notes(), Tables: r.tables()})
}

// replays numbers its files after the given count of earlier results.
func (r *Report) replays(g evaluation.Group, earlier int) (replays []replay) {
	for _, x := range g.Results {
		add := func(which string, e evaluation.Episode) {
			out := fmt.Sprintf("%s-%d-%s.gif", r.Game, earlier+x.Index+1, which)
			replays = append(replays, replay{x.Policy, which, figure(e.Score), r.recordCommand(g, x, e.Seed, out), e.Seed})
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
	words := slices.Concat([]string{"hamelin", "record", r.Game}, r.assignments(x.Params, g.Params.Has), []string{"--policy", policy.Spec})
	for _, role := range policy.Roles {
		words = append(words, "--role", role)
	}
	if len(policy.Roles) > 0 {
		words = append(words, "--others", policy.Others)
	}
	return shellescape.QuoteCommand(append(words, "--seed", fmt.Sprint(seed), "--out", out))
}
