package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hamelin/evaluation"
	"hamelin/training"
)

// trainingRun is one of the runs that a command asks for.
type trainingRun struct {
	dir      string
	folder   *training.Folder
	settings training.Settings
}

// planRuns gives a run for each seed, or just one if none is named. It writes nothing.
func (o *trainOptions) planRuns(flags *pflag.FlagSet) (runs []trainingRun, err error) {
	config := &training.Config{}
	if flags.Changed("config") {
		if config, err = training.ReadConfig(o.config); err != nil {
			return nil, err
		}
	}
	seeds := config.Seeds
	if flags.Changed("seed") {
		if seeds, err = parseSeeds(o.seeds); err != nil {
			return nil, err
		}
	}
	named := func(flag string) bool { return flags.Changed(flag) || flag == "seed" && seeds != nil }
	for i := range max(len(seeds), 1) {
		run, given := trainingRun{dir: o.out}, o.given
		if seeds != nil {
			given.Seed = seeds[i]
		}
		if slices.Contains(seeds[:i], given.Seed) {
			return nil, fmt.Errorf("seed %d is given twice", given.Seed)
		}
		if len(seeds) > 1 {
			run.dir = evaluation.SeedFolder(o.out, fmt.Sprint(given.Seed))
		}
		run.folder = training.NewFolder(run.dir)
		run.folder.From = o.from
		if o.resume {
			if run.folder, err = training.ResumeFolder(run.dir); err != nil {
				return nil, err
			}
		}
		if flags.Changed("config") {
			run.settings, err = config.Settings(run.folder, o.entry, given, named)
		} else {
			run.settings, err = run.folder.Settings(o.entry, given, named)
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func parseSeeds(list string) (seeds []uint64, err error) {
	for text := range strings.SplitSeq(list, ",") {
		seed, err := strconv.ParseUint(strings.TrimSpace(text), 0, 64)
		if err != nil {
			return nil, usageError{fmt.Errorf("--seed is %.80q; allowed: a whole number from 0 up, or a comma list of them", list)}
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

// trainEach trains several runs in turn, and passes over those that are finished, unless all are.
func (o *trainOptions) trainEach(cmd *cobra.Command, runs []trainingRun) error {
	if !o.resume {
		if err := o.prepare(cmd, runs); err != nil {
			return err
		}
	}
	finished := 0
	for _, run := range runs {
		err := o.trainRun(cmd, run)
		if errors.Is(err, training.ErrFinished) {
			finished++
		} else if err != nil {
			return fmt.Errorf("seed %d: %w", run.settings.Seed, err)
		}
		if finished == len(runs) {
			return err
		}
	}
	return nil
}

// prepare saves every run before any is trained, so that --resume finds them all.
func (o *trainOptions) prepare(cmd *cobra.Command, runs []trainingRun) error {
	for _, run := range runs {
		if err := run.folder.CheckUnchanged(); err != nil {
			return err
		}
	}
	for i, run := range runs {
		job, err := o.newJob(cmd, run)
		if err != nil {
			return err
		}
		if err := training.Prepare(run.folder, job); err != nil {
			return err
		}
		if run.folder, err = training.ResumeFolder(run.dir); err != nil {
			return err
		}
		if run.settings, err = run.folder.Settings(o.entry, training.Settings{}, func(string) bool { return false }); err != nil {
			return err
		}
		runs[i] = run
	}
	return nil
}
