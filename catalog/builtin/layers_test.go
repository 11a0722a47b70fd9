package builtin

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers is the list of docs/architecture.md. The benchmarks drive the games, so
// they lie above the rest of internal.
var layers = []string{"cmd", "catalog/builtin", "internal/bench", "server", "training", "evaluation", "catalog", "agents", "envs", "internal"}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(pkg+"/", layer+"/") })
}

func gameOf(pkg string) string {
	for _, entry := range Catalog {
		if slices.Contains(strings.Split(pkg, "/"), entry.Game.Name) {
			return entry.Game.Name
		}
	}
	return ""
}

func TestImportsPointDownAndNeverBetweenGames(t *testing.T) {
	module := os.DirFS("../..")
	check := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "internal/kernelgen/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := path.Dir(name)
		for _, spec := range file.Imports {
			to, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "hamelin/")
			crosses := gameOf(to) != "" && gameOf(to) != gameOf(from) && from != "catalog/builtin"
			if own && (layerOf(to) < layerOf(from) || crosses) {
				t.Errorf("%s imports %s", name, to)
			}
		}
		return nil
	}
	for _, layer := range layers {
		if err := fs.WalkDir(module, layer, check); err != nil {
			t.Fatal(err)
		}
	}
}
