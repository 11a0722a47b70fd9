package envtest

import (
	"bytes"
	"math"
	"testing"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
)

// checkBatch plays env 2 of a threaded batch beside the same game alone, until
// its second episode is under way. The lone env is restored into a new batch
// from time to time, and the other is drawn and observed again.
func checkBatch(t *testing.T, setup *envs.Setup, config vector.Config) {
	const first, watched = 40, 2
	config.State, config.Envs, config.Threads = len(setup.Spec.State) > 0, 3, 3
	many := Drive(t, setup, config, first)
	config.Envs, config.Threads = 1, 1
	lone := Drive(t, setup, config, first+watched)
	for step, afterEnd := 1, 0; afterEnd < 5; step++ {
		checkFrame(t, many)
		if !bytes.Equal(many.Digest(watched), lone.Digest(0)) {
			t.Fatalf("step %d differs with the threads, the place in the batch, a restore, or a drawing", step)
		}
		if len(lone.Frame.Episodes) > 0 || afterEnd > 0 {
			afterEnd++
		}
		if step&(step-1) == 0 || step%51 == 0 {
			snapshot := must(lone.Snapshot())
			lone = Drive(t, setup, config, 999)
			check(lone.Restore(snapshot, lone.Frame))
			checkDrawing(t, many.Match(watched))
			check(many.Observe(many.Frame))
		}
		many.Wander()
		lone.Wander()
	}
	checkAllocations(t, lone)
}

func checkFrame(t *testing.T, d *Driver) {
	for i, p := range d.Played() {
		r := d.Frame.Roles[i]
		checkObservations(t, p, r.Obs, r.Active)
		for _, e := range d.Frame.Episodes {
			checkObservations(t, p, e.FinalObs[i], nil)
			if e.Terminated == e.Truncated {
				t.Fatalf("an episode ended with %+v", e.Outcome)
			}
		}
		for slot, reward := range r.Reward {
			if math.IsNaN(float64(reward)) || math.IsInf(float64(reward), 0) {
				t.Fatalf("%s row %d has the reward %v", p.Name, slot, reward)
			}
		}
		for at := 0; at < len(r.Mask); {
			for _, part := range p.Action.Parts {
				if !r.Mask[at] {
					t.Fatalf("%s: choice 0 of %s is masked", p.Name, part.Name)
				}
				at += part.Choices
			}
		}
		for _, code := range r.Refusal {
			if int(code) >= len(d.Setup().Spec.Refusals) {
				t.Fatalf("%s has the unnamed refusal %d", p.Name, code)
			}
		}
	}
	checkInside(t, "state", d.Setup().Spec.State, d.Frame.State, nil)
}

func checkObservations(t *testing.T, p vector.Played, obs envs.Observations, active []bool) {
	if p.DType == envs.Float32s {
		checkInside(t, p.Name, p.Observation, obs.Float32s(), active)
	} else {
		checkInside(t, p.Name, p.Observation, obs.Float64s(), active)
	}
}

// checkInside lets a value be zero, as those of an empty slot are, unless its
// row is known to be active.
func checkInside[T float32 | float64](t *testing.T, name string, space envs.Space, values []T, active []bool) {
	for row := 0; len(values) > 0; row++ {
		mayBeEmpty := active == nil || !active[row]
		for _, f := range space {
			for _, v := range values[:f.Size()] {
				if inside := v >= T(f.Low) && v <= T(f.High); !inside && (v != 0 || !mayBeEmpty) {
					t.Fatalf("%s: %s is %v, outside [%v, %v] or never written", name, f.Name, v, f.Low, f.High)
				}
			}
			values = values[f.Size():]
		}
	}
}

func checkDrawing(t *testing.T, m *vector.Match) {
	if _, ok := m.Env.(envs.Drawer); !ok {
		return
	}
	for _, from := range []envs.Viewpoint{{}, {OneAgent: true}} {
		s := envs.Draw(m.Env, from)
		if s.Width <= 0 || s.Height <= 0 || len(s.Legend) == 0 {
			t.Fatalf("the scene is %v by %v, with %d lines of legend", s.Width, s.Height, len(s.Legend))
		}
	}
}

func checkAllocations(t *testing.T, d *Driver) {
	d.Choose()
	step := func() { check(d.Step(d.Actions, d.Frame)) }
	// AllocsPerRun moves to one processor, whose sync.Pools must be warmed too.
	testing.AllocsPerRun(50, step)
	if perStep := testing.AllocsPerRun(50, step); perStep > 0 && !heap.RaceDetector {
		t.Errorf("a step allocates %v times", perStep)
	}
}
