package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/output"
)

type mapFlags struct {
	games catalog.Catalog
	seed  uint64
	split vector.Split
	out   string
}

func mapCommand(games catalog.Catalog) *cobra.Command {
	f := mapFlags{games: games}
	cmd := &cobra.Command{
		Use:   "map GAME|TASK [name=value ...]",
		Short: "Write an episode's map as a file or a folder that map= reads",
		Example: `  hamelin map chemotaxis map=maze size=31 --seed 7 > maze.map
  hamelin map rescue map=town map_seed=3 --out town3
  hamelin eval rescue map=town3 --policy expert`,
		Args: needGame,
		RunE: f.run,
	}
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "the episode's seed, such as one that eval reported")
	addSplitFlag(cmd, &f.split, splitOfSeed)
	cmd.Flags().StringVar(&f.out, "out", "", "the `path` to write (default: a file is printed, and a folder is named GAME-map)")
	return cmd
}

func (f *mapFlags) run(cmd *cobra.Command, args []string) error {
	selection, err := f.games.SelectFor(args[0], f.split, f.seed)
	if err != nil {
		return err
	}
	draw, params, err := drawEpisode(selection, args[1:], f.seed)
	if err != nil {
		return err
	}
	writer, ok := draw.Setup.Rules.(envs.MapWriter)
	if !ok {
		return fmt.Errorf("%s has no map to write", selection.Game.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(writer.MapParams(), name) {
			return fmt.Errorf("parameter %s %w on the map; allowed: %s", name, envs.ErrUnusedParam, strings.Join(writer.MapParams(), ", "))
		}
	}
	files, err := writer.MapFiles(draw.Seed)
	if err != nil {
		return err
	}
	if len(files) > 1 {
		return writeFolder(cmd, cmp.Or(f.out, selection.Game.Name+"-map"), files)
	}
	file := slices.Collect(maps.Values(files))[0]
	if f.out != "" {
		var read inputs
		read.addMaps(params)
		if err := read.checkOutputs(f.out); err != nil {
			return err
		}
		return output.Write(f.out, file)
	}
	_, err = cmd.OutOrStdout().Write(file)
	return err
}

// writeFolder refuses a folder in use, whose other files would become part of the map.
func writeFolder(cmd *cobra.Command, folder string, files map[string][]byte) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("the folder %s is not empty; name another with --out", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := output.Write(filepath.Join(folder, name), data); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "wrote the map to the folder %s\n", folder)
	return err
}
