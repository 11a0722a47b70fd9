package chemotaxis

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hamelin/envs"
)

const cleanMap = "4\n1 1 4 4\n2 2\n3 2\n"

func TestMapsLoadHoweverTheyAreSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanMap)
	for _, text := range []string{
		"\ufeff" + cleanMap, wide, strings.ReplaceAll(cleanMap, "\n", "\r\n"), strings.ReplaceAll(cleanMap, "\n", "\r"),
		"\n# a map\n4 # side\n\n\t1  1\t4 4 // ends\n2 2 \n3 2 again\n2 2", "4\n1 1 4 4 the ends\n2 2  3 2 two walls",
	} {
		if b, err := parseMap([]byte(text)); err != nil || string(formatMap(b)) != cleanMap {
			t.Errorf("%q is misread: %v", text, err)
		}
	}
}

func TestBadMapsAreRefusedWithTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "empty",
		"4\n":                              "start and the target is missing",
		"101\n1 1 2 2":                     "line 1: the size",
		"4 4\n1 1 2 2":                     "line 1: the size",
		"4\n1 1 2":                         "line 2: found",
		"4\n5 1 2 2":                       "line 2: the start",
		"4\n1 1 2 0":                       "line 2: the target",
		"4\n\n2 2 2 2":                     "line 3: the start and the target are both (2, 2)",
		"4\n1 1 4 4\n1 1":                  "line 3: the start (1, 1) is blocked",
		"4\n1 1 4 4\r\n\r\n4 4":            "line 4: the target (4, 4) is blocked",
		"4\n1 1 4 4\n2 x":                  "line 3: a blocked cell",
		"4\n1 1 4 4 2 2":                   "line 2: found",
		"4\n1 1 4 4\n2 2 3":                "line 3: found",
		"4\n1 1 4 4\n2 2 to 2 4":           "line 3: found",
		"4\n1 1 4 4\n2 2 2 5":              "line 3: a blocked cell",
		"4\n1 1 4 4\n2 2 4 4":              "line 3: the target (4, 4) is blocked",
		"4\n1 1 4 4\n2":                    "line 3: found",
		"60\n1 1 4 4\n60 59\n59 60":        "(60, 60) is cut off",
		strings.Repeat(" ", maxMapBytes+1): "bytes; allowed",
	} {
		if _, err := Game.Configure(envs.Params{"map": file(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestSizeIsRefusedBesideAMapFile(t *testing.T) {
	if _, err := Game.Configure(envs.Params{"map": file(cleanMap), "size": 20}); !errors.Is(err, envs.ErrUnusedParam) {
		t.Errorf("got %v", err)
	}
}

func TestStoredMapsKeepTheWallsThatTheyWerePlayedWith(t *testing.T) {
	const text = "4\n\n1 1 4 4 9\n2 2 2 3\n3 2 7"
	stored := envs.Params{"map": file(text), "size": "20"}
	setup, err := Game.Reopen(1, stored)
	if err != nil {
		t.Fatal(err)
	}
	if got := formatMap(setup.Rules.(*rules).fixed); string(got) != cleanMap || string(stored.Source("map").Files["test.map"]) != text {
		t.Errorf("the map is %q, from %q", got, stored.Source("map").Files)
	}
}

func TestCourseMaps(t *testing.T) {
	root := os.Getenv("HAMELIN_TESTDATA")
	if root == "" {
		t.Skip("HAMELIN_TESTDATA is not set")
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(root, "chemotaxis", "maps", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for _, line := range strings.Split(strings.TrimSpace(string(read("maps.tsv"))), "\n")[1:] {
		row := strings.Split(line, "\t")
		b, err := parseMap(read(row[0]))
		if valid := row[6] == "yes"; valid != (err == nil) {
			t.Errorf("%s: valid is %v, but the error is %v", row[0], valid, err)
		} else if valid && fmt.Sprint(b.size, len(b.queue), b.Distance(b.start)) != row[1]+" "+row[2]+" "+row[5] {
			t.Errorf("%s is misread", row[0])
		}
	}
}

func TestGeneratedMapsAreValidAndNew(t *testing.T) {
	for _, name := range generatorNames() {
		for size := 2; size <= MaxSize; size += 1 + size/15*6 {
			e := start(t, envs.Params{"map": name, "size": size}, 0)
			distinct := map[string]bool{}
			for seed := range uint64(12) {
				e.Reset(seed)
				files, _ := e.MapFiles(seed)
				text := files["map"]
				b, err := parseMap(text)
				if err != nil {
					t.Fatalf("%s, size %d, seed %d: %v", name, size, seed, err)
				}
				if way := b.Distance(b.start); !bytes.Equal(text, formatMap(e.board)) || way != e.board.Distance(b.start) || way <= size/2 || way > longestPath(size) {
					t.Fatalf("%s, size %d, seed %d: the path is %d in\n%s", name, size, seed, way, text)
				}
				distinct[string(text)] = true
			}
			if size >= 10 && len(distinct) < 12 {
				t.Errorf("%s, size %d: only %d maps differ", name, size, len(distinct))
			}
		}
	}
}

func FuzzParseMap(f *testing.F) {
	f.Add([]byte(cleanMap))
	f.Add([]byte("\xff\xfe2\x00\n\x001\x00 \x001\x00 \x002\x00 \x002\x00"))
	f.Add([]byte("3 # side\r\n1 1 3 3\r\n1 2\r\n2 1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = parseMap(keepFirstCells(data))
		b, err := parseMap(data)
		if err != nil {
			return
		}
		if again, err := parseMap(formatMap(b)); err != nil || !bytes.Equal(formatMap(again), formatMap(b)) {
			t.Errorf("the map does not survive being written: %v", err)
		}
	})
}
