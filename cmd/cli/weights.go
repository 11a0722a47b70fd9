package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/internal/output"
)

type weightsFlags struct {
	games     catalog.Catalog
	role, out string
}

func weightsCommand(games catalog.Catalog) *cobra.Command {
	f := weightsFlags{games: games}
	cmd := &cobra.Command{
		Use:     "weights GAME --out FILE",
		Short:   "Write the shipped policy, learned, as a checkpoint",
		Example: "  hamelin weights rescue --role fire --out fire.safetensors",
		Args:    cobra.MatchAll(needGame, cobra.MaximumNArgs(1)),
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.role, "role", "", "take the weights with which this role plays among greedy team-mates")
	cmd.Flags().StringVar(&f.out, "out", "", "the `path` to write")
	return cmd
}

func (f *weightsFlags) run(_ *cobra.Command, args []string) error {
	entry, err := f.games.Find(args[0])
	switch {
	case err != nil:
		return err
	case entry.Learned == nil:
		return fmt.Errorf("no learned policy is shipped for %s", entry.Game.Name)
	case f.out == "":
		return errors.New("name the file with --out FILE")
	}
	checkpoint, err := entry.Learned.Checkpoint(f.role)
	if err != nil {
		return err
	}
	if f.role != "" && checkpoint.Networks[f.role] == nil {
		return fmt.Errorf("%s has no role %.80q; allowed: %s", entry.Game.Name, f.role, strings.Join(checkpoint.Roles(), ", "))
	}
	if err := new(inputs).checkOutputs(f.out); err != nil {
		return err
	}
	return output.Write(f.out, checkpoint.Encode())
}
