package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"hamelin/envs"
	"hamelin/evaluation"
)

// table is laid out the same way as text and as HTML.
type table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Names is the number of leading columns that hold names, not figures.
	Names int
}

// tableOf has a row for each item. Every row must have the same columns.
func tableOf[T any](title string, items []T, fill func(*row, T)) table {
	t := table{Title: title}
	for _, item := range items {
		var r row
		fill(&r, item)
		t.Header, t.Names, t.Rows = r.header, r.names, append(t.Rows, r.cells)
	}
	return t
}

type row struct {
	header, cells []string
	names         int
}

func (r *row) add(column string, cell any) {
	r.header, r.cells = append(r.header, column), append(r.cells, fmt.Sprint(cell))
}

func (r *row) name(column string, cell any) {
	r.add(column, cell)
	r.names++
}

func (r *row) estimate(column string, e *evaluation.Estimate, format func(float64) string) {
	value, interval := "-", "-"
	if e != nil {
		value, interval = format(e.Value), intervalText(e.CI95, format)
	}
	r.add(column, value)
	r.add("95% interval", interval)
}

func (r *row) tally(t evaluation.Tally) {
	r.add("won", t.Wins)
	r.add("tied", t.Ties)
	r.add("lost", t.Losses)
}

func (r *row) significant(is bool) {
	r.add("significant", map[bool]string{true: "yes", false: "no"}[is])
}

func (r *Report) tables() []table {
	return append(r.resultTables(r.Results, r.Pairs, r.varying), r.overallTables()...)
}

// resultTables has a column for each of params. A race has too many figures for one
// table, and leads with those that its rare unfinished games do not swamp.
func (r *Report) resultTables(results []evaluation.Result, pairs []evaluation.Pair, params []string) []table {
	resultTable := func(title string, parts ...func(*row, evaluation.Result)) table {
		return tableOf(title, results, func(row *row, x evaluation.Result) {
			if x.Class != nil {
				row.name("row", x.Class.Row)
			}
			r.addParams(row, x.Params, params)
			row.name("policy", x.Policy)
			if r.hasRuns() {
				row.name("run", cmp.Or(x.Run, "-"))
			}
			if r.Partial {
				row.add("games", len(x.Episodes))
			}
			for _, add := range parts {
				add(row, x)
			}
		})
	}
	var tables []table
	if r.Race {
		tables = append(tables, resultTable("Scores", r.addRace), resultTable("All games, finished or not", r.addDetails))
	} else {
		tables = append(tables, resultTable("Scores", addNormalised, r.addDetails))
	}
	if len(pairs) > 0 {
		tables = append(tables, r.pairTable(pairs, params))
	}
	return tables
}

func addNormalised(row *row, x evaluation.Result) {
	if x.Normalised != nil {
		row.estimate("normalised", normalisedOf(x), ratio)
	}
}

// efficiencyName is what a race's bound/time is called.
func (r *Report) efficiencyName() string {
	if r.Tournament.Task() != "" {
		return "normalised"
	}
	return "bound/time"
}

func (r *Report) addRace(row *row, x evaluation.Result) {
	row.estimate(r.efficiencyName(), x.Efficiency, ratio)
	row.estimate("finished", &evaluation.Estimate{Value: x.FinishRate, CI95: x.FinishRateCI95}, percent)
	row.estimate(r.Scoring.Name+" if finished", x.FinishedMean, figure)
}

func (r *Report) addDetails(row *row, x evaluation.Result) {
	row.estimate("mean", meanOf(x), figure)
	row.add("IQM", figure(x.IQM))
	if !r.Race {
		row.add("finished", percent(x.FinishRate))
	}
	row.add(r.Scoring.Progress, figure(x.Progress))
	if c := x.Class; c != nil {
		row.add("class best", figure(c.Best))
		row.add("/ best", ratio(x.Mean/c.Best))
		row.add("/ bound", ratio(x.Mean/c.Bound))
		row.add("class bound", figure(c.Bound))
	} else {
		row.add("mean bound", figure(x.Bound))
	}
	row.add("thinking", duration(x.Thinking))
	row.add("per tick", duration(x.ThinkingPerTick))
	slowest := duration(x.SlowestDecision)
	if x.TooSlow {
		slowest = "too slow: " + slowest
	}
	row.add("slowest", slowest)
}

func (r *Report) pairTable(pairs []evaluation.Pair, params []string) table {
	return tableOf("Paired differences, seed by seed", pairs, func(row *row, p evaluation.Pair) {
		r.addParams(row, p.Params, params)
		row.name("policy", p.Policy)
		row.name("against", p.Against)
		switch {
		case r.Race:
			row.estimate(r.efficiencyName(), p.Efficiency, ratio)
			row.significant(p.Significant)
			row.estimate(r.Scoring.Name+" if both finished", p.FinishedMean, figure)
		case p.Normalised != nil:
			row.estimate("normalised", p.Normalised, ratio)
			row.significant(p.Significant)
			row.estimate(r.Scoring.Name, &evaluation.Estimate{Value: p.Mean, CI95: p.CI95}, figure)
		default:
			row.estimate("difference", &evaluation.Estimate{Value: p.Mean, CI95: p.CI95}, figure)
			row.significant(p.Significant)
		}
		row.tally(p.Tally)
	})
}

// overallTables sums up a grid or a suite.
func (r *Report) overallTables() (tables []table) {
	if len(r.Ranking) == 0 {
		return nil
	}
	configs := r.Ranking[0].Games / r.Tournament.Episodes
	finished := func(s evaluation.Standing) string { return fmt.Sprintf("%d of %d", s.Finished, s.Games) }
	if configs > 1 {
		title := fmt.Sprintf("Ranking over %d configurations, by geometric mean", configs)
		tables = append(tables, tableOf(title, r.Ranking, func(row *row, s evaluation.Standing) {
			row.name("rank", s.Rank)
			row.name("policy", s.Policy)
			if r.Race {
				row.estimate("bound/time", s.Efficiency, ratio)
			}
			row.estimate("geometric mean", s.GeometricMean, figure)
			row.add("led", s.Led)
			row.add("games finished", finished(s))
		}))
	}
	if configs > 1 && len(r.Overall) > 0 {
		name, format := r.headline()
		tables = append(tables, tableOf("Paired differences over all configurations", r.Overall, func(row *row, p evaluation.OverallPair) {
			row.name("policy", p.Policy)
			row.name("against", p.Against)
			row.estimate(name, &p.Difference, format)
			row.significant(p.Significant)
		}))
	}
	if r.Ranking[0].Class != nil {
		tables = append(tables, tableOf("Against the class, by geometric mean and by row", r.Ranking, func(row *row, s evaluation.Standing) {
			row.name("policy", s.Policy)
			row.add("/ best", ratio(s.Class.OverBest.Value))
			row.add("/ bound", ratio(s.Class.OverBound.Value))
			row.tally(s.Class.Tally)
			row.add("rows finished", fmt.Sprintf("%d of %d", s.Class.RowsFinished, configs))
			row.add("games finished", finished(s))
		}))
	}
	return tables
}

func (r *Report) addParams(row *row, params envs.Params, names []string) {
	for _, name := range names {
		cell := "-"
		if params.Has(name) {
			cell = strings.TrimPrefix(fmt.Sprint(params[name]), r.folder)
		}
		row.name(name, cell)
	}
}

// label tells a configuration from the others.
func (r *Report) label(g evaluation.Group) string {
	var words row
	r.addParams(&words, g.AllParams, r.varying)
	for i, name := range words.header {
		words.cells[i] = name + "=" + words.cells[i]
	}
	return strings.Join(words.cells, " ")
}

func intervalText(i *evaluation.Interval, format func(float64) string) string {
	if i == nil {
		return "-"
	}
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
