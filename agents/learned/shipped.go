package learned

import (
	"errors"
	"io/fs"
	"sync"

	"hamelin/envs"
)

// Shipped is a game's own trained policies. None is decoded until it is asked for.
type Shipped struct {
	// Files holds NAME.safetensors, which plays all the roles, and may hold
	// NAME-ROLE.safetensors, which plays one role among greedy team-mates.
	Files fs.FS
	Name  string

	decoded sync.Map // from a file's name to its *Checkpoint
}

// Checkpoint returns the policy for all roles or, given a role, for that role
// alone. Callers must not change it.
func (s *Shipped) Checkpoint(loneRole string) (*Checkpoint, error) {
	c, err := s.decode(s.Name + "-" + loneRole)
	if errors.Is(err, fs.ErrNotExist) {
		return s.decode(s.Name)
	}
	return c, err
}

func (s *Shipped) decode(name string) (*Checkpoint, error) {
	if known, ok := s.decoded.Load(name); ok {
		return known.(*Checkpoint), nil
	}
	file, err := fs.ReadFile(s.Files, name+".safetensors")
	if err != nil {
		return nil, err
	}
	c, err := Decode(file)
	if err != nil {
		return nil, err
	}
	known, _ := s.decoded.LoadOrStore(name, c)
	return known.(*Checkpoint), nil
}

// PolicyFactory plays the policy for all roles or, if a role plays alone, its own.
func (s *Shipped) PolicyFactory(choice Choice, alone bool) envs.PolicyFactory {
	return func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		loneRole := ""
		if alone {
			loneRole = setup.Spec.Roles[role].Name
		}
		c, err := s.Checkpoint(loneRole)
		if err != nil {
			return envs.RolePolicy{}, err
		}
		return c.PolicyFactory(choice)(setup, role)
	}
}
