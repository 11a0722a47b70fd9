package full

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// trace is a game recorded from the course's simulator. Cells count from 1.
type trace struct {
	Map    struct{ Text string }
	Params struct {
		N, R, B int
		Limit   int `json:"turn_limit"`
	}
	Result struct {
		Turns    int `json:"turns_taken"`
		Finished bool
	}
	Turns []tracedTurn
}

type tracedTurn struct {
	Turn      int
	Placement *struct {
		Cell      [2]int
		Chemicals []string
	}
	Agents []struct {
		Sense  [5]*[3]float64
		Move   string
		MemIn  float64 `json:"mem_in"`
		MemOut float64 `json:"mem_out"`
	}
	Positions  []struct{ Cell [2]int }
	Delivered  int
	BudgetLeft int `json:"budget_left"`
	Grid       [][]*[3]float64
}

func readTrace(t *testing.T, path string) (tr trace) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(&tr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestRecordedGamesReplayBitForBit(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/*.json.gz")
	if len(paths) != 6 {
		t.Fatalf("found %d traces", len(paths))
	}
	for _, path := range paths {
		tr := readTrace(t, path)
		t.Run(filepath.Base(path), func(t *testing.T) { replay(t, tr) })
		t.Run(filepath.Base(path)+"/portable", func(t *testing.T) { simd.Portably(func() { replay(t, tr) }) })
	}
}

// played is a game seen through this view.
type played struct {
	envs.Env
	setup *envs.Setup
}

func (e played) observe(role int) []float64 {
	view := e.setup.Views[role]
	obs := make([]float64, view.Observation.Size()*len(e.Agents(role)))
	view.New(e.Knowledge(role)).Observe(envs.Observations(aligned.Raw(obs)), nil)
	return obs
}

// replay checks the rules as well as the view.
func replay(t *testing.T, tr trace) {
	source := envs.Source{Name: "trace", Files: map[string][]byte{"trace": []byte(tr.Map.Text)}}
	setup, err := game.Game.WithViews(View).Configure(envs.Params{"map": source, "goal": tr.Params.N, "period": tr.Params.R,
		"budget": tr.Params.B, "limit": tr.Params.Limit})
	if err != nil {
		t.Fatal(err)
	}
	e := played{setup.Rules.NewEnv(), setup}
	e.Reset(0)
	for _, turn := range tr.Turns {
		e.Act(game.ControllerRole, turn.drop(e))
		e.Tick()
		e.Act(game.AgentRole, turn.checkSenses(t, e))
		if ended := e.Tick(); ended != (turn.Turn == len(tr.Turns)) {
			t.Fatalf("turn %d: ended is %v", turn.Turn, ended)
		}
		turn.checkBoard(t, e)
	}
	if o := e.Outcome(); o.Terminated != tr.Result.Finished || o.Truncated == o.Terminated || o.Score != float64(tr.Result.Turns) {
		t.Errorf("got %+v, want %+v", o, tr.Result)
	}
}

func (turn tracedTurn) drop(e played) []float64 {
	action := make([]float64, 5)
	if p := turn.Placement; p != nil {
		action[0], action[1] = float64(p.Cell[0]-1), float64(p.Cell[1]-1)
		for _, chemical := range p.Chemicals {
			action[2+strings.Index("RGB", chemical)]++
		}
	}
	// The simulator ignores a drop off the grid, which here is an invalid action.
	if e.setup.Spec.Roles[game.ControllerRole].Action.Check(action) != nil {
		clear(action)
	}
	return action
}

// checkSenses returns the agents' recorded actions.
func (turn tracedTurn) checkSenses(t *testing.T, e played) (actions []float64) {
	if len(e.Agents(game.AgentRole)) != len(turn.Agents) {
		t.Fatalf("turn %d: %d agents act, want %d", turn.Turn, len(e.Agents(game.AgentRole)), len(turn.Agents))
	}
	width := agentSpace.Size()
	obs := e.observe(game.AgentRole)
	for i, a := range turn.Agents {
		want := make([]float64, width-1)
		for j, m := range []game.Move{game.Stay, game.North, game.South, game.East, game.West} {
			if a.Sense[j] == nil {
				want[14+m] = 1
				continue
			}
			for colour, level := range a.Sense[j] {
				want[5*colour+int(m)] = level
			}
		}
		want[19] = a.MemIn
		if got := obs[i*width:][:width-1]; !slices.Equal(got, want) {
			t.Fatalf("turn %d: agent %d senses %v, want %v", turn.Turn, i, got, want)
		}
		actions = append(actions, float64(strings.Index("XNESW", a.Move)), a.MemOut)
	}
	return actions
}

func (turn tracedTurn) checkBoard(t *testing.T, e played) {
	obs, size := e.observe(game.ControllerRole), game.SettingsOf(e.setup.Rules).Size
	seen := func(name string) []float64 {
		field, at, _ := controllerSpace(size).Find(name)
		return obs[at:][:field.Size()]
	}
	if seen("delivered")[0] != float64(turn.Delivered) || seen("budget_left")[0] != float64(turn.BudgetLeft) {
		t.Fatalf("turn %d: delivered %v, budget %v", turn.Turn, seen("delivered"), seen("budget_left"))
	}
	born := -1.0
	for _, p := range turn.Positions {
		next := seen("spawn_turn")[(p.Cell[0]-1)*size+p.Cell[1]-1]
		if next <= born || len(e.Agents(game.AgentRole)) != len(turn.Positions) {
			t.Fatalf("turn %d: spawn turns are %v, want agents on %v", turn.Turn, seen("spawn_turn"), turn.Positions)
		}
		born = next
	}
	for i, want := range slices.Concat(turn.Grid...) {
		if (want == nil) != (seen("blocked")[i] == 1) {
			t.Fatalf("cell %d: wrong wall", i)
		}
		for colour := range game.Colours {
			if got := seen("concentration")[colour*size*size+i]; want == nil && got != 0 || want != nil && got != want[colour] {
				t.Fatalf("turn %d: cell %d holds %v of colour %d, want %v", turn.Turn, i, got, colour, want)
			}
		}
	}
}
