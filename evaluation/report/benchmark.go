package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"hamelin/evaluation"
)

// Writer is a Report or a Benchmark.
type Writer interface {
	WriteText(io.Writer) error
	WriteHTML(io.Writer) error
	WriteHTMLTables(io.Writer) error
	ResultFrame() Frame
	EpisodeFrame() Frame
}

// Benchmark writes a benchmark's result in several formats. As JSON it is the result itself.
type Benchmark struct {
	*evaluation.BenchmarkResult
	// tasks has a report for each of the Comparisons.
	tasks   []*Report
	methods []string
}

// NewBenchmark makes the report of a benchmark.
func NewBenchmark(result *evaluation.BenchmarkResult) *Benchmark {
	b := &Benchmark{BenchmarkResult: result, methods: result.Benchmark[0].Methods()}
	for _, c := range result.Comparisons {
		b.tasks = append(b.tasks, New(c))
	}
	return b
}

// WriteText prints the report as tables for a terminal.
func (b *Benchmark) WriteText(w io.Writer) error { return b.summary().writeText(w) }

// WriteHTMLTables writes what WriteText does as a fragment of HTML, for a notebook.
func (b *Benchmark) WriteHTMLTables(w io.Writer) error {
	return templates().ExecuteTemplate(w, "fragment", b.summary())
}

func (b *Benchmark) summary() page {
	p := page{Title: b.title(), Notes: slices.Concat(b.warnings(), b.notes())}
	p.Verdict, p.Certainty = b.verdict()
	if len(b.Tasks) == 1 {
		p.Tables = b.tasks[0].resultTables(b.Results, b.Pairs, nil)
	} else {
		p.Tables = b.taskTables()
	}
	for _, block := range b.blocks() {
		p.Tables = append(p.Tables, block.Tables...)
	}
	return p
}

// WriteHTML writes one page with tables and plots, which needs no other file and runs no script.
func (b *Benchmark) WriteHTML(w io.Writer) error {
	p := page{Title: b.title(), Notes: b.warnings(), Legend: b.methods, Blocks: b.blocks(), Footnotes: b.notes()}
	p.Verdict, p.Certainty = b.verdict()
	if len(b.Tasks) > 1 {
		p.Scores = b.taskTables()
	}
	earlier := 0
	for _, r := range b.tasks {
		p.Sections = append(p.Sections, r.section(r.Groups[0], r.title(), len(b.Tasks) == 1, earlier))
		earlier += len(r.Policies)
	}
	return templates().Execute(w, p)
}

// WriteScores writes JSON with the tasks, and each method's matrix of runs by tasks.
func (b *Benchmark) WriteScores(w io.Writer) error {
	return json.NewEncoder(w).Encode(map[string]any{"tasks": b.Tasks, "scores": b.Scores})
}

// ResultFrame has a row for each task and policy or run.
func (b *Benchmark) ResultFrame() Frame { return b.joined((*Report).ResultFrame) }

// EpisodeFrame has a row for each episode.
func (b *Benchmark) EpisodeFrame() Frame { return b.joined((*Report).EpisodeFrame) }

// joined puts the tasks' frames one below the other. A cell is empty where a game lacks the column.
func (b *Benchmark) joined(frameOf func(*Report) Frame) (all Frame) {
	var frames []Frame
	for _, r := range b.tasks {
		marked := *r
		marked.partial = b.Partial
		frame := frameOf(&marked)
		frames = append(frames, frame)
		for _, column := range frame.Columns {
			if !slices.Contains(all.Columns, column) {
				all.Columns = append(all.Columns, column)
			}
		}
	}
	for _, frame := range frames {
		for _, cells := range frame.Rows {
			row := make([]any, len(all.Columns))
			for i, cell := range cells {
				row[slices.Index(all.Columns, frame.Columns[i])] = cell
			}
			all.Rows = append(all.Rows, row)
		}
	}
	return all
}

func (b *Benchmark) title() string {
	if len(b.Tasks) == 1 {
		return b.Tasks[0]
	}
	return fmt.Sprintf("%s on %d tasks", counted(len(b.methods), "method"), len(b.Tasks))
}

// hasRuns reports whether any method has training runs.
func (b *Benchmark) hasRuns() bool { return b.tasks[0].hasRuns() }

// headline names the figure that ranks the methods.
func (b *Benchmark) headline() string {
	if len(b.Tasks) == 1 && !b.hasRuns() {
		return "normalised score"
	}
	return "IQM of the normalised score"
}

// verdict says in words who is better and by how much, and then how sure that is.
func (b *Benchmark) verdict() (verdict, certainty string) {
	if len(b.Overall) == 0 {
		return "", ""
	}
	pair := b.Closest()
	leader, rival := b.standing(pair.Policy), b.standing(pair.Against)
	lead := fmt.Sprintf("leads %s by %s in %s, %s against %s.", rival.Policy, ratio(pair.Difference.Value), b.headline(),
		ratio(leader.IQM.Value), ratio(rival.IQM.Value))
	unclear := fmt.Sprintf("No clear winner: %s %s", leader.Policy, lead)
	interval := fmt.Sprintf("The lead's 95%% interval is %s. It rests on %s.", intervalText(pair.Difference.CI95, ratio), b.basis(leader, rival))
	switch {
	case pair.Better == "":
		return fmt.Sprintf("No winner: %s and %s are level in %s.", leader.Policy, rival.Policy, b.headline()), ""
	case leader.Runs == 1 || rival.Runs == 1:
		return unclear, "One training run cannot show how much of that is luck."
	case pair.Difference.CI95 == nil:
		return unclear, "These games are too few to give an interval."
	case !pair.Significant:
		return unclear, "That may be chance. " + interval
	default:
		return fmt.Sprintf("The winner is %s. It %s", leader.Policy, lead), interval
	}
}

func (b *Benchmark) standing(method string) evaluation.MethodStanding {
	return b.Ranking[slices.IndexFunc(b.Ranking, func(s evaluation.MethodStanding) bool { return s.Policy == method })]
}

// basis says what an interval that compares two methods rests on.
func (b *Benchmark) basis(methods ...evaluation.MethodStanding) string {
	runs := ""
	for _, m := range methods {
		if m.Runs > 0 {
			runs += fmt.Sprintf("%s of %s and ", counted(m.Runs, "run"), m.Policy)
		}
	}
	episodes := counted(b.Episodes, "episode")
	if len(b.Tasks) > 1 {
		episodes += " of each task"
	}
	if runs == "" {
		return episodes + " only, and compares these policies as they are, not ways of training"
	}
	return runs + episodes
}

// warnings say what makes a figure mean less than it seems to.
func (b *Benchmark) warnings() (warnings []string) {
	games := 0
	for _, r := range b.tasks {
		for _, x := range r.Results {
			games += len(x.Episodes)
			warnings = appendNew(warnings, r.notesOn(x)...)
			warnings = appendNew(warnings, trainingNotes(x, r.Tournament.Base.Task.Steps)...)
		}
	}
	if b.Partial {
		warnings = append(warnings, partialNote(games, b.Benchmark.Games())+" Nothing is summed up over the tasks.")
	}
	return warnings
}

// trainingNotes tell of checkpoints that were not trained as the task asks.
func trainingNotes(x evaluation.Result, budget int) (notes []string) {
	// A run ends with a whole rollout, which can pass the budget by a little.
	const tolerance = 0.05
	for _, origin := range x.Origins {
		if origin.Task != x.Task {
			notes = append(notes, fmt.Sprintf("%s plays %s, but was trained on %s.", x.Policy, x.Task, origin.TrainedOn()))
		}
		if origin.PretrainedOn != "" {
			notes = append(notes, fmt.Sprintf("%s plays %s, but began with weights that were trained on %s.", x.Policy, x.Task, origin.PretrainedOn))
		}
		if origin.Teacher != "" {
			notes = append(notes, fmt.Sprintf("%s plays %s, and imitated %s in training.", x.Policy, x.Task, origin.Teacher))
		}
		if origin.Unfinished {
			notes = append(notes, fmt.Sprintf("%s plays %s with %s, whose run was stopped partway or is still going.", x.Policy, x.Task, origin.Path))
		}
		switch share := float64(max(origin.Steps, origin.RunSteps)) / float64(budget); {
		case origin.Task != x.Task && x.Run == "": // The budget was never meant for it.
		case share > 1+tolerance:
			notes = append(notes, fmt.Sprintf("%s was trained for more than the budget of %s, which is %d steps.", x.Policy, x.Task, budget))
		case share < 1-tolerance && origin.RunSteps > 0:
			notes = append(notes, fmt.Sprintf("%s was trained for less than the budget of %s, which is %d steps.", x.Policy, x.Task, budget))
		}
	}
	return notes
}

// notes say how the games were played, and how to read the figures.
func (b *Benchmark) notes() []string {
	notes := []string{
		fmt.Sprintf("Episodes: %d each, from the test split and seed list %d. All policies played the same seeds.", b.Episodes, b.Seed),
		"The normalised score is 1 for a perfect game, and 0 for an unfinished race or for doing no better than idle.",
	}
	if len(b.Tasks) == 1 {
		notes = append(notes, b.tasks[0].scoreNote())
	}
	for _, p := range b.tasks[0].Policies {
		if p.Run == "" && len(p.Origins) > 0 {
			notes = append(notes, fmt.Sprintf("The intervals of %s cover episodes only: they do not say how another training run would do.", p.Name))
		}
	}
	if b.hasRuns() {
		notes = append(notes, "The row of a single run has intervals over its episodes only. A few runs cannot show a failure that is rare.")
	}
	return notes
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
