package vector_test

import (
	"bytes"
	"errors"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

func TestRestoreBringsBackParamsAndSeedStreams(t *testing.T) {
	d := envtest.Drive(t, relay(t, envs.Params{"limit": 5}), vector.Config{Envs: 2}, 0)
	d.Wander()
	snapshot, err := d.Snapshot()
	wantNoError(t, err)
	other := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 77)
	wantNoError(t, other.Restore(snapshot, other.Frame))
	for step := range 50 {
		d.Wander()
		other.Wander()
		if !bytes.Equal(d.Digest(1), other.Digest(1)) {
			t.Fatalf("step %d differs after the restore", step)
		}
	}
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0)
	snapshot, err := d.Snapshot()
	wantNoError(t, err)
	d.Wander()
	before, _ := d.Snapshot()
	for i := range snapshot {
		flipped := bytes.Clone(snapshot)
		flipped[i] ^= 4
		wantError(t, d.Restore(flipped, d.Frame), "snapshot")
		wantError(t, d.Restore(snapshot[:i], d.Frame), "snapshot")
	}
	if after, _ := d.Snapshot(); !bytes.Equal(before, after) {
		t.Error("a refused restore changed the envs")
	}
}

func TestWhatMakesNewEnvsCanBeInterruptedAnywhere(t *testing.T) {
	const never = 1 << 30
	checksLeft := never
	config := vector.Config{Envs: 3, Threads: 1, Interrupted: func() bool {
		checksLeft--
		return checksLeft < 0
	}}
	d := envtest.Drive(t, relay(t, nil), config, 0)
	snapshot, err := d.Snapshot()
	wantNoError(t, err)
	d.Wander()
	before, _ := d.Snapshot()
	for checks := range 2 * config.Envs {
		checksLeft = checks
		if err := d.Restore(snapshot, d.Frame); !errors.Is(err, vector.ErrInterrupted) {
			t.Fatalf("a restore stopped after %d checks gives %v", checks, err)
		}
		checksLeft = never
		if after, _ := d.Snapshot(); !bytes.Equal(before, after) {
			t.Fatalf("a restore stopped after %d checks changed the envs", checks)
		}
	}
	checksLeft = 1
	if _, err := vector.NewBatch(relay(t, nil), config); !errors.Is(err, vector.ErrInterrupted) {
		t.Errorf("an interrupted NewBatch gives %v", err)
	}
}

func TestASnapshotOfAnotherBatchIsRefused(t *testing.T) {
	snapshot, err := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0).Snapshot()
	wantNoError(t, err)
	for want, config := range map[string]vector.Config{
		"3 envs":         {Envs: 3},
		"starter=greedy": {Envs: 2, Roles: []string{"runner"}, Others: perfect},
	} {
		d := envtest.Drive(t, relay(t, nil), config, 0)
		wantError(t, d.Restore(snapshot, d.Frame), "2 envs", want)
	}
}

func TestARestoredEpisodePastMaxStepsIsTruncatedNext(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1}, 0)
	for range 3 {
		d.Wander()
	}
	snapshot, err := d.Snapshot()
	wantNoError(t, err)
	for _, bound := range []int{2, 3} {
		short := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1, MaxSteps: bound}, 0)
		wantNoError(t, short.Restore(snapshot, short.Frame))
		short.Wander()
		if !short.Frame.Truncated[0] {
			t.Errorf("step 4 goes on with max_steps %d", bound)
		}
	}
}
