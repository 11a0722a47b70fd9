package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
	"hamelin/training"
)

// allTasks stands for every task of the catalog.
const allTasks = "all"

const runsHelp = "a method's training runs, as `NAME=PATH`: the --out of train, a folder with one under each task's id, or a pattern with {task}"

// gameOrTasks splits eval's first argument into names.
func gameOrTasks(games catalog.Catalog, arg string) (names []string) {
	if ids := games.TaskIDs(); arg == allTasks && ids != nil {
		return ids
	}
	for name := range strings.SplitSeq(arg, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

var namedRuns = regexp.MustCompile(`^([^=/\\]+)=(.+)$`)

// splitRuns reads a value of --runs. A path without a name is its own name.
func splitRuns(arg string) (name, pattern string) {
	found := namedRuns.FindStringSubmatch(arg)
	if _, err := os.Stat(arg); err == nil || found == nil {
		return arg, arg
	}
	// A shell leaves a ~ after = as it is.
	if rest, inHome := strings.CutPrefix(found[2], "~/"); inHome {
		home, _ := os.UserHomeDir() // Without one, the path is reported as missing.
		return found[1], home + "/" + rest
	}
	return found[1], found[2]
}

// findRuns gives a policy for each training run of each --runs.
func (f *evalFlags) findRuns(task string) (policies []evaluation.Policy, err error) {
	for _, arg := range f.runs {
		name, pattern := splitRuns(arg)
		runs, err := evaluation.FindRuns(pattern, task, training.PolicyFile)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, run := range runs {
			policies = append(policies, evaluation.Policy{Name: name, Spec: run.Path, Run: run.Name, Transfer: f.transfer})
		}
	}
	return policies, nil
}

// runBenchmark plays tasks, and compares the methods by their normalised scores.
func (f *evalFlags) runBenchmark(cmd *cobra.Command, benchmark evaluation.Benchmark) error {
	if f.transfer && len(f.runs) == 0 {
		return errors.New("--transfer has no effect without --runs")
	}
	policies := make([][]envs.JointPolicy, len(benchmark))
	for i := range benchmark {
		t := &benchmark[i]
		if t.Task() == "" {
			return evaluation.ErrNeedsTask
		}
		runs, err := f.findRuns(t.Task())
		if err != nil {
			return err
		}
		t.Policies = append(t.Policies, runs...)
		policies[i], err = f.load(t, t.Base.Entry)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Task(), err)
		}
	}
	if err := benchmark.Check(); err != nil {
		return err
	}
	return f.play(cmd, benchmark.Games(), func(runner evaluation.Runner) (report.Writer, error) {
		result, err := benchmark.Run(cmd.Context(), runner, policies)
		if result == nil {
			return nil, err
		}
		return report.NewBenchmark(result), err
	})
}

// runsCommand lets the Python package find runs by the same rules.
func runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "runs PATH TASK",
		Short:  "List a method's checkpoints on a task as JSON",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			runs, err := evaluation.FindRuns(args[0], args[1], training.PolicyFile)
			if err != nil {
				return err
			}
			return printJSON(cmd, runs)
		},
	}
}
