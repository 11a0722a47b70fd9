package viewer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

// play starts a new episode, just as `hamelin eval` would play it.
func (v *viewer) play(o openRequest) (*session, error) {
	seed, err := parseSeed(o.Seed)
	if err != nil {
		return nil, fieldError{"seed", err}
	}
	selection, err := v.Catalog.SelectFor(o.Game, o.Split, seed)
	if err != nil {
		return nil, fieldError{firstNamed(envs.Params{"split": o.Split}, err), err}
	}
	given := o.givenParams()
	draw, err := selection.Draw(given, seed)
	if err != nil {
		return nil, fieldError{firstNamed(given, err), err}
	}
	jobs, err := v.newJobs(selection.Entry, draw.Setup, o)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := refuseUnused(name, jobs); err != nil {
			return nil, fieldError{name, err}
		}
	}
	own := jobs[0]
	episode, err := played(vector.NewMatch(draw.Setup, own.Policies), o.spec(), draw.Seed)
	s := &session{source: episode, policy: o.spec(), params: paramsInEffect(jobs...),
		decisions: &decisions{job: own, seed: draw.Seed}, bytes: envs.PolicyBytes(own.Policies)}
	if draw.Task != "" {
		s.task = fmt.Sprintf("%s, %s split", draw.Task, selection.Split)
	}
	return s, err
}

func (o openRequest) spec() string { return cmp.Or(o.Policy, catalog.DefaultPolicy) }

// parseSeed allows the underscores that keep a spreadsheet from rounding a seed.
func parseSeed(text string) (uint64, error) {
	digits := strings.ReplaceAll(cmp.Or(strings.TrimSpace(text), "0"), "_", "")
	seed, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("seed is %.80q; allowed: a whole number from 0 to 2^64-1", text)
	}
	return seed, nil
}

func (o openRequest) givenParams() envs.Params {
	params := envs.Params{}
	for name, text := range o.Params {
		params[name] = text
	}
	for name, source := range o.Maps {
		params[name] = source
	}
	return params
}

// firstNamed returns the first of the parameters that an error's text names, if any.
func firstNamed(params envs.Params, err error) string {
	for word := range strings.FieldsFuncSeq(err.Error(), func(r rune) bool { return strings.ContainsRune(" =:;,", r) }) {
		if params.Has(word) {
			return word
		}
	}
	return ""
}

// newJobs readies the request's policy and then its rival, if it has one.
func (v *viewer) newJobs(entry catalog.Entry, setup *envs.Setup, o openRequest) ([]evaluation.Job, error) {
	checkpoints := map[string][]byte{}
	maps.Copy(checkpoints, v.Checkpoints)
	maps.Copy(checkpoints, o.Checkpoints)
	own, err := newJob(entry, setup, o.spec(), catalog.Among(checkpoints))
	if err != nil {
		return nil, fieldError{"policy", err}
	}
	if o.Rival == "" {
		return []evaluation.Job{own}, nil
	}
	rival, err := newJob(entry, setup, o.Rival, catalog.Among(checkpoints))
	if err != nil {
		return nil, fieldError{"versus", err}
	}
	return []evaluation.Job{own, rival}, nil
}

func newJob(entry catalog.Entry, setup *envs.Setup, spec string, checkpoints catalog.Checkpoints) (evaluation.Job, error) {
	job := evaluation.Job{Setup: setup}
	policy, err := evaluation.Policy{Spec: spec}.Load(entry, checkpoints)
	if err != nil {
		return job, err
	}
	job.Policies, err = policy.ForRoles(setup)
	if err != nil {
		return job, err
	}
	return job, admit(setup, job.Policies)
}

// refuseUnused fails for a parameter that has no effect on any of the jobs.
func refuseUnused(name string, jobs []evaluation.Job) (err error) {
	for _, job := range jobs {
		err = job.RefuseUnused(envs.Params{name: job.Setup.Params[name]})
		if err == nil {
			break
		}
	}
	return err
}

// paramsInEffect returns the parameters that matter to any of the jobs, which share a setup.
func paramsInEffect(jobs ...evaluation.Job) envs.Params {
	all, inEffect := jobs[0].Setup.Params.Printable(), envs.Params{}
	for _, job := range jobs {
		unused := job.UnusedParams(all)
		for name, value := range all {
			if !slices.Contains(unused, name) {
				inEffect[name] = value
			}
		}
	}
	return inEffect
}

// rulesParams returns the parameters that matter whoever plays.
func rulesParams(setup *envs.Setup) envs.Params { return paramsInEffect(evaluation.Job{Setup: setup}) }
