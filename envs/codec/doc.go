// Package codec saves and loads state through one list of fields, so that the
// two directions cannot drift apart:
//
//	func (e *env) Codec(c *codec.Codec) {
//		c.Values(&e.tick, &e.random)
//		codec.Slice(c, &e.rats)
//		c.Require(e.tick >= 0, "negative tick")
//	}
//
// After the first failure every call does nothing, and Close reports it.
//
// A [Codec.Section] gives a part of the state a name and a version, and a [Format]
// gives a whole file its header and checksum.
package codec
