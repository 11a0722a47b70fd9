// Package archive saves and loads state through one list of fields, so that the
// two directions cannot drift apart:
//
//	func (e *env) Archive(a *archive.Archive) {
//		a.Values(&e.tick, &e.random)
//		archive.Slice(a, &e.rats)
//		a.Require(e.tick >= 0, "negative tick")
//	}
//
// After the first failure every call does nothing, and Close reports it.
package archive

import (
	"encoding"
	"errors"
	"reflect"
	"unsafe"
)

// Archive is a stream of little-endian values being saved or loaded.
type Archive struct {
	data    []byte
	loading bool
	err     error
}

// Saver returns an archive that appends to buffer.
func Saver(buffer []byte) *Archive { return &Archive{data: buffer} }

// Loader returns an archive that reads data.
func Loader(data []byte) *Archive { return &Archive{data: data, loading: true} }

// Loading reports whether values are being read rather than written.
func (a *Archive) Loading() bool { return a.loading }

// OK reports whether nothing has failed so far.
func (a *Archive) OK() bool { return a.err == nil }

// Require fails the archive unless ok, and reports whether it is still sound.
func (a *Archive) Require(ok bool, fault string) bool {
	if !ok && a.err == nil {
		a.err = errors.New(fault)
	}
	return a.err == nil
}

// Fail fails the archive if err is not nil, and reports whether it is still sound.
func (a *Archive) Fail(err error) bool {
	if a.err == nil {
		a.err = err
	}
	return a.err == nil
}

// Close returns the saved bytes, or the first failure. Unread bytes are one.
func (a *Archive) Close() ([]byte, error) {
	a.Require(!a.loading || len(a.data) == 0, "data is left over at the end")
	return a.data, a.err
}

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Values saves or loads each of: a pointer to an int, a string or a value that
// marshals itself (a rand.PCG); a pointer to anything made of fixed-size
// numbers and booleans; or a slice of such, whose length both sides already know.
// Any other type, such as a struct that holds an int, panics.
func (a *Archive) Values(values ...any) {
	for _, value := range values {
		if a.err != nil {
			return
		}
		switch v := value.(type) {
		case *int:
			wide := int64(*v)
			if a.fixed(&wide); a.loading {
				*v = int(wide)
			}
		case *string:
			text := []byte(*v)
			if Slice(a, &text); a.loading {
				*v = string(text)
			}
		case marshaler:
			a.marshaled(v)
		default:
			a.fixed(v)
		}
	}
}

// Length saves n, or loads it. A loaded length is refused unless that many
// items of itemBytes each could still follow, so it is safe to allocate by.
func (a *Archive) Length(n, itemBytes int) int {
	a.Values(&n)
	if !a.Require(!a.loading || n >= 0 && n <= len(a.data)/max(itemBytes, 1), "a length runs past the end") {
		return 0
	}
	return n
}

// Slice saves or loads a slice of fixed-size items together with its length.
func Slice[T any](a *Archive, items *[]T) {
	n := a.Length(len(*items), layoutOf(reflect.TypeFor[T]()).size)
	if a.loading {
		*items = append((*items)[:0], make([]T, n)...)
	}
	a.Values(*items)
}

// Each saves or loads a slice whose items are not of a fixed size.
func Each[T any](a *Archive, items *[]T, visit func(*T)) {
	n := a.Length(len(*items), 1)
	if a.loading {
		*items = (*items)[:0]
	}
	for i := 0; i < n && a.err == nil; i++ {
		if a.loading {
			*items = append(*items, *new(T))
		}
		visit(&(*items)[i])
	}
}

// fixed saves or loads what a pointer or a slice refers to.
func (a *Archive) fixed(value any) {
	v, n := reflect.ValueOf(value), 1
	if v.Kind() == reflect.Slice {
		n = v.Len()
	}
	l := layoutOf(v.Type().Elem())
	items := unsafe.Slice((*byte)(v.UnsafePointer()), n*l.stride)
	if !a.loading {
		a.data = l.pack(a.data, items)
	} else if a.Require(n*l.size <= len(a.data), "the data ends early") {
		l.unpack(items, a.data)
		a.data = a.data[n*l.size:]
	}
}

func (a *Archive) marshaled(value marshaler) {
	var raw []byte
	if !a.loading {
		raw, a.err = value.AppendBinary(nil)
	}
	Slice(a, &raw)
	if a.loading && a.err == nil {
		a.err = value.UnmarshalBinary(raw)
	}
}
