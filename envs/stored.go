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
		out[name] = stored(value)
	}
	return out
}

func stored(value any) any {
	switch v := value.(type) {
	case nil:
		return nil
	case List:
		return v.mapped(stored)
	case Source:
		if !v.Generated() {
			return Source{Name: v.Name, Files: v.Files}
		}
	}
	return fmt.Sprint(value)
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

// GridCodec is Codec for parameters among which are Lists.
func (p Params) GridCodec(c *codec.Codec) {
	single, listed := maps.Clone(p), p.Listed()
	maps.DeleteFunc(single, func(name string, _ any) bool { return slices.Contains(listed, name) })
	single.Codec(c)
	if c.Decoding() {
		maps.Copy(p, single)
	}
	codec.Each(c, &listed, func(name *string) {
		c.Values(name)
		list, _ := p[*name].(List)
		codec.Each(c, (*[]any)(&list), func(value *any) {
			item := Params{}
			if *value != nil {
				item[*name] = *value
			}
			item.Codec(c)
			if c.Decoding() {
				*value = item[*name]
			}
		})
		if c.Decoding() && c.Require(len(list) > 0, "a list of parameters is empty") {
			p[*name] = list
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
