package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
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
	if tournament.Seed = f.seed; cmd.Flags().Changed("episodes") {
		tournament.Episodes = f.episodes
	}
	if len(f.policies) == 0 {
		return fmt.Errorf("name a policy with --policy; allowed: %s, or a checkpoint's path", strings.Join(catalog.PolicyNames(entry), ", "))
	}
	teams := make([]envs.JointPolicy, len(f.policies))
	for i, spec := range f.policies {
		if teams[i], err = catalog.ParsePolicy(entry, spec, catalog.OnDisk); err != nil {
			return err
		}
		tournament.Policies = append(tournament.Policies, evaluation.Policy{Name: spec, Spec: spec})
	}
	if err := cmp.Or(tournament.Check(), checkOutputs(f.report, f.csv, f.episodeCSV)); err != nil {
		return err
	}
	bar := newProgressBar(cmd, tournament.Games(), "games")
	report, err := tournament.Run(cmd.Context(), teams, f.threads, func() { _ = bar.Add(1) })
	if _ = bar.Clear(); err != nil {
		return err
	}
	return f.publish(cmd, report)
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
	return t, err
}

// publish tries every output, so that one that fails loses no other.
func (f *evalFlags) publish(cmd *cobra.Command, report *evaluation.Report) error {
	var err error
	if f.asJSON {
		err = printJSON(cmd, report)
	} else {
		err = report.WriteText(cmd.OutOrStdout())
	}
	return cmp.Or(err, saveOutput(f.report, report.WriteHTML),
		saveOutput(f.csv, func(w io.Writer) error { return report.ResultFrame().WriteCSV(w) }),
		saveOutput(f.episodeCSV, func(w io.Writer) error { return report.EpisodeFrame().WriteCSV(w) }))
}

// checkOutputs finds a mistyped path before hours of play do.
func checkOutputs(paths ...string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for i, path := range paths {
		if strings.HasPrefix(path, "-") {
			return fmt.Errorf("%q stands where the name of an output file should", path)
		}
		if slices.ContainsFunc(paths[:i], func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
			return fmt.Errorf("two outputs are both named %s", path)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", path)
		}
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
		}
	}
	return nil
}

func saveOutput(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var contents bytes.Buffer
	if err := write(&contents); err != nil {
		return err
	}
	return os.WriteFile(path, contents.Bytes(), 0o666)
}
