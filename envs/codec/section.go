package codec

import (
	"encoding/binary"
	"fmt"
)

// Section saves or loads a named part, stored with its version and its length.
// While visit runs, Version gives the stored version, so that visit can read an
// earlier layout. A later version than the given one fails.
func (c *Codec) Section(name string, version int, visit func(*Codec)) {
	c.section(name, version, func(c *Codec) {
		if c.version > version {
			c.Fail(fmt.Errorf("%w: its section %q has version %d; this Hamelin reads up to %d", ErrNewerVersion, name, c.version, version))
			return
		}
		visit(c)
	})
}

// OptionalSection is a Section for state that can be worked out again. It skips
// any version but the given one, and reports whether it called visit.
//
// In a stream without sections it skips nothing, since it knows no length.
func (c *Codec) OptionalSection(name string, version int, visit func(*Codec)) (visited bool) {
	c.section(name, version, func(c *Codec) {
		visited = c.version == version
		if visited {
			visit(c)
		} else if !c.flat {
			c.Skip(c.Remaining())
		}
	})
	return visited
}

func (c *Codec) section(name string, version int, visit func(*Codec)) {
	outer := c.version
	defer func() { c.version = outer }()
	c.version = version
	switch {
	case c.flat:
		c.version = 1
		visit(c)
	case c.decoding:
		c.decodeSection(name, visit)
	default:
		length := 0
		c.Values(&name, &version, &length)
		start := len(c.data)
		visit(c)
		if c.OK() {
			binary.LittleEndian.PutUint64(c.data[start-lengthBytes:], uint64(len(c.data)-start))
		}
	}
}

func (c *Codec) decodeSection(name string, visit func(*Codec)) {
	var stored string
	c.Values(&stored, &c.version)
	length := c.Length(0, 1)
	if stored != name {
		c.Fail(fmt.Errorf("it has the section %.80q in place of %q", stored, name))
	}
	if !c.OK() {
		return
	}
	after := c.data[length:]
	c.data = c.data[:length]
	visit(c)
	c.Require(len(c.data) == 0, "data is left over at the end of a section")
	c.data = after
}

// Version is that of the section being saved or loaded or, outside any, of the file.
func (c *Codec) Version() int { return c.version }

// Flatten says that the stream being loaded is from before there were sections.
// Each is then read in place, as version 1.
func (c *Codec) Flatten() { c.flat = true }

// Flat reports whether Flatten was called.
func (c *Codec) Flat() bool { return c.flat }

// Remaining counts the bytes that are left to load.
func (c *Codec) Remaining() int { return len(c.data) }

// Skip passes over bytes while loading.
func (c *Codec) Skip(bytes int) {
	if c.Require(bytes >= 0 && bytes <= len(c.data), "the data ends early") {
		c.data = c.data[bytes:]
	}
}
