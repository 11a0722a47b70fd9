package envs

import (
	"fmt"
	"maps"
	"slices"

	"hamelin/envs/codec"
)

// Stored turns each value into text, but for the maps that users brought.
func (p Params) Stored() Params {
	out := make(Params, len(p))
	for name, value := range p {
		if source, ok := value.(Source); ok && !source.Generated() {
			out[name] = Source{Name: source.Name, Files: source.Files}
		} else {
			out[name] = fmt.Sprint(value)
		}
	}
	return out
}

// Codec saves the parameters with their maps' files, or loads them into an
// empty Params in a form that Game.Reopen takes.
func (p Params) Codec(c *codec.Codec) {
	values, names := p.Stored(), slices.Sorted(maps.Keys(p))
	codec.Each(c, &names, func(name *string) {
		c.Values(name)
		source, brought := values[*name].(Source)
		if !brought {
			source = Source{Name: fmt.Sprint(values[*name]), Files: map[string][]byte{}}
		}
		source.codec(c)
		if !c.Decoding() {
			return
		}
		p[*name] = source
		if source.Generated() {
			p[*name] = source.Name
		}
	})
}

func (s *Source) codec(c *codec.Codec) {
	c.Values(&s.Name)
	names := slices.Sorted(maps.Keys(s.Files))
	codec.Each(c, &names, func(name *string) {
		c.Values(name)
		contents := s.Files[*name]
		codec.Slice(c, &contents)
		if c.Decoding() {
			s.Files[*name] = contents
		}
	})
}

// Codec saves or loads an env of this setup, in a section with the rules' version.
func (s *Setup) Codec(c *codec.Codec, env Env) { c.Section("rules", s.Game.Version, env.Codec) }
