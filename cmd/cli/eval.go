package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
	"hamelin/internal/output"
)

type evalFlags struct {
	games                           catalog.Catalog
	policies, runs                  []string
	transfer                        bool
	episodes, threads               int
	seed                            uint64
	suite                           string
	selection                       evaluation.Selection
	asJSON                          bool
	report, csv, episodeCSV, scores string
	read                            inputs
}

func evalCommand(games catalog.Catalog) *cobra.Command {
	f := evalFlags{games: games}
	cmd := &cobra.Command{
		Use:   "eval GAME|TASK[,TASK...]|all [name=value ...] --policy SPEC",
		Short: "Compare policies, or methods with several training runs, on the same fixed seeds",
		Example: `  hamelin eval pipers --policy greedy --policy expert --report pipers.html
  hamelin eval pipers field=50,100 pipers=1,2,5 --policy expert
  hamelin eval chemotaxis --policy controller=learned,agent=greedy
  hamelin eval pipers --suite class field=50 --policy expert
  hamelin eval pipers/solo-v1 --policy greedy --policy expert
  hamelin eval all --policy greedy --runs ppo=runs/ppo --runs gru=runs/gru --report all.html`,
		Args: needGame,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.policies, "policy", nil, "a policy's name, a checkpoint's path, or role=policy,...; repeat it to compare")
	flags.StringArrayVar(&f.runs, "runs", nil, runsHelp)
	flags.BoolVar(&f.transfer, "transfer", false, "let --runs play a task that they were not trained on; the report says so")
	flags.IntVar(&f.episodes, "episodes", evaluation.DefaultEpisodes, "episodes for each policy and configuration; a suite has its own default")
	flags.Uint64Var(&f.seed, "seed", 0, "picks the list of episode seeds")
	flags.IntVar(&f.threads, "threads", 0, "games to play at once (default: every core)")
	flags.StringVar(&f.suite, "suite", "", "`class` plays the game's class table; name=value then picks rows")
	flags.StringVar(&f.selection.Rows, "rows", "", "the suite's rows to play, as in 3,10-20,21-99/7")
	flags.StringVar(&f.selection.Maps, "maps", "", "the `folder` of the maps that the suite names")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON instead of tables")
	flags.StringVar(&f.report, "report", "", "write a web page with plots to this `file`")
	flags.StringVar(&f.csv, "csv", "", "write a row for each configuration and policy to this `file`")
	flags.StringVar(&f.episodeCSV, "episode-csv", "", "write a row for each episode to this `file`")
	flags.StringVar(&f.scores, "scores", "", "write each method's runs x tasks matrix, for rliable, to this JSON `file`")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	var (
		tournaments []evaluation.Tournament
		entry       catalog.Entry
	)
	for _, name := range gameOrTasks(f.games, args[0]) {
		t, itsEntry, err := evaluation.NewTournament(f.games, name)
		if err != nil {
			return err
		}
		entry = itsEntry
		if err := f.configure(cmd, &t, entry, args[1:]); err != nil {
			return err
		}
		tournaments = append(tournaments, t)
	}
	if len(f.policies)+len(f.runs) == 0 {
		return fmt.Errorf("name a policy with --policy; allowed: %s, or a checkpoint's path", strings.Join(catalog.PolicyNames(entry), ", "))
	}
	t := tournaments[0]
	if t.Task() != "" || len(tournaments) > 1 || len(f.runs) > 0 {
		return f.runBenchmark(cmd, tournaments)
	}
	if f.transfer || f.scores != "" {
		return errors.New("--transfer and --scores need a task with no overridden parameter")
	}
	policies, err := f.load(&t, entry)
	if err := cmp.Or(err, t.Check()); err != nil {
		return err
	}
	return f.play(cmd, t.Games(), func(runner evaluation.Runner) (report.Writer, error) {
		comparison, err := t.Run(cmd.Context(), runner, policies...)
		if comparison == nil {
			return nil, err
		}
		return report.New(comparison), err
	})
}

// configure gives a tournament its configurations, its seeds and the policies of --policy.
func (f *evalFlags) configure(cmd *cobra.Command, t *evaluation.Tournament, entry catalog.Entry, args []string) (err error) {
	switch {
	case f.suite == "class" && t.Base != nil:
		return fmt.Errorf("a task has no class table; name its game, %s", t.Game.Name)
	case f.suite == "class":
		f.selection.Args = args
		*t, err = evaluation.ClassSuite(entry, f.selection)
	case f.suite != "":
		return fmt.Errorf("unknown suite %.80q; allowed: class", f.suite)
	case f.selection.Rows != "" || f.selection.Maps != "":
		return errors.New("--rows and --maps need --suite class")
	default:
		var grid []envs.Params
		grid, err = catalog.ParseGrid(entry.Game, args)
		for _, params := range grid {
			t.Configs = append(t.Configs, evaluation.Config{Params: params})
		}
		t.Prune()
	}
	t.Seed = f.seed
	if cmd.Flags().Changed("episodes") {
		t.Episodes = f.episodes
	}
	for _, config := range t.Configs {
		f.read.addMaps(config.Params)
	}
	for _, spec := range f.policies {
		t.Policies = append(t.Policies, evaluation.Policy{Name: spec, Spec: spec})
	}
	return err
}

// load readies a tournament's policies. On a task, it notes how their checkpoints were trained.
func (f *evalFlags) load(t *evaluation.Tournament, entry catalog.Entry) (loaded []envs.JointPolicy, err error) {
	if t.Task() != "" {
		if err := t.NoteOrigins(f.read.file); err != nil {
			return nil, err
		}
	}
	for _, policy := range t.Policies {
		joint, err := policy.Load(entry, f.read.file)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, joint)
	}
	return loaded, nil
}

// play checks the outputs, runs the games behind a progress bar, and publishes whatever report they give.
func (f *evalFlags) play(cmd *cobra.Command, games int, run func(evaluation.Runner) (report.Writer, error)) error {
	if err := f.read.checkOutputs(f.report, f.csv, f.episodeCSV, f.scores); err != nil {
		return err
	}
	bar := newProgressBar(cmd, games, "games")
	r, err := run(evaluation.Runner{Threads: f.threads, OnEpisode: func() { _ = bar.Add(1) }})
	_ = bar.Clear()
	if r == nil {
		return err
	}
	if err != nil {
		err = fmt.Errorf("%w; the games that had ended are reported as partial", err)
	}
	return cmp.Or(f.publish(cmd, r), err)
}

// publish tries every output, so that one that fails loses no other. It prints
// last, since a closed pipe ends the process.
func (f *evalFlags) publish(cmd *cobra.Command, r report.Writer) error {
	err := cmp.Or(save(f.report, r.WriteHTML),
		save(f.csv, func(w io.Writer) error { return r.ResultFrame().WriteCSV(w) }),
		save(f.episodeCSV, func(w io.Writer) error { return r.EpisodeFrame().WriteCSV(w) }))
	if benchmark, ok := r.(*report.Benchmark); ok && !benchmark.Partial {
		err = cmp.Or(err, save(f.scores, benchmark.WriteScores))
	}
	if f.asJSON {
		return cmp.Or(err, printJSON(cmd, r))
	}
	return cmp.Or(err, r.WriteText(cmd.OutOrStdout()))
}

func save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var contents bytes.Buffer
	if err := write(&contents); err != nil {
		return err
	}
	return output.Write(path, contents.Bytes())
}
