package evaluation

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Frame is a table of plain values: strings, numbers, booleans, or nil for none.
type Frame struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// ResultFrame has a row for each configuration and policy.
func (r *Report) ResultFrame() Frame {
	columns := []string{"episodes", "mean", "ci95_low", "ci95_high", "iqm", "finish_rate", "progress", "bound", "thinking", "thinking_per_tick"}
	if r.isSuite() {
		columns = append(columns, "class_row", "class_best", "class_bound")
	}
	return r.frame(columns, func(x Result, add func(...any)) {
		cells := []any{len(x.Episodes), x.Mean, x.CI95[0], x.CI95[1], x.IQM, x.FinishRate, x.Progress, x.Bound, x.Thinking, x.ThinkingPerTick}
		if x.Class != nil {
			cells = append(cells, x.Class.Row, x.Class.Best, x.Class.Bound)
		}
		add(cells...)
	})
}

// EpisodeFrame has a row for each episode.
func (r *Report) EpisodeFrame() Frame {
	return r.frame([]string{"seed", "score", "finished", "progress", "bound", "clock", "thinking"}, func(x Result, add func(...any)) {
		for _, e := range x.Episodes {
			add(e.Seed, e.Score, e.Finished, e.Progress, e.Bound, e.Clock, e.Thinking)
		}
	})
}

// frame starts each row with the game, the parameters that were given, and the policy.
func (r *Report) frame(columns []string, rowsOf func(x Result, add func(cells ...any))) Frame {
	var given []string
	for _, p := range r.tournament.Game.AllParams() {
		if slices.ContainsFunc(r.tournament.Configs, func(c Config) bool { return c.Params.Has(p.Name) }) {
			given = append(given, p.Name)
		}
	}
	f := Frame{Columns: slices.Concat([]string{"game"}, given, []string{"policy"}, columns)}
	for _, x := range r.Results {
		names := []any{r.Game}
		for _, name := range given {
			names = append(names, x.Params[name])
		}
		names = append(names, x.Policy)
		rowsOf(x, func(cells ...any) { f.Rows = append(f.Rows, slices.Concat(names, cells)) })
	}
	return f
}

// WriteCSV writes the frame with a header.
func (f Frame) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write(f.Columns) // an error keeps until Error
	record := make([]string, len(f.Columns))
	for _, row := range f.Rows {
		for i, value := range row {
			record[i] = csvCell(value)
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

func csvCell(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case string:
		// A spreadsheet would run such a name as a formula.
		if strings.IndexAny(v, "=+-@\t\r") == 0 {
			return "'" + v
		}
	}
	return fmt.Sprint(value)
}
