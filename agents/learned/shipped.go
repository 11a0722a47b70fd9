package learned

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"hamelin/envs"
)

//go:embed shipped
var files embed.FS

// shipped holds each embedded checkpoint by its name. None is decoded until it is asked for.
var shipped = func() map[string]func() (*Checkpoint, error) {
	loaders := map[string]func() (*Checkpoint, error){}
	paths, _ := fs.Glob(files, "shipped/*.safetensors") // The pattern is valid.
	for _, path := range paths {
		loaders[path[len("shipped/"):len(path)-len(".safetensors")]] = sync.OnceValues(func() (*Checkpoint, error) {
			data, err := files.ReadFile(path)
			if err != nil {
				return nil, err
			}
			return Decode(data)
		})
	}
	return loaders
}()

// Ships reports whether a game has a shipped policy.
func Ships(game string) bool { return shipped[game] != nil }

// Shipped returns a game's shipped policy, which callers must not change. Given
// a role, it is the one that was trained to play that role among greedy team-mates.
func Shipped(game, loneRole string) (*Checkpoint, error) {
	for _, name := range []string{game + "-" + loneRole, game} {
		if load := shipped[name]; load != nil {
			return load()
		}
	}
	return nil, fmt.Errorf("no learned policy is shipped for %s", game)
}

// Baseline returns the shipped policy: the team's, or for a role that plays alone its own.
func Baseline(choice Choice, alone bool) envs.PolicyFactory {
	return func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		loneRole := ""
		if alone {
			loneRole = setup.Spec.Roles[role].Name
		}
		c, err := Shipped(setup.Game.Name, loneRole)
		if err != nil {
			return envs.RolePolicy{}, err
		}
		return c.PolicyFactory(choice)(setup, role)
	}
}
