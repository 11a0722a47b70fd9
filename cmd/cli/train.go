package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hamelin/catalog"
	"hamelin/training"
)

// trainingGCPercent keeps garbage from doubling a run's memory. Most of that is the
// rollout, which holds no pointers, so collecting more often costs next to nothing.
const trainingGCPercent = 25

type trainOptions struct {
	games                    catalog.Catalog
	entry                    catalog.Entry
	given                    training.Settings
	out, from, config, seeds string
	resume, show, json       bool
}

func trainCommand(games catalog.Catalog) *cobra.Command {
	o := trainOptions{games: games}
	cmd := &cobra.Command{
		Use:   "train GAME|TASK [name=value ...] --out DIR",
		Short: "Learn a policy by PPO, by imitation, or by both",
		Long: "Learn a policy, and keep the best so far in DIR/policy.safetensors. A comma list trains one policy on\n" +
			"the whole grid. Each game and view has its own defaults, which --show prints.",
		Example: "  hamelin train pipers --out runs/pipers --minutes 2\n" +
			"  hamelin train chemotaxis/scarce-v1 --core gru --critic --out runs/scarce\n" +
			"  hamelin train pipers field=50,100 pipers=1,2,5 --out runs/mixed\n" +
			"  hamelin train rescue --role fire --teacher expert --out runs/fire\n" +
			"  hamelin train pipers --config tuned.json --seed 0,1,2 --out runs/tuned\n" +
			"  hamelin train pipers --out runs/pipers --resume --minutes 5",
		Args: needGame,
		RunE: o.train,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.out, "out", "", "the run's folder")
	f.BoolVar(&o.resume, "resume", false, "go on with the run in the folder, with its settings and parameters unless given again")
	f.StringVar(&o.from, "from", "", "start from a checkpoint's networks, or from the shipped ones with \"learned\"")
	f.BoolVar(&o.show, "show", false, "print the settings as JSON, and do not train")
	f.StringVar(&o.config, "config", "", "read settings from a `file` of what --show prints; flags and parameters override it")
	f.StringVar(&o.seeds, "seed", "", "seed of the first weights, the games and the sampling; a `list` trains a run for each, in DIR/seed-N")
	f.BoolVar(&o.json, "json", false, "print each update's metrics as a line of JSON, in place of the progress")
	settingFlags(f, &o.given)
	cmd.MarkFlagsMutuallyExclusive("steps", "minutes")
	cmd.MarkFlagsMutuallyExclusive("from", "resume")
	return cmd
}

func settingFlags(f *pflag.FlagSet, s *training.Settings) {
	f.StringSliceVar(&s.Roles, "role", nil, "the roles to train (default all)")
	f.StringVar(&s.Others, "others", "", "the policy spec that plays the other roles")
	f.StringArrayVar(&s.Curriculum, "curriculum", nil, "a `stage` to train on first, such as 'rats=5 finished>=0.9', 'rats=5 normalised>=0.3' or 'rats=5 share>=0.2'; give it once for each")
	f.IntVar(&s.Steps, "steps", 0, "stop when the run has made this many decisions in all")
	f.Float64Var(&s.Minutes, "minutes", 0, "stop after this many minutes from now")
	f.IntVar(&s.Threads, "threads", 0, "threads to use (default every core)")
	f.Float64Var(&s.Imitate, "imitate", 0, "share of the run spent imitating the teacher before PPO; 1 is imitation alone")
	f.StringVar(&s.Teacher, "teacher", "", "the policy spec to imitate; this, --imitate or --anchor gives the other two the game's usual values")
	f.Float64Var(&s.Anchor, "anchor", 0, "weight of the imitation loss that stays on during PPO, at first")
	f.IntSliceVar(&s.Hidden, "hidden", nil, "widths of the trunk's layers")
	f.IntVar(&s.Scorer, "scorer", 0, "width of the layers for each row of a table or cell of a grid; 0 suits the view")
	f.IntVar(&s.RowLayers, "row-layers", 0, "number of those layers; 0 suits the view")
	f.StringSliceVar(&s.Layers, "layers", nil, "layers after the trunk, by the names that your own program has registered")
	f.StringVar((*string)(&s.Core), "core", "", "what a network remembers between decisions: none or gru")
	f.StringVar((*string)(&s.Pooling), "pooling", "", "how a table's rows are summed up: mean, max or attention; empty suits the view")
	f.IntVar(&s.Heads, "heads", 0, "heads of attention; 0 suits the view")
	f.BoolVar(&s.Slopes, "slopes", false, "show each cell of a grid how its channels rise to its four neighbours")
	f.IntVar(&s.Convolutions, "convolutions", 0, "3x3 layers over a grid; 0 suits the view")
	f.IntVar(&s.Rounds, "rounds", 0, "times that messages pass along a graph's edges; 0 suits the view")
	f.BoolVar(&s.Critic, "critic", false, "take values from a second network that sees the whole game")
	f.BoolVar(&s.Blind, "blind", false, "train a control that sees only the clock and its slot, and has no masks")
	f.IntVar(&s.Envs, "envs", 0, "games played at once")
	f.IntVar(&s.Rollout, "rollout", 0, "decisions gathered before each update")
	f.Float64Var(&s.Patience, "patience", 0, "restart a training race that has lasted this many times its lower bound; 0 never does")
	f.IntVar(&s.Stagger, "stagger", 0, "restart each env's first game within this many steps, to spread them out")
	f.IntVar(&s.Minibatch, "minibatch", 0, "decisions in each step of the optimiser")
	f.IntVar(&s.Sequence, "sequence", 0, "decisions that the gradient reaches back through, with a core")
	f.IntVar(&s.Epochs, "epochs", 0, "passes over each rollout")
	f.StringVar((*string)(&s.Optimiser), "optimiser", "", "adam, or soap, which is Adam in the eigenbases of each layer's gradients")
	f.Float64Var(&s.Rate, "rate", 0, "the optimiser's rate for PPO, at first")
	f.Float64Var(&s.ImitationRate, "imitation-rate", 0, "the optimiser's rate for imitation, at first")
	f.Float64SliceVar(&s.Gamma, "gamma", nil, "discount for each decision, or for the mean of the holds to choose from: one, or one for each of the game's roles")
	f.Float64Var(&s.Lambda, "lambda", 0, "decay of generalised advantage estimation")
	f.Float64Var(&s.Clip, "clip", 0, "PPO's bound on the ratio of probabilities")
	f.Float64Var(&s.Entropy, "entropy", 0, "weight of the entropy bonus, at first")
	f.Float64Var(&s.HoldBonus, "hold-bonus", 0, "weight of the bonus for choosing long holds")
	f.StringSliceVar(&s.Prefer, "prefer", nil, "choices that parts of the action start from, with no entropy bonus, such as colours=0,memory=last")
	f.Float64Var(&s.ValueWeight, "value-weight", 0, "weight of the value's squared error")
	f.Float64Var(&s.MaxNorm, "max-norm", 0, "bound on the gradient's norm")
	f.IntVar(&s.Evaluations, "evaluations", 0, "evaluations on held-out seeds over the run, at most one after each rollout")
	f.IntVar(&s.Episodes, "episodes", 0, "episodes in each evaluation")
}

func (o *trainOptions) train(cmd *cobra.Command, args []string) (err error) {
	selection, err := o.games.Select(args[0], "")
	if err != nil {
		return err
	}
	o.entry = selection.Entry
	if selection.Task != nil {
		o.given.Task = selection.Task.ID
	}
	if o.out == "" && (o.resume || !o.show) {
		return errors.New("name the run's folder with --out DIR")
	}
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(trainingGCPercent)
		defer debug.SetGCPercent(usual)
	}
	o.given.Params = args[1:]
	runs, err := o.planRuns(cmd.Flags())
	switch {
	case err != nil:
		return err
	case o.show:
		return o.showSettings(cmd, runs)
	case len(runs) == 1:
		err = o.trainRun(cmd, runs[0])
	default:
		err = o.trainEach(cmd, runs)
	}
	if err != nil || !o.json {
		return err
	}
	var paths []string
	for _, run := range runs {
		paths = append(paths, run.folder.Path(training.PolicyFile))
	}
	return printJSON(cmd, map[string][]string{"policies": paths})
}

func (o *trainOptions) showSettings(cmd *cobra.Command, runs []trainingRun) error {
	settings := runs[0].settings
	if !o.resume { // A saved run may name files that are not here.
		job, err := o.newJob(cmd, runs[0])
		if err != nil {
			return err
		}
		settings = job.Settings
	}
	if len(runs) == 1 {
		return printJSON(cmd, settings)
	}
	var seeds []uint64
	for _, run := range runs {
		seeds = append(seeds, run.settings.Seed)
	}
	return printJSON(cmd, struct {
		training.Settings
		Seeds []uint64 `json:"seed"`
	}{settings, seeds})
}

func (o *trainOptions) newJob(cmd *cobra.Command, run trainingRun) (*training.Job, error) {
	job, err := training.NewJob(o.entry, run.settings, run.folder.From)
	if err != nil {
		return nil, err
	}
	job.Notify = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), message) }
	job.Command = shellescape.QuoteCommand(append([]string{"hamelin"}, os.Args[1:]...))
	job.Watch = watchAsText(cmd.ErrOrStderr(), o.entry.Game.Scoring)
	if o.json {
		job.Watch = watchAsJSON(cmd, job.Seed)
	}
	return job, nil
}

func (o *trainOptions) trainRun(cmd *cobra.Command, run trainingRun) error {
	job, err := o.newJob(cmd, run)
	if err != nil {
		return err
	}
	status, err := training.Train(cmd.Context(), run.folder, job)
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped and saved after %d steps; go on with --resume", status.Steps)
	case err != nil || o.json:
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s after %d steps in %.0f s\n",
		run.folder.Path(training.PolicyFile), resultText(status.Best, o.entry.Game.Scoring), status.Steps, status.Seconds)
	return nil
}
