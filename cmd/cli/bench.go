package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/bench"
)

type benchFlags struct {
	games        catalog.Catalog
	batch        vector.Config
	policy, maps string
	only         []string
	seconds      float64
	steps        int
	asJSON       bool
}

func benchCommand(games catalog.Catalog) *cobra.Command {
	f := benchFlags{games: games}
	cmd := &cobra.Command{
		Use:   "bench [GAME|TASK [name=value ...]]",
		Short: "Measure speed and memory: of one game, or of all beside their targets",
		Example: `  hamelin bench
  hamelin bench pipers hold=1 --envs 1024 --threads 1 --only step --json
  hamelin bench chemotaxis view=full --role agent --packed --envs 64`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.IntVar(&f.batch.Envs, "envs", 1, "envs in the batch")
	flags.IntVar(&f.batch.Threads, "threads", 0, "threads of the batch (default: every core)")
	flags.StringSliceVar(&f.batch.Roles, "role", nil, "the roles that are observed and given actions (default: all)")
	flags.BoolVar(&f.batch.Packed, "packed", false, "give rows to the active slots only")
	flags.StringVar(&f.policy, "policy", catalog.DefaultPolicy, "the policy whose actions are replayed, and which plays the other roles")
	flags.StringSliceVar(&f.only, "only", bench.Parts(), "the measurements to take")
	flags.Float64Var(&f.seconds, "seconds", 1, "about how long each measurement runs")
	flags.IntVar(&f.steps, "steps", 0, "time only this many steps from a reset, to compare batches of different sizes")
	flags.StringVar(&f.maps, "maps", "", "without GAME: the `folder` that holds rescue's legacy/Kobe and gml/sakae")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *benchFlags) run(cmd *cobra.Command, args []string) error {
	if !(f.seconds > 0 && f.seconds <= 600) {
		return fmt.Errorf("--seconds is %v; allowed: above 0 and up to 600", f.seconds)
	}
	if f.steps < 0 {
		return fmt.Errorf("--steps is %d; allowed: 1 or more", f.steps)
	}
	duration := time.Duration(f.seconds * float64(time.Second))
	if len(args) == 0 {
		return f.runTargets(cmd, duration)
	}
	if f.maps != "" {
		return errors.New("--maps is for the run without a game; give one game's map as map=PATH")
	}
	selection, err := f.games.Select(args[0], "")
	if err != nil {
		return err
	}
	params, err := parseParams(selection.Entry, args[1:])
	if err != nil {
		return err
	}
	c, err := bench.NewCase(selection, params, f.policy, duration)
	if err != nil {
		return err
	}
	playsOpenRoster := slices.ContainsFunc(c.Setup.Spec.Roles, func(r envs.Role) bool {
		return r.OpenRoster && (f.batch.Roles == nil || slices.Contains(f.batch.Roles, r.Name))
	})
	for _, name := range []string{envs.SlotsParam, envs.RosterParam} {
		if params.Has(name) && !playsOpenRoster {
			return fmt.Errorf("parameter %s %w: --role names no role whose agents come and go", name, envs.ErrUnusedParam)
		}
	}
	c.Batch, c.Steps = f.batch, f.steps
	profile, err := c.Profile(cmd.Context(), f.only)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, profile)
	}
	return profile.WriteText(cmd.OutOrStdout())
}

func (f *benchFlags) runTargets(cmd *cobra.Command, duration time.Duration) error {
	for _, name := range []string{"envs", "threads", "role", "packed", "policy", "only", "steps"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s needs a game; each target has its own settings", name)
		}
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	bar := newProgressBar(cmd, -1, "measurements")
	suite := bench.Suite{Games: f.games, Duration: duration, RescueMaps: f.maps, Executable: executable,
		OnReading: func() { _ = bar.Add(1) }}
	readings, failure := suite.Run(cmd.Context())
	_ = bar.Clear()
	if f.asJSON {
		err = printJSON(cmd, map[string]any{"readings": readings})
	} else {
		err = bench.WriteReadings(cmd.OutOrStdout(), readings)
	}
	return cmp.Or(failure, err)
}
