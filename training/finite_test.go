package training

import (
	"bytes"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"hamelin/envs"
)

// spoiltRules makes relays that add something to the starter's rewards.
type spoiltRules struct {
	envs.Rules
	extra *float32
}

func (r spoiltRules) NewEnv() envs.Env {
	env := r.Rules.NewEnv()
	return spoiltEnv{env, env.(envs.TurnBased), r.extra}
}

type spoiltEnv struct {
	envs.Env
	envs.TurnBased
	extra *float32
}

func (e spoiltEnv) CollectRewards(role int, into *envs.Rewards) {
	e.Env.CollectRewards(role, into)
	if role == 0 {
		into.Reward[0] += *e.extra
	}
}

func TestARewardThatIsNotFiniteEndsTheRunAndKeepsItsFiles(t *testing.T) {
	var extra float32
	entry, game := relay, *relay.Game
	entry.Game, game.Open = &game, func(p envs.Params) (envs.Rules, error) {
		return spoiltRules{must(relay.Game.Open(p)), &extra}, nil
	}
	folder, job := NewFolder(t.TempDir()), must(NewJob(entry, small(nil), ""))
	files := func() []byte {
		return append(must(os.ReadFile(folder.Path(LatestFile))), must(os.ReadFile(folder.Path(PolicyFile)))...)
	}
	var good []byte
	job.Watch = func(s Status) {
		if s.Evaluated {
			good, extra = files(), float32(math.NaN())
		}
	}
	_, err := Train(t.Context(), folder, job)
	if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "role starter") || !strings.Contains(err.Error(), "reward of NaN") {
		t.Fatalf("the run ends with %v", err)
	}
	if !bytes.Equal(files(), good) {
		t.Error("the last good checkpoints were replaced")
	}
	must(command(t.Context(), must(ResumeFolder(folder.dir)), relay, ""))
}

func TestALossThatIsNotFiniteIsNamedBeforeAnyStep(t *testing.T) {
	tr := newTestTrainer(t, relay, small(nil))
	policy := tr.learners[0].policy
	for i := range policy.Weights {
		policy.Weights[i] = 1e30
	}
	err := tr.iterate(t.Context(), 1000, tr.scheduleAt(0))
	if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "the value loss is") || policy.adam.Steps > 0 {
		t.Errorf("after %d steps of the optimiser it gives %v", policy.adam.Steps, err)
	}
}
