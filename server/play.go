package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
	"hamelin/internal/aligned"
)

const (
	maxPlaySeeds = 1 << 14
	// playSlice is how long a play request goes on starting episodes.
	playSlice = 2 * time.Second
)

func checkPlaySeeds(seeds []uint64) error {
	if len(seeds) > maxPlaySeeds {
		return fmt.Errorf("seeds has %d entries; allowed: up to %d", len(seeds), maxPlaySeeds)
	}
	for _, seed := range seeds {
		if seed >= 1<<53 {
			return fmt.Errorf("seeds has %d; allowed: below 2^53", seed)
		}
	}
	return nil
}

// draws groups seeds by the values that they draw from a task's lists.
func (c *session) draws() error {
	var seeds []uint64
	c.request.get("seeds", &seeds, "a list of non-negative integers")
	params := c.request.params("params")
	t, _, err := c.findGame()
	if err := cmp.Or(err, checkPlaySeeds(seeds)); err != nil {
		return err
	}
	grid, err := t.Open(params)
	if err != nil {
		return err
	}
	type draw struct {
		Params map[string]any `json:"params"`
		Seeds  []uint64       `json:"seeds"`
	}
	draws := make([]draw, len(grid.Setups))
	for i, setup := range grid.Setups {
		draws[i].Params = setup.Params.Printable()
		maps.DeleteFunc(draws[i].Params, func(name string, _ any) bool { return !slices.Contains(grid.Params.Listed(), name) })
	}
	for _, seed := range seeds {
		drawn := &draws[vector.DrawSetup(grid, seed)]
		drawn.Seeds = append(drawn.Seeds, seed)
	}
	c.reply.put("draws", slices.DeleteFunc(draws, func(d draw) bool { return d.Seeds == nil }))
	return nil
}

func (c *session) play() error {
	var (
		seeds       []uint64
		checkpoints map[string][]byte
	)
	r := &c.request
	policy := evaluation.Policy{Spec: catalog.DefaultPolicy, Others: catalog.DefaultPolicy}
	runner := evaluation.Runner{Timed: true, TimeBudget: playSlice}
	r.get("seeds", &seeds, "a list of non-negative integers")
	r.get("threads", &runner.Threads, "an integer")
	r.get("policy", &policy.Spec, "a policy spec")
	r.get("roles", &policy.Roles, "a list of role names")
	r.get("others", &policy.Others, "a policy spec")
	r.get("checkpoints", &checkpoints, "a map from names to bytes")
	params := r.params("params")
	t, entry, err := c.findGame()
	if err != nil {
		return err
	}
	if err := checkPlaySeeds(seeds); err != nil {
		return err
	}
	joint, err := policy.Load(entry, catalog.Among(checkpoints))
	if err != nil {
		return err
	}
	origins, err := evaluation.Origins(entry, policy.Spec, catalog.Among(checkpoints))
	if err != nil {
		return err
	}
	grid, err := t.Open(params)
	if err != nil {
		return err
	}
	ready, err := evaluation.NewGridJob(grid, joint)
	if err != nil {
		return err
	}
	job := ready.First()
	return c.longJob(runtime.GOMAXPROCS(0)*(job.Setup.Spec.EnvBytes+envs.PolicyBytes(job.Policies)), func(ctx context.Context) error {
		played, err := runner.Play(ctx, ready.Jobs(seeds)...)
		episodes, series := slices.Concat(played...), evaluation.NewSeries(params, job)
		info := seriesInfo{Limit: series.Limit, Overrides: series.Overrides}
		for _, e := range episodes {
			info.Slowest = max(info.Slowest, e.Slowest)
		}
		var roles, openRoles []string
		for _, role := range job.Setup.Spec.Roles {
			roles = append(roles, role.Name)
			if role.OpenRoster {
				openRoles = append(openRoles, role.Name)
			}
		}
		c.server.metrics.episodes.Add(float64(len(episodes)))
		c.reply.put("series", info)
		c.reply.put("origins", origins)
		c.reply.put("roles", roles)
		c.reply.put("open_roles", openRoles)
		writeEpisodes(aligned.As[float64](c.reply.array("played", "", envs.Float64s, len(episodes), episodeValues)), episodes)
		return err
	})
}
