package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hamelin/envs"
	"hamelin/evaluation"
)

// Report writes a comparison in several formats. As JSON it is the comparison itself.
type Report struct {
	*evaluation.Comparison
	// given lists the parameters that a configuration or a policy sets, in the game's
	// order, and varying those that tell the configurations apart.
	given, varying []string
	// folder is where all the maps lie. Tables leave it out.
	folder string
	// partial marks the rows of its frames. A task can be whole in a benchmark that is not.
	partial bool
}

// New makes the report of a comparison.
func New(c *evaluation.Comparison) *Report {
	configs := c.Tournament.Configs
	r := &Report{Comparison: c, folder: sharedFolder(configs), partial: c.Partial}
	for _, p := range c.Tournament.Game.AllParams() {
		first := fmt.Sprint(configs[0].Params[p.Name])
		if slices.ContainsFunc(configs, func(x evaluation.Config) bool { return fmt.Sprint(x.Params[p.Name]) != first }) {
			r.varying = append(r.varying, p.Name)
		}
		if slices.ContainsFunc(configs, func(x evaluation.Config) bool { return x.Params.Has(p.Name) }) ||
			slices.ContainsFunc(c.Results, func(x evaluation.Result) bool { return x.Overrides.Has(p.Name) }) {
			r.given = append(r.given, p.Name)
		}
	}
	return r
}

// sharedFolder is the longest start, up to a separator, of all the maps' paths.
func sharedFolder(configs []evaluation.Config) string {
	var paths []string
	for _, c := range configs {
		for _, value := range c.Params {
			if source, isMap := value.(envs.Source); isMap {
				paths = append(paths, strings.TrimRight(source.Name, `/\`))
			}
		}
	}
	if len(paths) == 0 {
		return ""
	}
	first, last, same := slices.Min(paths), slices.Max(paths), 0
	for same < min(len(first), len(last)) && first[same] == last[same] {
		same++
	}
	return first[:strings.LastIndexAny(first[:same], `/\`)+1]
}

// assignments gives name=value for those of the given parameters that have a value
// and pass the test.
func (r *Report) assignments(params envs.Params, keep func(name string) bool) (words []string) {
	for _, name := range r.given {
		if params.Has(name) && keep(name) {
			words = append(words, fmt.Sprintf("%s=%v", name, params[name]))
		}
	}
	return words
}

// title names the task, or the game and the given parameters that all configurations share.
func (r *Report) title() string {
	if task := r.Tournament.Task(); task != "" {
		return task
	}
	g := r.Groups[0]
	shared := r.assignments(g.AllParams, func(name string) bool { return g.Params.Has(name) && !slices.Contains(r.varying, name) })
	return strings.Join(append([]string{r.Game}, shared...), " ")
}

// DescribeScore names a game's score, and says which way is better.
func DescribeScore(scoring envs.Scoring) string {
	if scoring.HigherIsBetter {
		return scoring.Name + ", higher is better"
	}
	return scoring.Name + ", lower is better"
}

func (r *Report) scoreNote() string { return "Score: " + DescribeScore(r.Scoring) + "." }

// notes say how the games were played.
func (r *Report) notes() []string {
	notes := []string{fmt.Sprintf("%s Episodes: %d each, from seed list %d.", r.scoreNote(), r.Tournament.Episodes, r.Seed)}
	if base := r.Tournament.Base; base != nil && r.Tournament.Task() == "" {
		notes = append(notes, fmt.Sprintf("The other parameters are those of %s, but this is not that task, and has no normalised score.", base.Task.ID))
	}
	if r.Race {
		notes = append(notes, "Bound/time is 1 for a perfect game and 0 for an unfinished one. The mean counts an unfinished game as the limit.")
	}
	games := 0
	for _, x := range r.Results {
		games += len(x.Episodes)
		notes = appendNew(notes, r.notesOn(x)...)
	}
	if r.Partial {
		notes = append(notes, partialNote(games, r.Tournament.Games()))
	}
	return notes
}

func partialNote(played, planned int) string {
	return fmt.Sprintf("PARTIAL: interrupted after %d of %d games. A row with missing games favours short ones, and has no intervals.", played, planned)
}

// appendNew appends those of the notes that the list lacks.
func appendNew(list []string, notes ...string) []string {
	for _, note := range notes {
		if !slices.Contains(list, note) {
			list = append(list, note)
		}
	}
	return list
}

func (r *Report) notesOn(x evaluation.Result) (notes []string) {
	if p := r.Policies[x.Index]; len(p.Roles) > 0 {
		notes = append(notes, fmt.Sprintf("%s plays %s; any other role is played by %s.", p.Name, strings.Join(p.Roles, ", "), p.Others))
	}
	for _, name := range slices.Sorted(maps.Keys(x.Overrides)) {
		if x.Overrides.Has(name) {
			notes = append(notes, fmt.Sprintf("%s plays with %s=%v.", x.Policy, name, x.Overrides[name]))
		} else {
			notes = append(notes, fmt.Sprintf("%s does not use %s.", x.Policy, name))
		}
	}
	if x.TooSlow {
		notes = append(notes, fmt.Sprintf("%s is too slow: it took more than the game's %v for a decision.", x.Policy, r.Scoring.DecisionLimit))
	}
	return notes
}

// verdict says in words who is better, by the leader's closest contest. It is
// empty for one policy, and for a tournament that was interrupted.
func (r *Report) verdict() string {
	if len(r.Overall) == 0 || r.Partial {
		return ""
	}
	leader := r.Policies[0].Name
	for _, pair := range r.Overall {
		if pair.Against == leader && pair.Better != "" {
			leader = pair.Better
		}
	}
	var closest evaluation.OverallPair
	for _, pair := range r.Overall {
		if pair.Policy != leader && pair.Against != leader {
			continue
		}
		if pair.Difference.Value < 0 {
			pair.Difference = negated(pair.Difference)
		}
		sameKind := pair.Significant == closest.Significant
		if closest.Policy == "" || sameKind && pair.Difference.Value < closest.Difference.Value || !sameKind && closest.Significant {
			closest = pair
		}
	}
	rival := closest.Policy
	if rival == leader {
		rival = closest.Against
	}
	name, format := r.headline()
	lead := fmt.Sprintf("leads %s by %s in %s", rival, format(closest.Difference.Value), name)
	switch interval := intervalText(closest.Difference.CI95, format); {
	case closest.Better == "":
		return fmt.Sprintf("No winner: %s and %s are level in %s.", leader, rival, name)
	case closest.Difference.CI95 == nil:
		return fmt.Sprintf("No clear winner: %s %s, but these games are too few to give an interval.", leader, lead)
	case !closest.Significant:
		return fmt.Sprintf("No clear winner: %s %s, which may be chance (95%% interval: %s).", leader, lead, interval)
	default:
		return fmt.Sprintf("The winner is %s. It %s (95%% interval: %s).", leader, lead, interval)
	}
}

// headline names the figure that decides who is better.
func (r *Report) headline() (name string, format func(float64) string) {
	if r.Race {
		return "bound/time", ratio
	}
	return r.Scoring.Name, figure
}

func negated(e evaluation.Estimate) evaluation.Estimate {
	e.Value = -e.Value
	if e.CI95 != nil {
		e.CI95 = &evaluation.Interval{-e.CI95[1], -e.CI95[0]}
	}
	return e
}

// isSuite reports whether the configurations are rows of a class table.
func (r *Report) isSuite() bool { return r.Groups[0].Class != nil }

// hasRuns reports whether any policy is a training run.
func (r *Report) hasRuns() bool {
	return slices.ContainsFunc(r.Policies, func(p evaluation.Policy) bool { return p.Run != "" })
}

// seriesOf picks a result's colour and shape, which the runs of a method share.
func (r *Report) seriesOf(x evaluation.Result) int {
	if r.hasRuns() {
		return slices.Index(r.Tournament.Methods(), x.Policy)
	}
	return x.Index
}

func meanOf(x evaluation.Result) *evaluation.Estimate {
	return &evaluation.Estimate{Value: x.Mean, CI95: x.CI95}
}

func normalisedOf(x evaluation.Result) *evaluation.Estimate {
	return &evaluation.Estimate{Value: *x.Normalised, CI95: x.NormalisedCI95}
}
