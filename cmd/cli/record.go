package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs/replay"
)

func recordCommand(games catalog.Catalog) *cobra.Command {
	var (
		policy string
		seed   uint64
		at     int
		export replay.Export
	)
	cmd := &cobra.Command{
		Use:   "record GAME [name=value ...] --out FILE",
		Short: "Save an episode as a GIF, a PNG or a replay for the viewer",
		Long: "Plays one episode and saves it. The extension of --out picks a .gif, a .png or a .replay.\n" +
			"In place of GAME, a replay file gives the episode.",
		Example: "  hamelin record pipers rats=50 --policy expert --seed 7 --out game.replay\n" +
			"  hamelin record game.replay --out game.gif",
		Args: needGame,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("at") {
				export.At = &at
			}
			if err := checkExport(export); err != nil {
				return err
			}
			episode, err := findEpisode(cmd, games, args, policy, seed)
			if err != nil {
				return err
			}
			file, err := episode.Export(cmd.Context(), export)
			if err != nil {
				return err
			}
			if err := os.WriteFile(export.Name, file, 0o666); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", export.Name, episode)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&policy, "policy", catalog.DefaultPolicy, "a built-in policy, a checkpoint's path, or role=policy,...")
	flags.Uint64Var(&seed, "seed", 0, "the episode's seed, such as one that eval reported")
	flags.StringVar(&export.Name, "out", "", "the `FILE` to write")
	flags.IntVar(&export.Size, "size", replay.DefaultSize, "a picture's longer side, in pixels")
	flags.IntVar(&export.Frames, "frames", replay.DefaultFrames, "the most frames in a GIF; a longer episode is sampled evenly")
	flags.IntVar(&export.FPS, "fps", replay.DefaultFPS, "a GIF's frames a second")
	flags.IntVar(&at, "at", 0, "the tick, turn or cycle that a PNG shows (default the last)")
	return cmd
}

// checkExport fails before the episode is played, which may take long.
func checkExport(export replay.Export) error {
	if export.Name == "" {
		return errors.New("name the file to write with --out: a .gif, a .png or a .replay")
	}
	return cmp.Or(checkOutputs(export.Name), export.Check())
}

// findEpisode plays the game that the arguments name, or reads their replay.
func findEpisode(cmd *cobra.Command, games catalog.Catalog, args []string, policy string, seed uint64) (*replay.Replay, error) {
	entry, err := games.Find(args[0])
	if err != nil {
		file, readErr := catalog.OnDisk(args[0])
		if errors.Is(readErr, os.ErrNotExist) {
			return nil, fmt.Errorf("%w, or a replay's path", err)
		}
		if readErr != nil {
			return nil, readErr
		}
		if len(args) > 1 || cmd.Flags().Changed("policy") || cmd.Flags().Changed("seed") {
			return nil, errors.New("a replay takes no parameters, --policy or --seed")
		}
		return replay.Load(cmd.Context(), file, games.Game)
	}
	params, err := parseParams(entry, args[1:])
	if err != nil {
		return nil, err
	}
	setup, err := entry.Game.Configure(params)
	if err != nil {
		return nil, err
	}
	team, err := catalog.ParsePolicy(entry, policy, catalog.OnDisk)
	if err != nil {
		return nil, err
	}
	return replay.Record(cmd.Context(), setup, team, seed)
}
