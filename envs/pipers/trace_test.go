package pipers

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// traceTick is a tick as the course's simulator recorded it.
type traceTick struct {
	Submitted, Pipers, Rats [][2]float64
	Music                   []bool
	Draws, Headings         []int32
	Done                    bool
}

type trace struct {
	F, S, D int
	Initial traceTick
	Ticks   []traceTick
}

func TestRecordedTraces(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json.gz")
	if len(paths) != 5 {
		t.Fatalf("found %d traces; expected 5", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			recorded := readTrace(t, path)
			replay(t, recorded)
			simd.Portably(func() { replay(t, recorded) })
		})
	}
}

func readTrace(t *testing.T, path string) (recorded trace) {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	must(t, json.NewDecoder(unzipped).Decode(&recorded))
	return recorded
}

// replay plays the whole trace from its start, with its draws in place of ours.
func replay(t *testing.T, recorded trace) {
	e := newGame(t, envs.Params{"field": recorded.F, "rats": recorded.S, "pipers": recorded.D, "strict": true})
	for i, at := range recorded.Initial.Rats {
		e.PutRat(i, Vec{at[0], at[1]}, recorded.Initial.Headings[i])
	}
	for id, at := range recorded.Initial.Pipers {
		e.pipers[id].At = Vec{at[0], at[1]}
	}
	for tick, want := range recorded.Ticks {
		var actions []float64
		for id, target := range want.Submitted {
			actions = append(actions, target[0]-e.pipers[id].At.X, target[1]-e.pipers[id].At.Y, arith.Bit[float64](want.Music[id]))
		}
		e.Act(0, actions)
		e.playMusic()
		draws := 0
		for i, leader := range e.rats.leader {
			if leader != Nobody {
				draws++
				if draws <= len(want.Draws) {
					e.rats.heading[i] = want.Draws[draws-1]
				}
			}
		}
		e.moveRats()
		e.movePipers()

		if draws != len(want.Draws) || want.Done != (e.remaining == 0) {
			t.Fatalf("tick %d: %d rats heard and %d remain; recorded %d and done=%v", tick+1, draws, e.remaining, len(want.Draws), want.Done)
		}
		for id, at := range want.Pipers {
			if e.pipers[id].At != (Vec{at[0], at[1]}) {
				t.Fatalf("tick %d: piper %d is at %v; recorded %v", tick+1, id, e.pipers[id].At, at)
			}
		}
		for i, at := range want.Rats {
			if !(e.rats.at(i).Distance(Vec{at[0], at[1]}) < 1e-12) || (e.rats.heading[i]-want.Headings[i])%Headings != 0 {
				t.Fatalf("tick %d: rat %d is at %v, heading %d; recorded %v, %d", tick+1, i, e.rats.at(i), e.rats.heading[i], at, want.Headings[i])
			}
		}
	}
}
