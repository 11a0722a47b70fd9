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
	games                   catalog.Catalog
	policies                []string
	episodes, threads       int
	seed                    uint64
	suite                   string
	selection               evaluation.Selection
	asJSON                  bool
	report, csv, episodeCSV string
}

func evalCommand(games catalog.Catalog) *cobra.Command {
	f := evalFlags{games: games}
	cmd := &cobra.Command{
		Use:   "eval GAME [name=value ...] --policy SPEC",
		Short: "Compare policies on the same fixed seeds",
		Example: `  hamelin eval pipers --policy greedy --policy expert --report pipers.html
  hamelin eval pipers field=50,100 pipers=1,2,5 --policy expert
  hamelin eval chemotaxis --policy controller=learned,agent=greedy
  hamelin eval pipers --suite class field=50 --policy expert`,
		Args: needGame,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.policies, "policy", nil, "a policy's name, a checkpoint's path, or role=policy,...; repeat it to compare")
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
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	entry, err := f.games.Find(args[0])
	if err != nil {
		return err
	}
	tournament, err := f.tournament(entry, args[1:])
	if err != nil {
		return err
	}
	tournament.Seed = f.seed
	if cmd.Flags().Changed("episodes") {
		tournament.Episodes = f.episodes
	}
	if len(f.policies) == 0 {
		return fmt.Errorf("name a policy with --policy; allowed: %s, or a checkpoint's path", strings.Join(catalog.PolicyNames(entry), ", "))
	}
	var read inputs
	policies := make([]envs.JointPolicy, len(f.policies))
	for i, spec := range f.policies {
		tournament.Policies = append(tournament.Policies, evaluation.Policy{Name: spec, Spec: spec})
		policies[i], err = tournament.Policies[i].Load(entry, read.file)
		if err != nil {
			return err
		}
	}
	for _, config := range tournament.Configs {
		read.addMaps(config.Params)
	}
	if err := cmp.Or(tournament.Check(), read.checkOutputs(f.report, f.csv, f.episodeCSV)); err != nil {
		return err
	}
	bar := newProgressBar(cmd, tournament.Games(), "games")
	runner := evaluation.Runner{Threads: f.threads, OnEpisode: func() { _ = bar.Add(1) }}
	comparison, err := tournament.Run(cmd.Context(), runner, policies...)
	_ = bar.Clear()
	if comparison == nil {
		return err
	}
	if err != nil {
		err = fmt.Errorf("%w; the games that had ended are reported as partial", err)
	}
	return cmp.Or(f.publish(cmd, report.New(comparison)), err)
}

func (f *evalFlags) tournament(entry catalog.Entry, args []string) (evaluation.Tournament, error) {
	t := evaluation.Tournament{Game: entry.Game, Episodes: evaluation.DefaultEpisodes}
	switch {
	case f.suite == "class":
		f.selection.Args = args
		return evaluation.ClassSuite(entry, f.selection)
	case f.suite != "":
		return t, fmt.Errorf("unknown suite %.80q; allowed: class", f.suite)
	case f.selection.Rows != "" || f.selection.Maps != "":
		return t, errors.New("--rows and --maps need --suite class")
	}
	grid, err := catalog.ParseGrid(entry.Game, args)
	for _, params := range grid {
		t.Configs = append(t.Configs, evaluation.Config{Params: params})
	}
	t.Prune()
	return t, err
}

// publish tries every output, so that one that fails loses no other. It prints
// last, since a closed pipe ends the process.
func (f *evalFlags) publish(cmd *cobra.Command, r *report.Report) error {
	err := cmp.Or(save(f.report, r.WriteHTML),
		save(f.csv, func(w io.Writer) error { return r.ResultFrame().WriteCSV(w) }),
		save(f.episodeCSV, func(w io.Writer) error { return r.EpisodeFrame().WriteCSV(w) }))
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
