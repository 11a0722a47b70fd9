package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
	"hamelin/internal/output"
	"hamelin/training"
)

type curvesFlags struct {
	games                 catalog.Catalog
	runs, names, policies []string
	out                   string
	read                  inputs
	// episodes is the most on which any run was scored.
	episodes int
}

func curvesCommand(games catalog.Catalog) *cobra.Command {
	f := curvesFlags{games: games}
	cmd := &cobra.Command{
		Use:     "curves TASK --runs NAME=PATH --out FILE.svg",
		Short:   "Draw the learning curves of several runs and methods on a task",
		Example: "  hamelin curves pipers/solo-v1 --runs ppo=runs/ppo --runs gru=runs/gru --out solo.svg",
		Args:    cobra.MatchAll(needGame, cobra.ExactArgs(1)),
		RunE:    f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.runs, "runs", nil, runsHelp)
	flags.StringArrayVar(&f.policies, "policy", []string{catalog.DefaultPolicy, "expert"}, "a policy `spec` to draw as a level line, or none; repeat it for more")
	// The Python package names each method apart from its path, so that either may hold any character.
	flags.StringArrayVar(&f.names, "name", nil, "")
	_ = flags.MarkHidden("name")
	flags.StringVar(&f.out, "out", "", "the SVG `file` to write (default: print it)")
	return cmd
}

func (f *curvesFlags) run(cmd *cobra.Command, args []string) error {
	task, err := f.games.Select(args[0], "")
	switch {
	case err != nil:
		return err
	case task.Task == nil:
		return fmt.Errorf("%s is a game; curves show the normalised score, which only a task has", args[0])
	case len(f.runs) == 0:
		return errors.New("name some training runs with --runs NAME=PATH")
	case f.out != "" && !strings.EqualFold(filepath.Ext(f.out), ".svg"):
		return fmt.Errorf("cannot write curves to %s; allowed: .svg", f.out)
	}
	if !cmd.Flags().Changed("policy") { // Another module's game need not have an expert.
		f.policies = slices.DeleteFunc(f.policies, func(name string) bool { return task.Policies[name] == nil })
	}
	curves := report.Curves{Title: task.Name()}
	for i, arg := range f.runs {
		name, pattern := splitRuns(arg)
		if i < len(f.names) {
			name, pattern = f.names[i], arg
		}
		if slices.ContainsFunc(curves.Methods, func(m report.MethodCurves) bool { return m.Name == name }) {
			return fmt.Errorf("two methods have the name %.200q", name)
		}
		runs, err := f.readRuns(task, pattern)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		curves.Methods = append(curves.Methods, report.MethodCurves{Name: name, Runs: runs})
	}
	if curves.Baselines, err = f.baselines(cmd.Context(), task); err != nil {
		return err
	}
	if f.out == "" {
		_, err = cmd.OutOrStdout().Write(curves.SVG())
		return err
	}
	return output.Write(f.out, curves.SVG())
}

func (f *curvesFlags) readRuns(task catalog.Selection, pattern string) (curves [][]report.Point, err error) {
	runs, err := evaluation.FindRuns(pattern, task.Name(), training.MetricsFile)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		metrics, err := f.read.file(run.Path)
		if err != nil {
			return nil, err
		}
		curve, episodes, err := report.ReadCurve(bytes.NewReader(metrics))
		if err = cmp.Or(err, f.checkTask(task, filepath.Dir(run.Path))); err != nil {
			return nil, fmt.Errorf("%s: %w", run.Path, err)
		}
		curves, f.episodes = append(curves, curve), max(f.episodes, episodes)
	}
	return curves, nil
}

// checkTask refuses a run whose checkpoint, if it was kept, is of another task.
func (f *curvesFlags) checkTask(task catalog.Selection, folder string) error {
	path := filepath.Join(folder, training.PolicyFile)
	if _, err := f.read.file(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	origins, err := evaluation.Origins(task.Entry, path, f.read.file)
	if err == nil && origins[0].Task != task.Name() {
		return fmt.Errorf("%w: it was trained on %s", evaluation.ErrOtherTask, origins[0].TrainedOn())
	}
	return err
}

// baselines play the held-out games on which the runs were scored.
func (f *curvesFlags) baselines(ctx context.Context, task catalog.Selection) (lines []report.Baseline, err error) {
	var policies []envs.JointPolicy
	for _, spec := range slices.DeleteFunc(f.policies, func(spec string) bool { return spec == "none" }) {
		policy, err := evaluation.Policy{Spec: spec}.Load(task.Entry, f.read.file)
		if err != nil {
			return nil, err
		}
		policies = append(policies, policy)
	}
	if err := f.read.checkOutputs(f.out); err != nil || policies == nil {
		return nil, err
	}
	grid, err := task.Open(nil, nil)
	if err != nil {
		return nil, err
	}
	games := training.HeldOutGames(grid, task.Split, cmp.Or(f.episodes, evaluation.DefaultEpisodes))
	scores, err := evaluation.Runner{}.MeanNormalised(ctx, games, policies...)
	for i, score := range scores {
		lines = append(lines, report.Baseline{Name: policies[i].Name, Y: score})
	}
	return lines, err
}
