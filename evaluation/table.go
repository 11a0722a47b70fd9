package evaluation

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"hamelin/envs"
)

// table is laid out the same way as text and as HTML.
type table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Names is the number of leading columns that hold names, not figures.
	Names int
}

// WriteText prints the report as tables for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%s\n", plain(r.title()), r.terms())
	for _, t := range r.tables() {
		fmt.Fprintf(out, "\n%s\n", t.Title)
		t.write(out)
	}
	return out.Flush()
}

func (r *Report) tables() []table {
	tables := []table{r.resultTable(r.Results, r.varying)}
	if len(r.Pairs) > 0 {
		tables = append(tables, r.pairTable(r.Pairs, r.varying))
	}
	return append(tables, r.overallTables()...)
}

// title names the game and the given parameters that all configurations share.
func (r *Report) title() string {
	shared := r.tournament.assignments(r.tournament.Configs[0], func(name string) bool { return !slices.Contains(r.varying, name) })
	return strings.Join(append([]string{r.Game}, shared...), " ")
}

func (r *Report) terms() string {
	better := "lower"
	if r.Scoring.HigherIsBetter {
		better = "higher"
	}
	return fmt.Sprintf("Score: %s, %s is better. Episodes: %d each, from seed list %d.", r.Scoring.Name, better, r.tournament.Episodes, r.Seed)
}

func (r *Report) resultTable(results []Result, params []string) table {
	t := table{Title: "Scores", Names: len(params) + 1}
	t.Header = slices.Concat(params, []string{"policy", "mean", "95% interval", "IQM", "finished", r.Scoring.Progress})
	if r.isSuite() {
		t.Header, t.Names = slices.Concat([]string{"row"}, t.Header, []string{"class best", "/ best", "/ bound"}), t.Names+1
	}
	t.Header = append(t.Header, "bound", "thinking", "per tick")
	for _, x := range results {
		row := slices.Concat(r.paramCells(x.Params, params),
			[]string{x.Policy, figure(x.Mean), x.CI95.text(figure), figure(x.IQM), percent(x.FinishRate), figure(x.Progress)})
		bound := x.Bound
		if c := x.Class; c != nil {
			row = slices.Concat([]string{strconv.Itoa(c.Row)}, row, []string{figure(c.Best), ratio(x.Mean / c.Best), ratio(x.Mean / c.Bound)})
			bound = c.Bound
		}
		t.Rows = append(t.Rows, append(row, figure(bound), duration(x.Thinking), duration(x.ThinkingPerTick)))
	}
	return t
}

func (r *Report) pairTable(pairs []Pair, params []string) table {
	t := table{Title: "Pairs, seed by seed", Names: len(params) + 2,
		Header: slices.Concat(params, []string{"policy", "against", "difference", "95% interval", "won", "tied", "lost"})}
	for _, p := range pairs {
		t.Rows = append(t.Rows, slices.Concat(r.paramCells(p.Params, params),
			[]string{p.Policy, p.Against, figure(p.Difference), p.CI95.text(figure)}, p.cells()))
	}
	return t
}

// overallTables sums up a grid or a suite.
func (r *Report) overallTables() []table {
	configs := len(r.tournament.Configs)
	ranking := table{Title: fmt.Sprintf("Ranking over %d configurations", configs), Names: 2,
		Header: []string{"rank", "policy", "geometric mean", "95% interval", "led", "games finished"}}
	class := table{Title: "Against the class, by geometric mean", Names: 1,
		Header: []string{"policy", "/ best", "95% interval", "/ bound", "rows won", "tied", "lost", "rows finished", "games finished"}}
	for _, s := range r.Ranking {
		mean, interval, finished := "-", "-", fmt.Sprintf("%d of %d", s.Finished, s.Games)
		if g := s.GeometricMean; g != nil {
			mean, interval = figure(g.Value), g.CI95.text(figure)
		}
		ranking.Rows = append(ranking.Rows, []string{strconv.Itoa(s.Rank), s.Policy, mean, interval, strconv.Itoa(s.Led), finished})
		if c := s.Class; c != nil {
			class.Rows = append(class.Rows, slices.Concat(
				[]string{s.Policy, ratio(c.OverBest.Value), c.OverBest.CI95.text(ratio), ratio(c.OverBound.Value)},
				c.cells(), []string{fmt.Sprintf("%d of %d", c.RowsFinished, configs), finished}))
		}
	}
	var tables []table
	if configs > 1 {
		tables = append(tables, ranking)
	}
	if len(class.Rows) > 0 {
		tables = append(tables, class)
	}
	return tables
}

func (t table) write(w io.Writer) {
	lines := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], uniseg.StringWidth(plain(cell)))
		}
	}
	for _, line := range lines {
		for i, cell := range line {
			cell = plain(cell)
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); i < t.Names {
				fmt.Fprint(w, "  ", cell, padding)
			} else {
				fmt.Fprint(w, "  ", padding, cell)
			}
		}
		fmt.Fprintln(w)
	}
}

// plain keeps a name from breaking a line or steering a terminal.
func plain(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func (r *Report) paramCells(params envs.Params, names []string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		if params.Has(name) {
			cells[i] = strings.TrimPrefix(fmt.Sprint(params[name]), r.folder)
		}
	}
	return cells
}

func (t Tally) cells() []string {
	return []string{strconv.Itoa(t.Wins), strconv.Itoa(t.Ties), strconv.Itoa(t.Losses)}
}

func (i Interval) text(format func(float64) string) string {
	return format(i[0]) + " to " + format(i[1])
}

func figure(x float64) string {
	if x != 0 && math.Abs(x) < 10 {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 1, 64)
}

func ratio(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

// percent rounds down, so that 100% means all.
func percent(share float64) string { return fmt.Sprint(math.Floor(share*1000+1e-9)/10, "%") }

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 1 {
			return fmt.Sprintf("%.1f %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.0f ns", seconds)
}
