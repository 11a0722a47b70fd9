package training

import (
	"math"
	"slices"
	"testing"

	"hamelin/training/ppo"
)

func near[T float32 | float64](got, want []T) bool {
	return slices.EqualFunc(got, want, func(a, b T) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

func TestWorkedSchedule(t *testing.T) {
	s := Settings{Imitate: 0.2, ImitationRate: 0.04, Rate: 0.01, Anchor: 0.4, Entropy: 0.1, ValueWeight: 2, Clip: 0.3}
	// Each row holds the weights of PPO, imitation and entropy, then the rate and beta.
	for done, want := range map[float64][]float64{
		0:     {0, 1, 0.1, 0.04, 1},
		0.025: {0, 1, 0.1, 0.035, 0.5},
		0.1:   {0, 1, 0.1, 0.02, 0},
		0.2:   {1, 0.4, 0.1, 0.001, 0},
		0.204: {1, 0.398, 0.0995, 0.006, 0},
		0.6:   {1, 0.2, 0.05, 0.005, 0},
		0.999: {1, 0.008, 0.002, 0.0002, 0},
	} {
		now := s.scheduleAt(done)
		got := []float64{float64(now.Policy), float64(now.Imitation), float64(now.Entropy), now.rate, now.beta}
		if !near(got, want) || now.Value != 2 || now.Clip != 0.3 {
			t.Errorf("at %v of the run: got %+v, want %v", done, now, want)
		}
	}
}

func TestTheLossSeesStandardisedAdvantagesInEachSetup(t *testing.T) {
	tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Params = []string{"goal=2,20"} }))
	check(t, tr.iterate(t.Context(), 1000, tr.scheduleAt(0)))
	// The shards still hold the samples of the last role.
	var counts, sums, squares [2]float64
	for _, sh := range tr.shards {
		for _, s := range sh.shuffled {
			counts[s.Group]++
			sums[s.Group] += float64(s.Advantage)
			squares[s.Group] += float64(s.Advantage * s.Advantage)
		}
	}
	got := []float64{sums[0] / counts[0], sums[1] / counts[1], squares[0] / counts[0], squares[1] / counts[1]}
	if !near(got, []float64{0, 0, 1, 1}) {
		t.Errorf("the means and the variances are %v", got)
	}
}

// Two shards have a sample each. A network of zeros misses their returns by 3 and
// by 5, so at a weight of 1/2 the mean gradient of the value's bias is -4.
func TestWorkedUpdate(t *testing.T) {
	for maxNorm, clipped := range map[float64]float32{100: -4, 0.5: -0.5} {
		tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Epochs, s.MaxNorm = 1, maxNorm }))
		policy := tr.learners[0].policy
		clear(policy.Weights)
		for i, sh := range tr.shards {
			sh.take([]*ppo.Sample{{Observation: []float32{0}, Return: float32(3 + 2*i), StartsSequence: true}})
		}
		check(t, tr.update(t.Context(), 0, 2, 2, schedule{Objective: ppo.Objective{Value: 0.5}, rate: 0.25}))
		valueBias := func(vector []float32) float32 { return policy.Matrices(vector)["head.bias"].Row(0)[2] }
		got := []float32{valueBias(policy.adam.Mean), valueBias(policy.Weights)}
		if want := []float32{0.1 * clipped, 0.25}; !near(got, want) {
			t.Errorf("with --max-norm %v, Adam's mean and the bias are %v; want %v", maxNorm, got, want)
		}
	}
}

// An idle starter never sends a runner, so a policy that is anchored to it cannot win.
func TestTheAnchorHoldsPPOToTheTeacher(t *testing.T) {
	for _, c := range []struct {
		teacher          string
		anchor, finished float64
	}{{"idle", 0, 1}, {"idle", 100, 0}, {"greedy", 100, 1}} {
		s := small(func(s *Settings) { s.Steps, s.Evaluations, s.Teacher, s.Anchor = 30_000, 1, c.teacher, c.anchor })
		if status := must(train(t.TempDir(), s)); status.Latest.Finished != c.finished {
			t.Errorf("%+v gives %+v", c, *status.Latest)
		}
	}
}

func TestPortionsAreEvenAndMadeOfWholeSequences(t *testing.T) {
	var samples []*ppo.Sample
	for _, length := range []int{4, 1, 2, 4, 2, 3, 2} {
		for i := range length {
			samples = append(samples, &ppo.Sample{StartsSequence: i == 0})
		}
	}
	var lengths []int
	for i := range 3 {
		lengths = append(lengths, len(portion(samples, i, 3)))
	}
	if want := []int{7, 6, 5}; !slices.Equal(lengths, want) {
		t.Errorf("got %v, want %v", lengths, want)
	}
}

func TestSOAPLearnsAndResumesWithEitherOptimiser(t *testing.T) {
	dir := t.TempDir()
	status := must(train(dir, small(func(s *Settings) { s.Steps, s.Optimiser, s.Critic = 30_000, SOAP, true })))
	for _, changes := range []string{`"steps":33000`, `"steps":36000,"optimiser":"adam"`} {
		if resumed := must(resume(dir, changes)); status.Latest.Finished != 1 || resumed.Latest.Finished != 1 {
			t.Errorf("%+v, and after resuming with %s, %+v", *status.Latest, changes, *resumed.Latest)
		}
	}
}
