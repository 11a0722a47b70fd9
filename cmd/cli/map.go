package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
)

func mapCommand(games catalog.Catalog) *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "map GAME [name=value ...]",
		Short: "Print an episode's map as a file that map= reads",
		Example: "  hamelin map chemotaxis map=maze size=31 --seed 7 > maze.map\n" +
			"  hamelin eval chemotaxis map=maze.map --policy greedy",
		Args: needGame,
		RunE: func(cmd *cobra.Command, args []string) error { return printMap(cmd, games, args, seed) },
	}
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the episode's seed, such as one that eval reported")
	return cmd
}

func printMap(cmd *cobra.Command, games catalog.Catalog, args []string, seed uint64) error {
	entry, err := games.Find(args[0])
	if err != nil {
		return err
	}
	params, err := parseParams(entry, args[1:])
	if err != nil {
		return err
	}
	setup, err := entry.Game.Configure(params)
	if err != nil {
		return err
	}
	if err := (evaluation.Job{Setup: setup}).RefuseUnused(params); err != nil {
		return err
	}
	writer, ok := setup.Rules.(envs.MapWriter)
	if !ok {
		return fmt.Errorf("%s has no map that can be written as one file", entry.Game.Name)
	}
	_, err = cmd.OutOrStdout().Write(writer.MapFile(seed))
	return err
}
