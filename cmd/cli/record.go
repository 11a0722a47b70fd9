package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
	"hamelin/evaluation"
	"hamelin/internal/output"
)

type recordFlags struct {
	games  catalog.Catalog
	policy evaluation.Policy
	seed   uint64
	split  vector.Split
	at     int
	export replay.Export
	read   inputs
}

func recordCommand(games catalog.Catalog) *cobra.Command {
	f := recordFlags{games: games}
	cmd := &cobra.Command{
		Use:   "record GAME|TASK [name=value ...] --out FILE",
		Short: "Save an episode as a GIF, a PNG or a replay for the viewer",
		Long: "Plays one episode and saves it. The extension of --out picks a .gif, a .png or a .replay.\n" +
			"In place of GAME, a replay file gives the episode.",
		Example: "  hamelin record pipers rats=50 --policy expert --seed 7 --out game.replay\n" +
			"  hamelin record game.replay --out game.gif",
		Args: needGame,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.policy.Spec, "policy", catalog.DefaultPolicy, "a built-in policy, a checkpoint's path, or role=policy,...")
	flags.StringSliceVar(&f.policy.Roles, "role", nil, "the roles that --policy plays (default all)")
	flags.StringVar(&f.policy.Others, "others", catalog.DefaultPolicy, "the policy spec that plays the other roles")
	flags.Uint64Var(&f.seed, "seed", 0, "the episode's seed, such as one that eval reported")
	addSplitFlag(cmd, &f.split, splitOfSeed)
	flags.StringVar(&f.export.Name, "out", "", "the `FILE` to write")
	flags.IntVar(&f.export.Size, "size", replay.DefaultSize, "a picture's longer side, in pixels")
	flags.IntVar(&f.export.Frames, "frames", replay.DefaultFrames, "the most frames in a GIF; a longer episode is sampled evenly")
	flags.IntVar(&f.export.FPS, "fps", replay.DefaultFPS, "a GIF's frames a second")
	flags.IntVar(&f.at, "at", 0, "the tick, turn or cycle that a PNG shows (default the last)")
	return cmd
}

func (f *recordFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("at") {
		f.export.At = &f.at
	}
	if err := f.check(cmd); err != nil {
		return err
	}
	var episode *replay.Replay
	selection, err := f.games.SelectFor(args[0], f.split, f.seed)
	switch {
	case err == nil:
		episode, err = f.play(cmd, selection, args[1:])
	case errors.Is(err, catalog.ErrUnknownGame), errors.Is(err, catalog.ErrUnknownTask):
		episode, err = f.load(cmd, args, err)
	}
	if err != nil {
		return err
	}
	file, err := episode.Export(cmd.Context(), f.export)
	if err != nil {
		return err
	}
	if err := output.Write(f.export.Name, file); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", f.export.Name, episode)
	return err
}

// check fails before the episode is played, which may take long.
func (f *recordFlags) check(cmd *cobra.Command) error {
	if f.export.Name == "" {
		return errors.New("name the file to write with --out: a .gif, a .png or a .replay")
	}
	format := strings.ToLower(filepath.Ext(f.export.Name))
	for _, flag := range []struct {
		name    string
		value   int
		formats []string
	}{{"size", f.export.Size, []string{".gif", ".png"}}, {"frames", f.export.Frames, []string{".gif"}}, {"fps", f.export.FPS, []string{".gif"}}} {
		if cmd.Flags().Changed(flag.name) && !slices.Contains(flag.formats, format) {
			return fmt.Errorf("--%s has no effect on %s; it is for a %s", flag.name, f.export.Name, strings.Join(flag.formats, " or a "))
		}
		if flag.value == 0 {
			return fmt.Errorf("--%s is 0; allowed: more than 0", flag.name)
		}
	}
	if cmd.Flags().Changed("others") && len(f.policy.Roles) == 0 {
		return errors.New("--others has no effect without --role")
	}
	return f.export.Check()
}

func (f *recordFlags) play(cmd *cobra.Command, selection catalog.Selection, args []string) (*replay.Replay, error) {
	draw, params, err := drawEpisode(selection, args, f.seed)
	if err != nil {
		return nil, err
	}
	policy, err := f.policy.Load(selection.Entry, f.read.file)
	if err != nil {
		return nil, err
	}
	job := evaluation.Job{Setup: draw.Setup}
	job.Policies, err = policy.ForRoles(draw.Setup)
	if err != nil {
		return nil, err
	}
	if err := f.checkRoles(selection.Entry, draw.Setup); err != nil {
		return nil, err
	}
	f.read.addMaps(params)
	if err := cmp.Or(job.RefuseUnused(params), f.read.checkOutputs(f.export.Name)); err != nil {
		return nil, err
	}
	return replay.Record(cmd.Context(), job.Setup, policy, draw.Seed)
}

// checkRoles refuses a spec that --role keeps from playing, in whole or in a role that it names.
func (f *recordFlags) checkRoles(entry catalog.Entry, setup *envs.Setup) error {
	if len(f.policy.Roles) == 0 {
		return nil
	}
	var rest []string
	for _, role := range setup.Spec.Roles {
		if !slices.Contains(f.policy.Roles, role.Name) {
			rest = append(rest, role.Name)
		}
	}
	if rest == nil && f.policy.Others != catalog.DefaultPolicy {
		return errors.New("--others has no effect: --role names every role")
	}
	for _, flag := range []struct {
		name, spec string
		roles      []string
	}{{"policy", f.policy.Spec, f.policy.Roles}, {"others", f.policy.Others, rest}} {
		policy, err := catalog.ParsePolicy(entry, flag.spec, f.read.file)
		if err != nil {
			return err
		}
		for _, role := range policy.NamedRoles {
			if !slices.Contains(flag.roles, role) {
				return fmt.Errorf("--%s has no effect on %s, since --role gives it only %s", flag.name, role, strings.Join(flag.roles, ", "))
			}
		}
	}
	return nil
}

// load reads the replay that stands in place of a game, or says that there is neither.
func (f *recordFlags) load(cmd *cobra.Command, args []string, unknownGame error) (*replay.Replay, error) {
	file, err := f.read.file(args[0])
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w, or a replay's path", unknownGame)
	}
	if err != nil {
		return nil, err
	}
	if len(args) > 1 || slices.ContainsFunc([]string{"policy", "role", "seed", "split"}, cmd.Flags().Changed) {
		return nil, errors.New("a replay takes no parameters, --policy, --role, --seed or --split")
	}
	if err := f.read.checkOutputs(f.export.Name); err != nil {
		return nil, err
	}
	return replay.Load(cmd.Context(), file, f.games.Game)
}
