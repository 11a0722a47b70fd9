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
		Use:     "weights GAME|TASK --out FILE",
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
	selection, err := f.games.Select(args[0], "")
	switch {
	case err != nil:
		return err
	case selection.Learned == nil:
		return fmt.Errorf("no learned policy is shipped for %s", selection.Game.Name)
	case f.out == "":
		return errors.New("name the file with --out FILE")
	}
	checkpoint, err := selection.Learned.Checkpoint(f.role)
	if err != nil {
		return err
	}
	if f.role != "" && checkpoint.Networks[f.role] == nil {
		return fmt.Errorf("%s has no role %.80q; allowed: %s", selection.Game.Name, f.role, strings.Join(checkpoint.Roles(), ", "))
	}
	if err := new(inputs).checkOutputs(f.out); err != nil {
		return err
	}
	return output.Write(f.out, checkpoint.Encode())
}
