package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/memory"
	"hamelin/internal/simd"
	"hamelin/internal/version"
)

// ErrUsage matches the error of a command line that has an unknown or malformed
// flag, or names no game.
var ErrUsage = errors.New("wrong use of the command")

type usageError struct{ error }

func (e usageError) Unwrap() []error { return []error{e.error, ErrUsage} }

// Command returns the root command, with every subcommand, for a catalog.
func Command(games catalog.Catalog) *cobra.Command {
	root := &cobra.Command{
		Use:                "hamelin",
		Short:              "Cooperative multi-agent games for reinforcement learning",
		Version:            version.Number,
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true, // they would take several lines
	}
	root.SetVersionTemplate("hamelin {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddCommand(serveCommand(games)) // which passes notes on to its clients
	games = games.WithNotes(func(note string) { root.PrintErrln("hamelin:", note) })
	root.AddCommand(benchCommand(games), curvesCommand(games), evalCommand(games), listCommand(games), mapCommand(games), recordCommand(games),
		tasksCommand(games), trainCommand(games), weightsCommand(games), runsCommand())
	return root
}

// Main runs the command line for a catalog, and exits if the command fails.
func Main(games catalog.Catalog) {
	memory.LimitHeap()
	// The first signal cancels the command's context, and a second one kills.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	err := simd.CheckEnvironment()
	if err == nil {
		err = Command(games).ExecuteContext(ctx)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "hamelin:", err)
		os.Exit(1)
	}
}

// needGame checks the arguments of a command whose first one names a game.
func needGame(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError{fmt.Errorf("name a game or a task, as in: hamelin %s", cmd.Use)}
	}
	return nil
}

// parseParams reads the name=value arguments of a command that takes no grid.
func parseParams(entry catalog.Entry, args []string) (envs.Params, error) {
	grid, err := catalog.ParseGrid(entry.Game, args)
	if err != nil {
		return nil, err
	}
	if len(grid) > 1 {
		return nil, fmt.Errorf("the parameters make %d configurations; this command takes one", len(grid))
	}
	return grid[0], nil
}

// drawEpisode opens the episode that a seed names under name=value arguments, which it also returns.
func drawEpisode(selection catalog.Selection, args []string, seed uint64) (catalog.Draw, envs.Params, error) {
	given, err := parseParams(selection.Entry, args)
	if err != nil {
		return catalog.Draw{}, nil, err
	}
	draw, err := selection.Draw(given, seed)
	return draw, given, err
}

func addSplitFlag(cmd *cobra.Command, split *vector.Split, byDefault string) {
	cmd.Flags().StringVar((*string)(split), "split", "", "a task's split: train or test (default: "+byDefault+")")
}

// splitOfSeed describes the default of catalog.Catalog.SelectFor.
const splitOfSeed = "test for a seed that eval reported, and else train"

// newProgressBar counts to total, or without an end if that is -1. It shows only
// on a terminal, and Clear takes it away.
func newProgressBar(cmd *cobra.Command, total int, what string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, progressbar.OptionSetDescription(what), progressbar.OptionShowCount(),
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
