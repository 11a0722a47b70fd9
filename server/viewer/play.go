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
func (v *viewer) play(o openRequest) (source, error) {
	entry, err := v.Catalog.Find(o.Game)
	if err != nil {
		return nil, err
	}
	seed, err := parseSeed(o.Seed)
	if err != nil {
		return nil, err
	}
	given := o.givenParams()
	setup, err := entry.Game.Configure(given)
	if err != nil {
		return nil, err
	}
	checkpoints := map[string][]byte{}
	maps.Copy(checkpoints, v.Checkpoints)
	maps.Copy(checkpoints, o.Checkpoints)
	spec := cmp.Or(o.Policy, catalog.DefaultPolicy)
	var jobs []evaluation.Job
	for _, spec := range slices.Compact([]string{spec, cmp.Or(o.Rival, spec)}) {
		job, err := newJob(entry, setup, spec, catalog.Among(checkpoints))
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := refuseUnused(name, jobs); err != nil {
			return nil, err
		}
	}
	return played(vector.NewMatch(setup, jobs[0].Policies), spec, seed)
}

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
