package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/training"
)

type trainOptions struct {
	games     catalog.Catalog
	given     training.Settings
	out, from string
	resume    bool
}

func trainCommand(games catalog.Catalog) *cobra.Command {
	o := trainOptions{games: games}
	cmd := &cobra.Command{
		Use:   "train GAME [name=value ...] --out DIR",
		Short: "Learn a policy by PPO, by imitation, or by both",
		Long: "Learn a policy, and keep the best so far in DIR/policy.safetensors. A comma list trains one policy on\n" +
			"the whole grid. Each game has its own defaults, which --show prints.",
		Example: "  hamelin train pipers --out runs/pipers --minutes 2\n" +
			"  hamelin train pipers field=50,100 pipers=1,2,5 --out runs/mixed\n" +
			"  hamelin train rescue --role fire --teacher expert --imitate 0.3 --out runs/fire\n" +
			"  hamelin train pipers --out runs/pipers --resume --minutes 5",
		Args: needGame,
		RunE: o.train,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.out, "out", "", "the run's folder")
	f.BoolVar(&o.resume, "resume", false, "go on with the run in the folder, with its settings and parameters unless given again")
	f.StringVar(&o.from, "from", "", "start from a checkpoint's networks, or from the shipped ones with \"learned\"")
	f.Bool("show", false, "print the settings as JSON, and do not train")
	settingFlags(f, &o.given)
	cmd.MarkFlagsMutuallyExclusive("steps", "minutes")
	for _, settled := range []string{"resume", "hidden", "scorer"} {
		cmd.MarkFlagsMutuallyExclusive("from", settled)
	}
	return cmd
}

func settingFlags(f *pflag.FlagSet, s *training.Settings) {
	f.StringSliceVar(&s.Roles, "role", nil, "the roles to train (default all)")
	f.StringVar(&s.Others, "others", "", "the policy spec that plays the other roles")
	f.IntVar(&s.Steps, "steps", 0, "stop when the run has made this many decisions in all")
	f.Float64Var(&s.Minutes, "minutes", 0, "stop after this many minutes from now")
	f.Uint64Var(&s.Seed, "seed", 0, "seed of the first weights, the games and the sampling")
	f.IntVar(&s.Threads, "threads", 0, "threads to use (default every core)")
	f.Float64Var(&s.Imitate, "imitate", 0, "share of the run spent imitating the teacher before PPO; 1 is imitation alone")
	f.StringVar(&s.Teacher, "teacher", "", "the policy spec to imitate")
	f.Float64Var(&s.Anchor, "anchor", 0, "weight of the imitation loss that stays on during PPO, at first")
	f.IntSliceVar(&s.Hidden, "hidden", nil, "widths of the trunk's layers")
	f.IntVar(&s.Scorer, "scorer", 0, "width of the layers that score candidates")
	f.BoolVar(&s.Critic, "critic", false, "take values from a second network that sees the whole game")
	f.IntVar(&s.Envs, "envs", 0, "games played at once; each configuration gets at least one")
	f.IntVar(&s.Rollout, "rollout", 0, "decisions gathered before each update")
	f.Float64Var(&s.Patience, "patience", 0, "restart a training race that has lasted this many times its lower bound; 0 never does")
	f.IntVar(&s.Stagger, "stagger", 0, "restart each env's first game within this many steps, to spread them out")
	f.IntVar(&s.Minibatch, "minibatch", 0, "decisions in each step of the optimiser")
	f.IntVar(&s.Epochs, "epochs", 0, "passes over each rollout")
	f.Float64Var(&s.Rate, "rate", 0, "Adam's rate for PPO, at first")
	f.Float64Var(&s.ImitationRate, "imitation-rate", 0, "Adam's rate for imitation, at first")
	f.Float64SliceVar(&s.Gamma, "gamma", nil, "discount for each decision: one, or one for each of the game's roles")
	f.Float64Var(&s.Lambda, "lambda", 0, "decay of generalised advantage estimation")
	f.Float64Var(&s.Clip, "clip", 0, "PPO's bound on the ratio of probabilities")
	f.Float64Var(&s.Entropy, "entropy", 0, "weight of the entropy bonus, at first")
	f.Float64Var(&s.ValueWeight, "value-weight", 0, "weight of the value's squared error")
	f.Float64Var(&s.MaxNorm, "max-norm", 0, "bound on the gradient's norm")
	f.IntVar(&s.Evaluations, "evaluations", 0, "evaluations on held-out seeds over the run, at most one after each rollout")
	f.IntVar(&s.Episodes, "episodes", 0, "episodes in each evaluation")
}

func (o *trainOptions) train(cmd *cobra.Command, args []string) error {
	entry, err := o.games.Find(args[0])
	if err != nil {
		return err
	}
	flags := cmd.Flags()
	show, _ := flags.GetBool("show")
	if o.out == "" && (o.resume || !show) {
		return errors.New("name the run's folder with --out DIR")
	}
	folder := training.NewFolder(o.out)
	if o.resume {
		if folder, err = training.ResumeFolder(o.out); err != nil {
			return err
		}
	}
	o.given.Params = args[1:]
	settings, err := folder.Settings(entry, o.given, flags.Changed)
	if err != nil {
		return err
	}
	if show && o.resume { // The run may name files that are not here.
		return printJSON(cmd, settings)
	}
	job, err := training.NewJob(entry, settings, o.from)
	if err != nil {
		return err
	}
	if show {
		return printJSON(cmd, job.Settings)
	}
	job.Notify = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), message) }
	job.Command = shellescape.QuoteCommand(append([]string{"hamelin"}, os.Args[1:]...))
	job.Watch = watchTraining(cmd.ErrOrStderr(), entry.Game.Scoring)
	status, err := training.Train(cmd.Context(), folder, job)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("stopped and saved after %d steps; go on with --resume", status.Steps)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s after %d steps in %.0f s\n",
		folder.Path(training.PolicyFile), resultText(status.Best, entry.Game.Scoring), status.Steps, status.Seconds)
	return nil
}

func resultText(r *training.Result, scoring envs.Scoring) string {
	if r == nil {
		return "not evaluated"
	}
	return fmt.Sprintf("%s %.5g, %.0f%% finished", scoring.Name, r.Score, 100*r.Finished)
}

// watchTraining prints a line for each evaluation, and one every so often between them.
func watchTraining(w io.Writer, scoring envs.Scoring) func(training.Status) {
	var last training.Status
	printed := time.Now()
	return func(s training.Status) {
		if s.Evaluations == last.Evaluations && time.Since(printed) < 15*time.Second {
			return
		}
		phase := "PPO"
		if s.Imitating {
			phase = "imitation"
		}
		fmt.Fprintf(w, "%3.0f%%  %6.0f s  %7.2fM steps  %7.0f steps/s  %s  %s\n",
			100*s.Share, s.Seconds, float64(s.Steps)/1e6, float64(s.Steps)/s.Seconds, phase, resultText(s.Latest, scoring))
		last, printed = s, time.Now()
	}
}
