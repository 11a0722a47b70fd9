package training

import (
	"fmt"
	"slices"

	"hamelin/agents/nn"
	"hamelin/envs"
)

// checkUsed refuses a setting that the user named and that would do nothing. A
// resumed run may repeat one that had its effect earlier.
func (r *run) checkUsed() error {
	imitates := func(flag string) bool { return r.share() < r.Imitate || r.Imitate > 0 && !r.given[flag] }
	usesPPO := r.Imitate < 1
	const imitationOnly = "the run only imitates; lower --imitate"
	game, roles := r.envelope.Game, r.envelope.Spec.Roles
	recurrent := slices.ContainsFunc(r.learners, func(l *learner) bool { return l.shape.Memory > 0 })
	choosesHolds := slices.ContainsFunc(r.learners, func(l *learner) bool { return l.discount.MeanHold > 0 })
	for _, setting := range []struct {
		flag string
		used bool
		why  string
	}{
		{"--teacher", r.Teacher == "" || imitates("--teacher") || usesPPO && r.Anchor > 0, "no imitation is to come; add --imitate or --anchor"},
		{"--teacher", allAmong(r.teacher.NamedRoles, r.Roles), "it names a role that is not trained"},
		{"--imitation-rate", imitates("--imitation-rate"), "no imitation is to come; add --imitate"},
		{"--others", len(r.otherRoles()) > 0, "every role is trained; choose some with --role"},
		{"--others", allAmong(r.others.NamedRoles, r.otherRoles()), "it names a role that is trained, or has no agents"},
		{"--rate", usesPPO, imitationOnly + ", or use --imitation-rate"},
		{"--clip", usesPPO, imitationOnly},
		{"--hold-bonus", usesPPO, imitationOnly},
		{"--hold-bonus", choosesHolds, "no trained role chooses its holds"},
		{"--anchor", usesPPO || r.Anchor == 0, imitationOnly},
		{"--gamma", usesPPO || r.ValueWeight > 0, imitationOnly},
		{"--lambda", usesPPO || r.ValueWeight > 0, imitationOnly},
		{"--critic", !r.Critic || r.ValueWeight > 0, "--value-weight is 0, so the critic would not learn"},
		{"--core", r.Core == nn.NoCore || recurrent, "the rules allow no trained role a memory of its own"},
		{"--sequence", recurrent, "no network has a core; add --core gru"},
		{"--sequence", r.Sequence <= r.Minibatch, "it is larger than --minibatch"},
		{"--curriculum", r.stagesNeedingEvaluation() < r.Evaluations, "each stage takes an evaluation; raise --evaluations"},
		{"--curriculum", !r.skipsStage(), "a stage would never be played, since its share is over when the one before it ends; shares count from the run's start"},
		{"--prefer", r.hasPreferredParts(), "no trained role's action has that part; hamelin list names the parts"},
		{"--patience", r.Patience == 0 || !game.Scoring.HigherIsBetter, game.Name + " is not a race"},
		{envs.SlotsParam + "=", slices.ContainsFunc(roles, r.trainsOpenRoster), "no trained role has an open roster"},
		{envs.RosterParam + "=", slices.ContainsFunc(roles, r.trainsOpenRoster), "no trained role has an open roster"},
		{"--minibatch", r.Minibatch <= r.Rollout, "it is larger than --rollout"},
	} {
		if r.named(setting.flag) && !setting.used {
			return fmt.Errorf("%s %w: %s", setting.flag, ErrUnusedSetting, setting.why)
		}
	}
	for _, p := range game.AllParams() {
		if why := r.workers[0].batch.WhyUnused(p, r.grid.Params[p.Name]); why != "" && r.named(p.Name+"=") {
			return fmt.Errorf("%s= %w: %s", p.Name, ErrUnusedSetting, why)
		}
	}
	return r.checkArchitectureUsed()
}

func (j *Job) stagesNeedingEvaluation() (count int) {
	for _, s := range j.stages {
		if s.measure != "" && s.lastShare == 0 {
			count++
		}
	}
	return count
}

// skipsStage reports whether a stage's share is no later than that of an earlier one which only its share can end.
func (j *Job) skipsStage() bool {
	earliestStart := 0.0
	for _, s := range j.stages {
		if s.lastShare > 0 && s.lastShare <= earliestStart {
			return true
		}
		if s.measure == "" {
			earliestStart = s.lastShare
		}
	}
	return false
}

func (j *Job) trainsOpenRoster(r envs.Role) bool {
	return r.OpenRoster && slices.Contains(j.Roles, r.Name)
}

func allAmong(names, allowed []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(allowed, name) })
}

// otherRoles lists the roles that have agents and are not trained.
func (j *Job) otherRoles() (names []string) {
	for _, r := range j.envelope.Spec.Roles {
		if r.Slots > 0 && !slices.Contains(j.Roles, r.Name) {
			names = append(names, r.Name)
		}
	}
	return names
}
