package chemotaxis

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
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
	paths, _ := filepath.Glob("testdata/*.json.gz")
	if len(paths) != 6 {
		t.Fatalf("found %d traces", len(paths))
	}
	for _, path := range paths {
		tr := readTrace(t, path)
		t.Run(filepath.Base(path), func(t *testing.T) { replay(t, tr) })
		t.Run(filepath.Base(path)+"/portable", func(t *testing.T) { simd.Portably(func() { replay(t, tr) }) })
	}
}

// replay goes through the full view, so it checks that as well as the rules.
func replay(t *testing.T, tr trace) {
	e := start(t, envs.Params{"map": file(tr.Map.Text), "goal": tr.Params.N, "period": tr.Params.R,
		"budget": tr.Params.B, "limit": tr.Params.Limit}, 0)
	for _, turn := range tr.Turns {
		e.Act(controllerRole, turn.drop(e))
		e.Tick()
		e.Act(agentRole, turn.checkSenses(t, e))
		if ended := e.Tick(); ended != (turn.Turn == len(tr.Turns)) {
			t.Fatalf("turn %d: ended is %v", turn.Turn, ended)
		}
		turn.checkBoard(t, e)
	}
	if o := e.Outcome(); o.Terminated != tr.Result.Finished || o.Truncated == o.Terminated || o.Score != float64(tr.Result.Turns) {
		t.Errorf("got %+v, want %+v", o, tr.Result)
	}
}

func (turn tracedTurn) drop(e *env) []float64 {
	action := make([]float64, 5)
	if p := turn.Placement; p != nil {
		action[0], action[1] = float64(p.Cell[0]-1), float64(p.Cell[1]-1)
		for _, chemical := range p.Chemicals {
			action[2+strings.Index("RGB", chemical)]++
		}
	}
	// The simulator ignores a drop off the grid, which here is an invalid action.
	if e.spec.Roles[controllerRole].Action.Check(action) != nil {
		clear(action)
	}
	return action
}

// checkSenses returns the agents' recorded actions.
func (turn tracedTurn) checkSenses(t *testing.T, e *env) (actions []float64) {
	if len(e.Agents(agentRole)) != len(turn.Agents) {
		t.Fatalf("turn %d: %d agents act, want %d", turn.Turn, len(e.Agents(agentRole)), len(turn.Agents))
	}
	width := agentFullSpace.Size()
	obs := make([]float64, width*len(turn.Agents))
	e.ObserveFull(agentRole, obs)
	for i, a := range turn.Agents {
		want := make([]float64, width-1)
		for j, m := range []Move{Stay, North, South, East, West} {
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

func (turn tracedTurn) checkBoard(t *testing.T, e *env) {
	seen := controllerView(e)
	if seen("delivered")[0] != float64(turn.Delivered) || seen("budget_left")[0] != float64(turn.BudgetLeft) {
		t.Fatalf("turn %d: delivered %v, budget %v", turn.Turn, seen("delivered"), seen("budget_left"))
	}
	born := -1.0
	for _, p := range turn.Positions {
		next := seen("spawn_turn")[(p.Cell[0]-1)*e.size+p.Cell[1]-1]
		if next <= born || len(e.agents) != len(turn.Positions) {
			t.Fatalf("turn %d: agents are %+v, want %v", turn.Turn, e.agents, turn.Positions)
		}
		born = next
	}
	for i, want := range slices.Concat(turn.Grid...) {
		if (want == nil) != (seen("blocked")[i] == 1) {
			t.Fatalf("cell %d: wrong wall", i)
		}
		for colour := range Colours {
			if got := seen("concentration")[colour*e.size*e.size+i]; want == nil && got != 0 || want != nil && got != want[colour] {
				t.Fatalf("turn %d: cell %d holds %v of colour %d, want %v", turn.Turn, i, got, colour, want)
			}
		}
	}
}
