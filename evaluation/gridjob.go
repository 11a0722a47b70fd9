package evaluation

import (
	"hamelin/envs"
	"hamelin/envs/vector"
)

// GridJob is a policy that is ready for every setup of a grid. Each episode draws its
// setup by its seed, as in a batch.
type GridJob struct {
	grid    *envs.ParamGrid
	bySetup []Job
}

// NewGridJob readies a policy for every role of every setup.
func NewGridJob(grid *envs.ParamGrid, policy envs.JointPolicy) (GridJob, error) {
	g := GridJob{grid: grid}
	for _, setup := range grid.Setups {
		policies, err := policy.ForRoles(setup)
		if err != nil {
			return g, err
		}
		g.bySetup = append(g.bySetup, Job{Setup: setup, Policies: policies})
	}
	return g, nil
}

// First is the job of the first setup, without seeds.
func (g GridJob) First() Job { return g.bySetup[0] }

// Jobs asks for an episode for each seed, in their order.
func (g GridJob) Jobs(seeds []uint64) (jobs []Job) {
	for _, seed := range seeds {
		drawn := g.bySetup[vector.DrawSetup(g.grid, seed)]
		if len(jobs) == 0 || jobs[len(jobs)-1].Setup != drawn.Setup {
			jobs = append(jobs, drawn)
		}
		last := &jobs[len(jobs)-1]
		last.Seeds = append(last.Seeds, seed)
	}
	return jobs
}
