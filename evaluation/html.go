package evaluation

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
)

//go:embed report.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	const colours = 7 // as many as report.html has
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"shape":  shapeOf,
		"colour": func(policy int) int { return policy % colours },
	}).Parse(pageSource))
})

type page struct {
	Title, Terms string
	Version      int
	Policies     []Policy
	Tables       []table
	Chart        *chart
	// Scores lists every result, when the sections are too many to be open.
	Scores   *table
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
	p := page{Title: r.title(), Terms: r.terms(), Version: r.Version, Policies: r.tournament.Policies,
		Tables: r.overallTables(), Chart: r.gridChart()}
	few := len(r.tournament.Configs) <= 4
	if !few {
		p.Scores = new(r.resultTable(r.Results, r.varying))
	}
	for c := range r.tournament.Configs {
		s := section{Title: r.label(c), Open: few, Charts: r.configCharts(c), Replays: r.replays(c),
			Tables: []table{r.resultTable(r.resultsOf(c), nil)}}
		if len(r.Pairs) > 0 {
			s.Tables = append(s.Tables, r.pairTable(r.pairsOf(c), nil))
		}
		p.Sections = append(p.Sections, s)
	}
	return pageTemplate().Execute(w, p)
}

// WriteHTMLTables writes what WriteText does as a fragment of HTML, for a notebook.
func (r *Report) WriteHTMLTables(w io.Writer) error {
	return pageTemplate().ExecuteTemplate(w, "fragment", page{Title: r.title(), Terms: r.terms(), Tables: r.tables()})
}

// label tells a configuration from the others.
func (r *Report) label(config int) string {
	words := r.paramCells(r.resultsOf(config)[0].Params, r.varying)
	for i, name := range r.varying {
		words[i] = name + "=" + words[i]
	}
	return strings.Join(words, " ")
}

func (r *Report) replays(config int) (replays []replay) {
	compare := func(a, b Episode) int { return compareEpisodes(r.Scoring, a, b) }
	for p, result := range r.resultsOf(config) {
		add := func(which string, e Episode) {
			x := replay{Policy: result.Policy, Which: which, Score: figure(e.Score), Seed: e.Seed}
			if spec := r.tournament.Policies[p].Spec; spec != "" {
				out := fmt.Sprintf("%s-%d-%s.gif", r.Game, config*len(r.tournament.Policies)+p+1, which)
				x.Command = r.tournament.recordCommand(r.tournament.Configs[config], spec, e.Seed, out)
			}
			replays = append(replays, x)
		}
		add("best", slices.MaxFunc(result.Episodes, compare))
		add("worst", slices.MinFunc(result.Episodes, compare))
	}
	return replays
}
