package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"hamelin/evaluation"
)

// Frame is a table of plain values: strings, numbers, booleans, or nil for none.
type Frame struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// ResultFrame has a row for each configuration and policy.
func (r *Report) ResultFrame() Frame {
	columns := []string{"episodes", "mean", "ci95_low", "ci95_high", "iqm", "finish_rate", "progress", "bound", "thinking", "thinking_per_tick"}
	if r.Tournament.Task() != "" {
		columns = slices.Concat([]string{"normalised", "normalised_low", "normalised_high", "trained_on"}, columns)
	}
	if r.isSuite() {
		columns = append(columns, "class_row", "class_best", "class_bound")
	}
	columns = append(columns, "slowest_decision", "too_slow", "finish_rate_low", "finish_rate_high")
	if r.Race {
		columns = append(columns, "finished_mean", "finished_mean_low", "finished_mean_high", "efficiency", "efficiency_low", "efficiency_high")
	}
	return r.frame(columns, func(x evaluation.Result, add func(...any)) {
		cells := slices.Concat([]any{len(x.Episodes)}, estimateCells(meanOf(x)),
			[]any{x.IQM, x.FinishRate, x.Progress, x.Bound, x.Thinking, x.ThinkingPerTick})
		if x.Task != "" {
			cells = slices.Concat(estimateCells(normalisedOf(x)), []any{trainedOn(x)}, cells)
		}
		if x.Class != nil {
			cells = append(cells, x.Class.Row, x.Class.Best, x.Class.Bound)
		}
		cells = slices.Concat(cells, []any{x.SlowestDecision, x.TooSlow}, intervalCells(x.FinishRateCI95))
		if r.Race {
			cells = slices.Concat(cells, estimateCells(x.FinishedMean), estimateCells(x.Efficiency))
		}
		add(cells...)
	})
}

// trainedOn is nil for a policy without a checkpoint.
func trainedOn(x evaluation.Result) any {
	var tasks []string
	for _, origin := range x.Origins {
		tasks = appendNew(tasks, origin.TrainedOn())
	}
	if tasks == nil {
		return nil
	}
	return strings.Join(tasks, "; ")
}

func estimateCells(e *evaluation.Estimate) []any {
	if e == nil {
		return make([]any, 3)
	}
	return append([]any{e.Value}, intervalCells(e.CI95)...)
}

func intervalCells(i *evaluation.Interval) []any {
	if i == nil {
		return make([]any, 2)
	}
	return []any{i[0], i[1]}
}

// EpisodeFrame has a row for each episode.
func (r *Report) EpisodeFrame() Frame {
	columns := []string{"seed", "score", "finished", "progress", "bound", "clock", "thinking"}
	if r.Tournament.Task() != "" {
		columns = append(columns, "normalised")
	}
	return r.frame(columns, func(x evaluation.Result, add func(...any)) {
		for _, e := range x.Episodes {
			cells := []any{e.Seed, e.Score, e.Finished, e.Progress, e.Bound, e.Clock, e.Thinking}
			if e.Normalised != nil {
				cells = append(cells, *e.Normalised)
			}
			add(cells...)
		}
	})
}

// frame starts each row with the game and any task, the parameters that were given, and
// the policy and any run. A partial report's rows end with a column that says so.
func (r *Report) frame(columns []string, rowsOf func(x evaluation.Result, add func(cells ...any))) Frame {
	f := Frame{Columns: slices.Concat([]string{"game"}, r.given, []string{"policy"}, columns)}
	if r.Tournament.Task() != "" {
		f.Columns = slices.Concat([]string{"game", "task"}, r.given, []string{"policy", "run"}, columns)
	}
	var partial []any
	if r.partial {
		f.Columns, partial = append(f.Columns, "partial"), []any{true}
	}
	for _, x := range r.Results {
		names := []any{r.Game}
		if x.Task != "" {
			names = append(names, x.Task)
		}
		for _, name := range r.given {
			names = append(names, x.Params[name])
		}
		names = append(names, x.Policy)
		if x.Task != "" {
			names = append(names, x.Run)
		}
		rowsOf(x, func(cells ...any) { f.Rows = append(f.Rows, slices.Concat(names, cells, partial)) })
	}
	return f
}

// WriteCSV writes the frame with a header.
func (f Frame) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write(f.Columns) // Error reports a failure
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
	case uint64:
		// A spreadsheet would round a seed to 15 digits. With underscores it is text
		// there, and still a number to --seed and to Python's int.
		digits := strconv.FormatUint(v, 10)
		for at := len(digits) - 3; at > 0; at -= 3 {
			digits = digits[:at] + "_" + digits[at:]
		}
		return digits
	case string:
		// A spreadsheet would run such a name as a formula.
		if strings.IndexAny(v, "=+-@\t\r") == 0 {
			return "'" + v
		}
	}
	return fmt.Sprint(value)
}
