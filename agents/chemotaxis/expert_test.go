package chemotaxis

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/internal/archive"
)

var wholeTable = flag.Bool("table", false, "play every row of the class table, which takes over a minute")

func TestExpertMeetsTheBoundInDefaultGames(t *testing.T) {
	if finished, ratio := play(t, "expert", nil, 100); finished < 1 || ratio > 1.005 {
		t.Errorf("finished %.2f of the games, at %.3f times the bound", finished, ratio)
	}
}

func TestExpertIsNoWorseThanGreedyInOddGames(t *testing.T) {
	for _, params := range []envs.Params{
		{"budget": 0, "size": 12}, {"budget": 1, "size": 8}, {"budget": 8}, {"size": 2}, {"goal": 1}, {"limit": 30},
		{"period": 1, "goal": 50}, {"period": 300, "goal": 3}, {"size": 40},
	} {
		games := 8
		if params["budget"] == 0 {
			// Luck decides these, and they cost no planning.
			games = 200
		}
		_, greedy := play(t, "greedy", params, games)
		if _, expert := play(t, "expert", params, games); expert > greedy {
			t.Errorf("%v: the expert takes %.2f times the bound, and greedy %.2f", params, expert, greedy)
		}
	}
}

func TestExpertPlansALongGameInParts(t *testing.T) {
	if finished, ratio := play(t, "expert", envs.Params{"map": "rooms", "goal": 15_000, "budget": 100_000}, 1); finished < 1 || ratio > 1.01 {
		t.Errorf("finished %v, at %.3f times the bound", finished, ratio)
	}
}

// meddled plays default games in which the expert controller's drop is withheld
// whenever skip says so, and returns what play does.
func meddled(t *testing.T, agents string, games int, skip func(turn int) bool) (finished, ratio float64) {
	m := newMatch(t, "expert", nil)
	lineup, _ := envs.Team{Recruit: Kit.Policies[agents]}.Lineup(m.Setup, 0)
	m = envs.NewMatch(m.Setup, lineup)
	player, _ := Kit.Policies["expert"](m.Setup, 0)
	adviser, action := player.New(m.Env), make([]float64, 5)
	for seed := range uint64(games) {
		m.Reset(seed)
		adviser.Start(seed)
		for turn := 1; !m.Ended(); turn++ {
			if adviser.Decide(action); skip(turn) {
				clear(action)
			}
			m.Act(0, envs.Full, action)
			m.Tick()
			m.Tick()
		}
		o := m.Env.Outcome()
		if ratio += o.Score / o.Bound; o.Terminated {
			finished++
		}
	}
	return finished / float64(games), ratio / float64(games)
}

func TestExpertRecoversFromIgnoredAdvice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, skip := range map[string]func(int) bool{
		"at first":     func(turn int) bool { return turn <= 8 },
		"now and then": func(int) bool { return random.IntN(10) == 0 },
	} {
		if _, ratio := meddled(t, "expert", 40, skip); ratio > 1.2 {
			t.Errorf("ignored %s, it takes %.2f times the bound", name, ratio)
		}
	}
}

func TestExpertLeadsGreedyAgents(t *testing.T) {
	if finished, _ := meddled(t, "greedy", 400, func(int) bool { return false }); finished < 0.95 {
		t.Errorf("finished %.3f of the games", finished)
	}
}

func TestEveryByteLeadsToAnOpenCell(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 256 * 15 * 4 {
		s := game.Sense{Memory: byte(i), Exits: game.Exits(1+i/256%15) << game.North, Random: int32(random.Uint32())}
		for colour := range s.Levels {
			for m := range s.Levels[colour] {
				if m == 0 || s.Exits.Has(game.Move(m)) {
					s.Levels[colour][m] = []float64{0, 0, 0.01, 0.2, random.Float64(), 1}[random.IntN(6)]
				}
			}
		}
		if move, memory := expertInstinct(&s); !s.Exits.Has(move) || memory == 0 || mind(memory) > lastMind {
			t.Fatalf("%+v leads to %v with the byte %d", s, move, memory)
		}
	}
}

// TestClassTable plays a sample of the rows, or with -table all of them.
func TestClassTable(t *testing.T) {
	root := os.Getenv("HAMELIN_TESTDATA")
	if root == "" || testing.Short() {
		t.Skip("HAMELIN_TESTDATA is not set, or the tests are short")
	}
	var rows, lost, logRatio float64
	for i, line := range strings.Split(strings.TrimSpace(classTable), "\n")[1:] {
		row := strings.Split(line, "\t")
		if sampled := i%23 == 0 && row[1] != "1000"; !sampled && !*wholeTable {
			continue
		}
		text, err := os.ReadFile(filepath.Join(root, "chemotaxis", "maps", row[0]))
		if err != nil {
			t.Fatal(err)
		}
		source := envs.Source{Name: row[0], Files: map[string][]byte{"map": text}}
		o := newMatch(t, "expert", envs.Params{"map": source, "goal": row[1], "period": row[2], "budget": row[3], "limit": row[4]}).Play(0)
		if !o.Terminated || strconv.Itoa(int(o.Bound)) != row[6] {
			t.Errorf("%s: %+v", line, o)
		}
		if best, _ := strconv.ParseFloat(row[5], 64); o.Score > best {
			lost++
		}
		rows, logRatio = rows+1, logRatio+math.Log(o.Score/o.Bound)
	}
	if ratio := math.Exp(logRatio / rows); lost > 5 || ratio > 1.06 && *wholeTable || ratio > 1.15 {
		t.Errorf("%v of %v rows are lost, at %.3f times the bound", lost, rows, ratio)
	}
}

func FuzzExpertArchive(f *testing.F) {
	params := envs.Params{"size": 6, "goal": 3, "budget": 4, "limit": 40}
	m := newMatch(f, "expert", params)
	for seed := range uint64(4) {
		m.Reset(seed)
		for range 2 * seed {
			m.Tick()
		}
		saver := archive.Saver(nil)
		m.Archive(saver)
		data, _ := saver.Close()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		loader := archive.Loader(data)
		m.Archive(loader)
		if _, err := loader.Close(); err == nil {
			for range 20 {
				m.Tick()
			}
		}
	})
}

// BenchmarkDefaultGame aims at 0.1 s.
func BenchmarkDefaultGame(b *testing.B) {
	m := newMatch(b, "expert", nil)
	for seed := uint64(0); b.Loop(); seed++ {
		m.Play(seed)
	}
}
