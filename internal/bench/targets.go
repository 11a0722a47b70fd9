package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"hamelin/catalog"
	"hamelin/envs/vector"
)

// Reading is a measurement beside its target.
type Reading struct {
	Work  string  `json:"work"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
	// Target is zero for a figure that has none. AtLeast tells a floor from a ceiling.
	Target  float64 `json:"target,omitzero"`
	AtLeast bool    `json:"at_least"`
	Met     bool    `json:"met"`
}

// Suite measures the targets of the games that Hamelin ships.
type Suite struct {
	Games    catalog.Catalog
	Duration time.Duration
	// RescueMaps is a folder with legacy/Kobe and gml/sakae. Without it, the
	// generated city stands in for Kobe, and Sakae is left out.
	RescueMaps string
	// Executable is a hamelin binary, which is started as an idle server.
	Executable string
	// OnReading, if set, is called after each reading.
	OnReading func()

	readings []Reading
	err      error
}

// Run takes every reading. The first failure ends it.
func (s *Suite) Run(ctx context.Context) ([]Reading, error) {
	s.pipers(ctx)
	s.chemotaxis(ctx)
	s.rescue(ctx)
	s.atMost("server: memory when idle", 50e6, "B", func() (float64, error) { return idleServerBytes(ctx, s.Executable) })
	return s.readings, s.err
}

func (s *Suite) pipers(ctx context.Context) {
	// Ten times the rate of the course's simulator.
	for _, goal := range []struct {
		args string
		rate float64
	}{{"field=100 rats=100 pipers=4", 3_220_000}, {"field=400 rats=1000 pipers=10", 196_000}} {
		c := s.open("pipers", strings.Fields(goal.args)...)
		s.atLeast("pipers "+goal.args+": rules alone", goal.rate, "ticks/s", func() (float64, error) { return c.RulesRate(ctx) })
	}
	c := s.open("pipers", "hold=1")
	s.batchRate(ctx, "pipers hold=1", c, vector.Config{Envs: 1024})
	s.batchRate(ctx, "pipers hold=1 pipers=8 rats=4", s.open("pipers", "hold=1", "pipers=8", "rats=4"), vector.Config{Envs: 1024, Threads: 1})
	s.atMost("pipers: memory per game, with buffers", 20e3, "B", func() (float64, error) {
		memory, err := c.Memory(ctx)
		return memory.InBatch, err
	})
}

func (s *Suite) chemotaxis(ctx context.Context) {
	for _, goal := range []struct {
		args string
		rate float64
	}{{"size=100", 100_000}, {"size=100 map=maze goal=200 period=10 budget=10000", 100_000}, {"size=25", 1_000_000}} {
		c := s.open("chemotaxis", strings.Fields(goal.args)...)
		s.atLeast("chemotaxis "+goal.args+": rules alone, three colours", goal.rate, "turns/s", func() (float64, error) {
			return c.withAllColours().RulesRate(ctx)
		})
	}
	for _, role := range []string{"controller", "agent"} {
		s.batchRate(ctx, "chemotaxis as "+role, s.open("chemotaxis"), vector.Config{Envs: 1024, Roles: []string{role}})
	}
	const twoFields = 2 * 3 * 100 * 100 * 8
	c := s.open("chemotaxis", "size=100")
	s.atMost("chemotaxis size=100: memory per game, three colours", 1.5*twoFields, "B", func() (float64, error) {
		memory, err := c.withAllColours().Memory(ctx)
		return memory.Rules, err
	})
}

func (s *Suite) rescue(ctx context.Context) {
	// Each city's humans and buildings.
	const kobeSize, sakaeSize = 22 + 79 + 740, 435 + 626
	name, kobe := "rescue map=city", "city"
	if s.RescueMaps != "" {
		name, kobe = "rescue on Kobe", filepath.Join(s.RescueMaps, "legacy", "Kobe")
	}
	cycleRate := func(c *Case) (float64, error) {
		c.Batch = vector.Config{Envs: 1, Roles: []string{"fire", "police", "ambulance"}}
		steps, err := c.PolicySteps(ctx)
		return steps.EnvRate, err
	}
	c := s.open("rescue", "map="+kobe)
	kobeRate := s.atLeast(name+": platoons observed, one core", 20_000, "cycles/s", func() (float64, error) { return cycleRate(c) })
	s.atMost(name+": reset", 100e-6, "s", func() (float64, error) { return c.ResetSeconds(ctx) })
	s.atMost(name+": first load", 2, "s", func() (float64, error) { return c.OpenSeconds, nil })
	s.atMost(name+": memory per game, with buffers", 500e3, "B", func() (float64, error) {
		memory, err := c.Memory(ctx)
		return memory.InBatch, err
	})
	if s.RescueMaps == "" {
		return
	}
	c = s.open("rescue", "map="+filepath.Join(s.RescueMaps, "gml", "sakae"))
	s.atMost("rescue on Sakae: first load", 2, "s", func() (float64, error) { return c.OpenSeconds, nil })
	s.atMost("rescue on Sakae: cost per human and building", 2, "times Kobe's", func() (float64, error) {
		rate, err := cycleRate(c)
		return kobeRate * kobeSize / (rate * sakaeSize), err
	})
}

// batchRate has no target here, since its peers are timed from Python.
func (s *Suite) batchRate(ctx context.Context, name string, c *Case, batch vector.Config) {
	cores := "every core"
	if batch.Threads == 1 {
		cores = "one core"
	}
	s.atLeast(fmt.Sprintf("%s: %d envs observed, %s", name, batch.Envs, cores), 0, "agent-steps/s", func() (float64, error) {
		wide := *c
		wide.Batch = batch
		steps, err := wide.RandomSteps(ctx)
		return steps.AgentRate, err
	})
}

// open gives nil after a failure, when no reading is taken any more.
func (s *Suite) open(game string, args ...string) *Case {
	if s.err != nil {
		return nil
	}
	entry, err := s.Games.Find(game)
	if err != nil {
		s.err = err
		return nil
	}
	grid, err := catalog.ParseGrid(entry.Game, args)
	if err != nil {
		s.err = err
		return nil
	}
	c, err := NewCase(catalog.Selection{Entry: entry}, grid[0], catalog.DefaultPolicy, s.Duration)
	s.err = err
	return c
}

func (s *Suite) atLeast(work string, target float64, unit string, measure func() (float64, error)) float64 {
	return s.read(Reading{Work: work, Unit: unit, Target: target, AtLeast: true}, measure)
}

func (s *Suite) atMost(work string, target float64, unit string, measure func() (float64, error)) {
	s.read(Reading{Work: work, Unit: unit, Target: target}, measure)
}

func (s *Suite) read(r Reading, measure func() (float64, error)) float64 {
	if s.err != nil {
		return 0
	}
	value, err := measure()
	if err != nil {
		if !errors.Is(err, errors.ErrUnsupported) {
			s.err = err
		}
		return 0
	}
	r.Value, r.Met = value, r.AtLeast && value >= r.Target || !r.AtLeast && value <= r.Target
	s.readings = append(s.readings, r)
	if s.OnReading != nil {
		s.OnReading()
	}
	return r.Value
}

// WriteReadings prints each reading beside its target.
func WriteReadings(w io.Writer, readings []Reading) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "work\tmeasured\ttarget\t")
	for _, r := range readings {
		target, verdict := "at most "+quantity(r.Target, r.Unit), "met"
		if r.AtLeast {
			target = "at least " + quantity(r.Target, r.Unit)
		}
		if !r.Met {
			verdict = "MISSED"
		}
		if r.Target == 0 {
			target, verdict = "", ""
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", r.Work, quantity(r.Value, r.Unit), target, verdict)
	}
	return out.Flush()
}
