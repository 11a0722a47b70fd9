package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"hamelin/envs"
)

// Profile holds a case's measurements. It marshals as `hamelin bench GAME --json`.
type Profile struct {
	Game    string      `json:"game"`
	Params  envs.Params `json:"params"`
	Policy  string      `json:"policy"`
	Envs    int         `json:"envs"`
	Threads int         `json:"threads"`

	OpenSeconds   float64   `json:"open_seconds"`
	Step          Steps     `json:"step,omitzero"`
	PolicyStep    Steps     `json:"policy_step,omitzero"`
	RulesRate     float64   `json:"rules_ticks_per_second,omitzero"`
	ResetSeconds  float64   `json:"reset_seconds,omitzero"`
	Snapshot      Snapshots `json:"snapshot,omitzero"`
	RenderSeconds float64   `json:"render_seconds,omitzero"`
	Memory        Memory    `json:"memory,omitzero"`
}

// part is one measurement of a profile.
type part struct {
	name    string
	measure func(ctx context.Context, c *Case, p *Profile) error
}

// into makes a part that stores a measurement in a field.
func into[T any](name string, measure func(*Case, context.Context) (T, error), field func(*Profile) *T) part {
	return part{name, func(ctx context.Context, c *Case, p *Profile) (err error) {
		*field(p), err = measure(c, ctx)
		return err
	}}
}

var parts = []part{
	into("step", (*Case).RandomSteps, func(p *Profile) *Steps { return &p.Step }),
	into("policy_step", (*Case).PolicySteps, func(p *Profile) *Steps { return &p.PolicyStep }),
	into("rules", (*Case).RulesRate, func(p *Profile) *float64 { return &p.RulesRate }),
	into("reset", (*Case).ResetSeconds, func(p *Profile) *float64 { return &p.ResetSeconds }),
	into("snapshot", (*Case).Snapshots, func(p *Profile) *Snapshots { return &p.Snapshot }),
	into("render", (*Case).RenderSeconds, func(p *Profile) *float64 { return &p.RenderSeconds }),
	into("memory", (*Case).Memory, func(p *Profile) *Memory { return &p.Memory }),
}

// Parts names the measurements that Profile can take.
func Parts() []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.name
	}
	return names
}

// Profile takes the named measurements.
func (c *Case) Profile(ctx context.Context, names []string) (*Profile, error) {
	for _, name := range names {
		if !slices.Contains(Parts(), name) {
			return nil, fmt.Errorf("unknown measurement %.80q; allowed: %s", name, strings.Join(Parts(), ", "))
		}
	}
	p := &Profile{Game: c.Setup.Game.Name, Params: c.Setup.Params.Printable(), Policy: c.Policy.Name, Envs: c.Batch.Envs,
		Threads: min(cmp.Or(c.Batch.Threads, runtime.GOMAXPROCS(0)), c.Batch.Envs), OpenSeconds: c.OpenSeconds}
	for _, part := range parts {
		if !slices.Contains(names, part.name) {
			continue
		}
		if err := part.measure(ctx, c, p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// WriteText prints the measurements that were taken.
func (p *Profile) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(out, p.Game)
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		fmt.Fprintf(out, " %s=%v", name, p.Params[name])
	}
	fmt.Fprintf(out, "\nenvs: %d, threads: %d\n\n", p.Envs, p.Threads)
	line := func(name string, value float64, unit, remark string) {
		if value > 0 {
			fmt.Fprintf(out, "%s\t%s\t%s\n", name, quantity(value, unit), remark)
		}
	}
	rates := func(s Steps) string {
		return quantity(s.EnvRate, "env-steps/s") + ", " + quantity(s.AgentRate, "agent-steps/s")
	}
	line("step, random actions", p.Step.Seconds, "s", rates(p.Step))
	line("step, "+p.Policy+"'s actions", p.PolicyStep.Seconds, "s", rates(p.PolicyStep))
	line("rules alone", p.RulesRate, "ticks/s", "one core, on the game's own clock")
	line("reset", p.ResetSeconds, "s", "one env")
	line("snapshot", p.Snapshot.SaveSeconds, "s", "the batch, "+quantity(float64(p.Snapshot.Bytes), "B"))
	line("restore", p.Snapshot.RestoreSeconds, "s", "the batch")
	line("render", p.RenderSeconds, "s", fmt.Sprintf("one env, %d pixels", PictureSide))
	line("open", p.OpenSeconds, "s", "with loading the map")
	line("memory", p.Memory.InBatch, "B", "one game with its buffers; "+quantity(p.Memory.Rules, "B")+" without")
	return out.Flush()
}

// quantity gives three digits and a metric prefix: 1.25 ms, or 3.2M ticks/s.
func quantity(value float64, unit string) string {
	prefixes, at := []string{"n", "µ", "m", "", "k", "M", "G"}, 3
	for ; value >= 999.5 && at < len(prefixes)-1 && unit != "s"; at++ {
		value /= 1000
	}
	for ; value > 0 && value < 0.9995 && at > 0 && unit == "s"; at-- {
		value *= 1000
	}
	if len(unit) > 1 {
		return fmt.Sprintf("%.3g%s %s", value, prefixes[at], unit)
	}
	return fmt.Sprintf("%.3g %s%s", value, prefixes[at], unit)
}
