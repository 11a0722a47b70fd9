package codec

import (
	"encoding"
	"errors"
	"reflect"
	"unsafe"
)

// Codec is a stream of little-endian values being saved or loaded.
type Codec struct {
	data     []byte
	decoding bool
	flat     bool
	version  int
	err      error
}

// NewEncoder returns a codec that appends to buffer.
func NewEncoder(buffer []byte) *Codec { return &Codec{data: buffer} }

// NewDecoder returns a codec that reads data.
func NewDecoder(data []byte) *Codec { return &Codec{data: data, decoding: true} }

// Decoding reports whether values are being read rather than written.
func (c *Codec) Decoding() bool { return c.decoding }

// OK reports whether nothing has failed so far.
func (c *Codec) OK() bool { return c.err == nil }

// Require fails the codec unless ok, and reports whether it is still sound.
func (c *Codec) Require(ok bool, fault string) bool {
	if !ok && c.err == nil {
		c.err = errors.New(fault)
	}
	return c.err == nil
}

// Fail fails the codec if err is not nil, and reports whether it is still sound.
func (c *Codec) Fail(err error) bool {
	if c.err == nil {
		c.err = err
	}
	return c.err == nil
}

// Close returns the saved bytes, or the first failure. Loading fails if bytes are left unread.
func (c *Codec) Close() ([]byte, error) {
	c.Require(!c.decoding || len(c.data) == 0, "data is left over at the end")
	return c.data, c.err
}

// lengthBytes is the size of a stored length.
const lengthBytes = 8

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Values saves or loads each of: a pointer to an int, a string or a value that
// marshals itself (a rand.PCG); a pointer to anything made of fixed-size
// numbers and booleans; or a slice of such, whose length both sides already know.
// Any other type, such as a struct that holds an int, panics.
func (c *Codec) Values(values ...any) {
	for _, value := range values {
		if c.err != nil {
			return
		}
		switch v := value.(type) {
		case *int:
			wide := int64(*v)
			c.fixed(&wide)
			if c.decoding {
				*v = int(wide)
			}
		case *string:
			text := []byte(*v)
			Slice(c, &text)
			if c.decoding {
				*v = string(text)
			}
		case marshaler:
			c.marshaled(v)
		default:
			c.fixed(v)
		}
	}
}

// Length saves n, or loads it. A loaded length is refused unless that many
// items of itemBytes each could still follow, so it is safe to allocate by.
func (c *Codec) Length(n, itemBytes int) int {
	c.Values(&n)
	if !c.Require(!c.decoding || n >= 0 && n <= len(c.data)/max(itemBytes, 1), "a length runs past the end") {
		return 0
	}
	return n
}

// Slice saves or loads a slice of fixed-size items together with its length.
func Slice[T any](c *Codec, items *[]T) {
	n := c.Length(len(*items), layoutOf(reflect.TypeFor[T]()).size)
	if c.decoding {
		*items = append((*items)[:0], make([]T, n)...)
	}
	c.Values(*items)
}

// Each saves or loads a slice whose items are not of a fixed size.
func Each[T any](c *Codec, items *[]T, visit func(*T)) {
	n := c.Length(len(*items), 1)
	if c.decoding {
		*items = (*items)[:0]
	}
	for i := 0; i < n && c.err == nil; i++ {
		if c.decoding {
			*items = append(*items, *new(T))
		}
		visit(&(*items)[i])
	}
}

// fixed saves or loads what a pointer or a slice refers to.
func (c *Codec) fixed(value any) {
	v, n := reflect.ValueOf(value), 1
	if v.Kind() == reflect.Slice {
		n = v.Len()
	}
	l := layoutOf(v.Type().Elem())
	items := unsafe.Slice((*byte)(v.UnsafePointer()), n*l.stride)
	if !c.decoding {
		c.data = l.pack(c.data, items)
	} else if c.Require(n*l.size <= len(c.data), "the data ends early") {
		l.unpack(items, c.data)
		c.data = c.data[n*l.size:]
	}
}

func (c *Codec) marshaled(value marshaler) {
	var raw []byte
	if !c.decoding {
		raw, c.err = value.AppendBinary(nil)
	}
	Slice(c, &raw)
	if c.decoding && c.err == nil {
		c.err = value.UnmarshalBinary(raw)
	}
}
