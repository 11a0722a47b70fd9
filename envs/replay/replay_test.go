package replay

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/scene"
	"hamelin/envs/vector"
)

var games = append(catalog.Catalog{{Game: envtest.Relay, Policies: envtest.RelayPolicies}}, builtin.Catalog...)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stage(game, policy string, params envs.Params) (*envs.Setup, envs.JointPolicy) {
	entry := must(games.Find(game))
	return must(entry.Game.Configure(params)), must(catalog.ParsePolicy(entry, policy, catalog.Among(nil)))
}

func record(game, policy string, params envs.Params) *Replay {
	setup, team := stage(game, policy, params)
	return must(Record(context.Background(), setup, team, 7))
}

func reloaded(r *Replay) *Replay { return must(Load(context.Background(), must(r.Save()), games.Game)) }

func TestSeekingShowsWhatTheMatchShowed(t *testing.T) {
	const watched = 100
	for _, entry := range games {
		for _, policy := range []string{"greedy", "random"} {
			setup, team := stage(entry.Game.Name, policy, nil)
			match, recorder, err := NewMatch(setup, team)
			match.Reset(3)
			if err != nil {
				t.Fatal(err)
			}
			var shown []*scene.Scene
			for ended := false; len(shown) < watched && !ended; ended = match.Tick() {
				if match.Env.Outcome().Clock == len(shown) {
					shown = append(shown, new(scene.Scene))
					match.Env.(envs.Drawer).Draw(shown[len(shown)-1], envs.Viewpoint{})
				}
			}
			p := must(reloaded(must(recorder.Current())).Verify(t.Context()))
			for _, clock := range rand.New(rand.NewPCG(1, 2)).Perm(min(len(shown), p.Replay.Outcome.Clock)) {
				if err := p.Seek(t.Context(), clock); err != nil || !reflect.DeepEqual(p.Scene(envs.Viewpoint{}), shown[clock]) {
					t.Fatalf("%s with %s looks different at time %d (error: %v)", entry.Game.Name, policy, clock, err)
				}
			}
		}
	}
}

func TestSavedStatesStayWithinTheirBudget(t *testing.T) {
	p := must(record("relay", "idle", envs.Params{"limit": 1000}).Verify(t.Context()))
	before := len(p.keyframes)
	p.keyframeBytes = maxKeyframeBytes
	if err := p.addKeyframe(); err != nil || len(p.keyframes) > before/2+1 || p.keyframeBytes > maxKeyframeBytes {
		t.Fatalf("%d states became %d, of %d bytes (error: %v)", before, len(p.keyframes), p.keyframeBytes, err)
	}
	if err := p.Seek(t.Context(), 40); err != nil || p.Env.Outcome().Clock != 40 {
		t.Errorf("seeking 40 reached %d (error: %v)", p.Env.Outcome().Clock, err)
	}
}

// batchOfOne has the caller play Relay's runners, who never move.
func batchOfOne(t *testing.T, params envs.Params) (*vector.Batch, *vector.Frame, *Recorder, func()) {
	setup, team := stage("relay", "random", params)
	batch := must(vector.NewBatch(setup, vector.Config{Envs: 1, Roles: []string{"runner"}, Others: team}))
	t.Cleanup(batch.Close)
	frame, recorder := batch.NewFrame(nil), &Recorder{}
	batch.Match(0).Observer = recorder
	if err := batch.Reset(vector.Restart{Seed: new(uint64(5))}, frame); err != nil {
		t.Fatal(err)
	}
	return batch, frame, recorder, func() {
		if err := batch.Step([][]float64{make([]float64, batch.ActionRows(0))}, frame); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnEpisodeThatBeganFromARestoreReplays(t *testing.T) {
	batch, frame, recorder, step := batchOfOne(t, envs.Params{"slots": 50})
	for range 5 {
		step()
	}
	if err := batch.Restore(must(batch.Snapshot()), frame); err != nil {
		t.Fatal(err)
	}
	for step(); len(frame.Episodes) == 0; {
		step()
	}
	p := must(reloaded(must(recorder.Latest())).Verify(t.Context()))
	if p.First() != 5 || p.Env.Outcome() != frame.Episodes[0].Outcome {
		t.Errorf("the replay runs from %d to %+v; the episode from 5 to %+v", p.First(), p.Env.Outcome(), frame.Episodes[0].Outcome)
	}
}

func TestAnEpisodeThatOutgrewItsRosterIsTheLatest(t *testing.T) {
	_, frame, recorder, step := batchOfOne(t, envs.Params{"slots": 2})
	for len(frame.Episodes) == 0 {
		step()
	}
	latest := must(reloaded(must(recorder.Latest())).Verify(t.Context())).Replay
	if e := frame.Episodes[0]; e.Reason == "" || latest.Seed != e.Seed || latest.Outcome.Clock != e.Clock {
		t.Errorf("the latest is %v; the episode was %+v", latest, e)
	}
	if must(recorder.Current()).Seed == latest.Seed {
		t.Error("the current episode is still the old one")
	}
}

func TestRecordingStopsAtItsLimit(t *testing.T) {
	_, _, recorder, step := batchOfOne(t, nil)
	recorder.Limit = 10
	for range 5 {
		step()
	}
	r, err := recorder.Current()
	if p := must(r.Verify(t.Context())); err == nil || p.Env.Outcome().Clock >= 5 {
		t.Errorf("it went on to %v (error: %v)", r, err)
	}
}

func TestWorkStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	setup, team := stage("relay", "idle", nil)
	_, recording := Record(ctx, setup, team, 1)
	_, playing := record("relay", "idle", nil).Verify(ctx)
	if !errors.Is(recording, context.Canceled) || !errors.Is(playing, context.Canceled) {
		t.Errorf("recording gave %v, and playing %v", recording, playing)
	}
}

func TestWrongReplaysAreRefused(t *testing.T) {
	good := record("relay", "greedy", nil)
	file := must(good.Save())
	edited := func(edit func(*Replay)) []byte {
		r := *good
		r.log = slices.Clone(r.log)
		edit(&r)
		return must(r.Save())
	}
	otherGame := func(edit func(*envs.Game)) []byte {
		game := *envtest.Relay
		edit(&game)
		return edited(func(r *Replay) { r.Setup = &envs.Setup{Game: &game} })
	}
	for want, file := range map[string][]byte{
		"not a Hamelin replay": []byte("GIF89a"),
		"damaged or cut short": file[:len(file)-1],
		"limit of 128 MB":      must(seal(make([]byte, MaxBytes+1))),
		"unknown game":         otherGame(func(g *envs.Game) { g.Name = "chess" }),
		"relay version 9":      otherGame(func(g *envs.Game) { g.Version = 9 }),
		"was recorded with":    edited(func(r *Replay) { r.Outcome.Score++ }),
		"after the episode's":  edited(func(r *Replay) { r.log = append(r.log, endOfTick) }),
		"mid-tick":             edited(func(r *Replay) { r.log = r.log[:len(r.log)-1] }),
		"out of turn":          edited(func(r *Replay) { r.log = actionLog{}.withActions(1, []float64{0}) }),
		"more roles":           edited(func(r *Replay) { r.log = actionLog{}.withActions(2, nil) }),
		"send is NaN":          edited(func(r *Replay) { r.log = actionLog{}.withActions(0, []float64{math.NaN()}) }),
		"starting state":       edited(func(r *Replay) { r.start = []byte{1} }),
	} {
		r, err := Load(t.Context(), file, games.Game)
		if err == nil {
			_, err = r.Verify(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAReplayCarriesItsMap(t *testing.T) {
	source := envs.Source{Name: "gone.map", Files: map[string][]byte{"gone.map": []byte("5\n1 1 5 5\n3 3\n")}}
	r := reloaded(record("chemotaxis", "greedy", envs.Params{"map": source}))
	if _, err := r.Verify(t.Context()); err != nil || !reflect.DeepEqual(r.Setup.Params.Source("map"), source) {
		t.Errorf("the map is %+v (error: %v)", r.Setup.Params.Source("map"), err)
	}
}

// The fixtures pin the format and the rules, on every processor. They are
// released, and are never written again. These made them:
//
//	hamelin record pipers field=60 rats=40 pipers=3 wander=true --seed 7 --out pipers.replay
//	hamelin record chemotaxis map=rooms size=24 --seed 7 --out chemotaxis.replay
//	hamelin record rescue map=town fires=8 --seed 7 --out rescue.replay
func TestRecordedEpisodesReachTheirOutcomes(t *testing.T) {
	for _, game := range []string{"relay", "pipers", "chemotaxis", "rescue"} {
		t.Run(game, func(t *testing.T) {
			r, err := Load(t.Context(), must(os.ReadFile("testdata/"+game+".replay")), games.Game)
			if err == nil {
				_, err = r.Verify(t.Context())
			}
			if err != nil || r.Seed != 7 || !r.Outcome.Terminated {
				t.Errorf("got %v (error: %v)", r, err)
			}
		})
	}
}

// FuzzLoad also parses its input as a body, since no mutation gets past the checksum.
func FuzzLoad(f *testing.F) {
	whole := record("relay", "random", nil)
	resumed := *whole
	resumed.start, resumed.log = must(save(whole.Setup, must(whole.Verify(f.Context())).Env)), nil
	for _, r := range []*Replay{whole, &resumed} {
		body, _, err := unseal(must(r.Save()))
		f.Add(must(body, err))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = Load(context.Background(), body, games[:1].Game)
		r, err := parse(body, games[:1].Game)
		if err != nil {
			return
		}
		_ = new(*r).migrate(t.Context())
		p, err := r.Verify(t.Context())
		if err != nil {
			return
		}
		end := must(save(r.Setup, p.Env))
		if err := errors.Join(p.Seek(t.Context(), 0), p.Seek(t.Context(), math.MaxInt)); err != nil || !bytes.Equal(end, must(save(r.Setup, p.Env))) {
			t.Errorf("the replay ends differently the second time (error: %v)", err)
		}
	})
}

func TestARaceThatWasCutShortShowsNoScore(t *testing.T) {
	for want, params := range map[string]envs.Params{
		"with no score":              {"slots": 1, "limit": 500},
		"unfinished at 4, score 4 (": {"limit": 4},
	} {
		_, frame, recorder, step := batchOfOne(t, params)
		for len(frame.Episodes) == 0 {
			step()
		}
		loaded := must(Load(t.Context(), must(must(recorder.Latest()).Save()), games.Game))
		if got := loaded.String(); !strings.Contains(got, want) || strings.Contains(got, "500") {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

// FuzzMigrate needs the real games, whose views give the actions of format 1 their meaning.
func FuzzMigrate(f *testing.F) {
	for _, name := range []string{"pipers-learned", "chemotaxis-mixed", "rescue-mixed", "rescue-resumed"} {
		body, _, err := unseal(must(os.ReadFile("../../catalog/builtin/testdata/" + name + "-v1.replay")))
		f.Add(must(body, err))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		r, err := parse(body, games.Game)
		if err != nil || r.Setup.Spec.EnvBytes > 16<<20 || r.migrate(t.Context()) != nil {
			return
		}
		if _, err := Load(t.Context(), must(r.Save()), games.Game); err != nil {
			t.Errorf("the migrated replay does not survive saving: %v", err)
		}
	})
}
