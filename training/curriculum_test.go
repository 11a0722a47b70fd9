package training

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
)

// columnOf reads one column of a run's metrics, or nil if there is none of that name.
func columnOf(dir, name string) (cells []string) {
	rows := must(csv.NewReader(bytes.NewReader(read(dir, MetricsFile))).ReadAll())
	if i := slices.Index(rows[0], name); i >= 0 {
		for _, row := range rows[1:] {
			cells = append(cells, row[i])
		}
	}
	return cells
}

// goalsInPlay lists the goals of the first worker's games, once each has begun a new episode.
func goalsInPlay(t *testing.T, r *run) (goals []int) {
	check(t, r.iterate(t.Context(), 4000, schedule{}))
	for env := range r.workers[0].restart {
		goals = append(goals, r.workers[0].batch.Match(env).Setup.Params.Int("goal"))
	}
	return slices.Compact(slices.Sorted(slices.Values(goals)))
}

func TestACurriculumAdvancesOnHeldOutResultsAndResumes(t *testing.T) {
	dir := t.TempDir()
	// No game of the second stage can be finished, so the run stays there.
	stages := []string{"goal=1,2 finished>=0.9", "goal=50 limit=10 normalised >= 0.5"}
	job := must(NewJob(relay, small(func(s *Settings) { s.Curriculum, s.Evaluations = stages, 4 }), ""))
	notices := ""
	job.Notify = func(message string) { notices += message }
	status := must(Train(t.Context(), NewFolder(dir), job))
	if got := fmt.Sprint(columnOf(dir, "stage"), columnOf(dir, "stage_result")); got != "[1 2 2 2] [1 0 0 0]" || !strings.Contains(notices, "ended in stage 2") {
		t.Errorf("the stages and their results are %s, and the notices %q", got, notices)
	}
	if status.Best.Score < 6 || status.Best.Finished == 0 {
		t.Errorf("the best policy was not judged on goal=6: %+v", *status.Best)
	}
	if !strings.Contains(string(read(dir, CurveFile)), "stage 2") {
		t.Error("the curve does not mark the stage")
	}
	for curriculum, want := range map[string][]int{
		``: {50},
		`,"curriculum":["goal=1,2 finished>=0.9","goal=7 finished>=1"]`: {7},
		`,"curriculum":["goal=3,4 finished>=0.9"]`:                      {3, 4},
		`,"curriculum":[""]`: {6},
	} {
		r, end := started(copyOf(t, dir), `"steps":100000`+curriculum)
		if got := goalsInPlay(t, r); !slices.Equal(got, want) {
			t.Errorf("resumed with %s, it plays the goals %v; want %v", curriculum, got, want)
		}
		end()
	}
}

func TestPassingAStageChangesTheGamesInPlay(t *testing.T) {
	r := startedAnew(t, small(func(s *Settings) { s.Steps, s.Curriculum = 1e6, []string{"goal=2 finished>=0.5"} }))
	before := goalsInPlay(t, r)
	check(t, r.evaluate(t.Context()))
	if after := goalsInPlay(t, r); !slices.Equal(before, []int{2}) || !slices.Equal(after, []int{6}) {
		t.Errorf("the goals went from %v to %v", before, after)
	}
}

func TestAStageEndsWithItsShareOfTheRun(t *testing.T) {
	dir := t.TempDir()
	stages := []string{"goal=50 limit=10 finished>=0.5 share>=0.4", "goal=2 share>=0.7"}
	must(train(dir, small(func(s *Settings) { s.Curriculum, s.Evaluations = stages, 4 })))
	if got := fmt.Sprint(columnOf(dir, "stage")); got != "[1 2 3 3]" {
		t.Errorf("the stages are %s", got)
	}
}

// startedAnew starts a new run, and closes it when the test ends.
func startedAnew(t *testing.T, s Settings) *run {
	folder := NewFolder(t.TempDir())
	t.Cleanup(folder.lock.release)
	r := must(start(folder, must(NewJob(relay, s, ""))))
	t.Cleanup(r.close)
	return r
}

// An episode of this stage outlasts the runs below.
const endlessStage = "goal=1000 limit=100000 share>=0.99"

func TestAStageThatTheFirstRolloutWouldOverrunIsNotPlayed(t *testing.T) {
	r := startedAnew(t, small(func(s *Settings) { s.Curriculum = []string{"goal=1000 share>=0.2"} }))
	if goal := r.workers[0].batch.Match(0).Setup.Params.Int("goal"); goal != 6 {
		t.Errorf("the run begins with goal=%d", goal)
	}
}

func TestTheLastRolloutPlaysTheRunsOwnParametersHoweverLongAStagesEpisodes(t *testing.T) {
	r := startedAnew(t, small(func(s *Settings) { s.Curriculum, s.Stagger = []string{endlessStage}, 0 }))
	r.Notify = func(message string) { t.Error(message) }
	check(t, r.loop(t.Context()))
	if samples := r.workers[0].balancer.samples; samples[0] == 0 || samples[1] == 0 {
		t.Errorf("the run's own parameters and the stage gave %v samples", samples)
	}
}

func TestATimedRunLeavesAStageBeforeItsLastRollout(t *testing.T) {
	r := startedAnew(t, small(func(s *Settings) { s.Minutes, s.Curriculum, s.Stagger = 60, []string{endlessStage}, 0 }))
	check(t, r.learn(t.Context()))
	if r.playedOwnParams() || r.nextRolloutTime == 0 {
		t.Fatalf("the first rollout was of stage %d, and the next is allowed %v", r.stageNumber(), r.nextRolloutTime)
	}
	r.nextRolloutTime = time.Hour
	if limit := newEvaluationBudget(r.deadline).forNext(r.nextRolloutTime); limit > 0 {
		t.Errorf("an evaluation may take %v of the last rollout's time", limit)
	}
	check(t, r.learn(t.Context()))
	if !r.playedOwnParams() {
		t.Error("the last rollout was not of the run's own parameters")
	}
}

func TestARunThatEndsInAStageAdvisesOnlyWhatWouldHelp(t *testing.T) {
	for stage, want := range map[string]string{endlessStage: "them; train longer", "goal=1 finished>=1": "them; lower that threshold"} {
		r, notice := startedAnew(t, small(func(s *Settings) { s.Curriculum = []string{stage} })), ""
		r.Notify = func(message string) { notice = message }
		r.notifyOfUnfinishedCurriculum()
		if !strings.Contains(notice, "ended in stage 1") || !strings.Contains(notice, want) {
			t.Errorf("%s gives %q; want %q", stage, notice, want)
		}
	}
}

func TestOnlyDefaultStagesAreLeftOutWhereTheyDoNotFit(t *testing.T) {
	entry := must(builtin.Catalog.Find("chemotaxis"))
	entry.Training = catalog.Training{Flags: catalog.Flags{"curriculum": []string{"size=5 share>=0.1", "size=9 share>=0.2"}}}
	for _, params := range [][]string{{"size=7"}, {"size=7", "view=grid"}, {"size=7", "view=grid", "side=7"}} {
		job := must(NewJob(entry, must(settingsFor(NewFolder(""), entry, `"envs":1`, params...)), ""))
		if !slices.Equal(job.Curriculum, []string{"size=5 share>=0.1"}) {
			t.Errorf("with %s the stages are %q", params, job.Curriculum)
		}
	}
	if job := must(NewJob(entry, must(settingsFor(NewFolder(""), entry, `"envs":1`)), "learned")); len(job.Curriculum) > 0 {
		t.Errorf("a run that starts from trained networks has the stages %q", job.Curriculum)
	}
	named := must(settingsFor(NewFolder(""), entry, `"curriculum":["size=9 share>=0.2"]`, "view=grid", "size=7", "side=7"))
	if _, err := NewJob(entry, named, ""); err == nil || !strings.Contains(err.Error(), "side is 7") {
		t.Errorf("the user's own stage gives %v", err)
	}
}

func TestDefaultStagesGiveWayToTheUsersParameters(t *testing.T) {
	entry := must(builtin.Catalog.Find("chemotaxis"))
	stages := []string{"size=5 charge=1 share>=0.1", "charge=2 share>=0.3", "size=9 budget=50 share>=0.9", "size=7 finished>=0.9"}
	entry.Training = catalog.Training{Flags: catalog.Flags{"curriculum": stages}}
	for param, want := range map[string][]string{
		"goal=3":     stages,
		"size=12":    stages[:2],
		"charge=0.5": {"size=5 share>=0.1", stages[2], stages[3]},
	} {
		job := must(NewJob(entry, must(settingsFor(NewFolder(""), entry, `"envs":1`, param)), ""))
		if !slices.Equal(job.Curriculum, want) {
			t.Errorf("with %s the stages are %q", param, job.Curriculum)
		}
	}
}

func TestASpentBudgetForRacesStopsNeitherTheStagesNorFinishedGames(t *testing.T) {
	r := startedAnew(t, small(func(s *Settings) {
		s.Params, s.Evaluations, s.Curriculum = []string{"goal=2"}, 4, []string{"goal=1 finished>=0.5", "goal=1,2 finished>=0.5"}
	}))
	r.races.spent = 1e9
	if result := must(r.score(t.Context(), r.own(), r.policy())); result.Episodes != r.Episodes {
		t.Errorf("%d games were played, and %v of them finished", result.Episodes, result.Finished)
	}
	check(t, r.loop(t.Context()))
	if r.stage != 2 || len(r.history) != 1 {
		t.Errorf("the run ends in stage %d, with %d evaluations", r.stageNumber(), len(r.history))
	}
}

func TestABadStageIsRefusedWithItsCause(t *testing.T) {
	for stage, want := range map[string]string{
		"goal=2": "then a threshold", "finished>=0.5": "has parameters", "goal=2 score>=1": "one threshold", "goal=2 finished>=90": "0 to 1",
		"goal=2 finished>=0.1 normalised>=0.1": "one threshold", "gaol=2 finished>=1": "gaol", "easy finished>=1": "name=value",
		"goal=2 share>=1": "less than 1", "goal=2 share>=0.1 share>=0.2": "one threshold",
		"view=full finished>=1": "view=full",
	} {
		if _, err := train(t.TempDir(), small(func(s *Settings) { s.Curriculum = []string{stage} })); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", stage, err, want)
		}
	}
	if got, want := splitStage(" map=my maps/a.map  size=9 finished >=1"), []string{"map=my maps/a.map", "size=9", "finished >=1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStageThatWouldNeverBePlayedIsRefused(t *testing.T) {
	for first, refused := range map[string]bool{"goal=1 share>=0.5": true, "goal=1 share>=0.3": true, "goal=1 share>=0.2": false, "goal=1 finished>=0.9 share>=0.5": false} {
		_, err := command(t.Context(), NewFolder(t.TempDir()), relay, fmt.Sprintf(`"steps":1,"envs":1,"episodes":1,"curriculum":[%q,"goal=2 share>=0.3"]`, first))
		if errors.Is(err, ErrUnusedSetting) != refused {
			t.Errorf("after %q, the error is %v", first, err)
		}
	}
}

func TestARunSaysHowToDropStagesThatTheUserDidNotName(t *testing.T) {
	const advice = "--curriculum ''"
	entry, dir := relay, t.TempDir()
	entry.Training = catalog.Training{Flags: catalog.Flags{"curriculum": []string{"goal=1 share>=0.5"}, "steps": 1, "envs": 1, "episodes": 1}}
	must(command(t.Context(), NewFolder(dir), entry, ""))
	resumed := must(settingsFor(must(ResumeFolder(dir)), entry, `"steps":9`))
	resumed.Curriculum = []string{"gaol=1 share>=0.5"}
	if _, err := NewJob(entry, resumed, ""); !strings.Contains(fmt.Sprint(err), advice) {
		t.Errorf("a saved stage that does not fit gives %v", err)
	}
}
