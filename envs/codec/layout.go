package codec

import (
	"reflect"
	"sync"
)

// layout says where a type's stored bytes lie in memory. What is stored is what
// encoding/binary would store: the fields in order, without their padding. Copying
// runs of bytes is many times faster than its walk over every field of every item.
type layout struct {
	runs  []run
	bools []int
	// size is an item's stored bytes, and stride its bytes in memory.
	size, stride int
}

type run struct{ from, to int }

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{stride: int(t.Size())}
	l.add(t, 0)
	layouts.Store(t, l)
	return l
}

func (l *layout) add(t reflect.Type, at int) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			l.add(field.Type, at+int(field.Offset))
		}
		return
	case reflect.Array:
		for i := range t.Len() {
			l.add(t.Elem(), at+i*int(t.Elem().Size()))
		}
		return
	case reflect.Bool:
		l.bools = append(l.bools, at)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Float32, reflect.Float64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
	default:
		panic("codec: " + t.String() + " has no fixed size")
	}
	if len(l.runs) == 0 || l.runs[len(l.runs)-1].to != at {
		l.runs = append(l.runs, run{at, at})
	}
	l.runs[len(l.runs)-1].to += int(t.Size())
	l.size += int(t.Size())
}

// pack appends the stored form of some items.
func (l *layout) pack(data, items []byte) []byte {
	if l.size == l.stride {
		return append(data, items...)
	}
	for ; len(items) > 0; items = items[l.stride:] {
		for _, r := range l.runs {
			data = append(data, items[r.from:r.to]...)
		}
	}
	return data
}

// unpack fills items from their stored form.
func (l *layout) unpack(items, data []byte) {
	if l.size == l.stride && len(l.bools) == 0 {
		copy(items, data)
		return
	}
	for ; len(items) > 0; items = items[l.stride:] {
		for _, r := range l.runs {
			data = data[copy(items[r.from:r.to], data):]
		}
		for _, at := range l.bools {
			items[at] = min(items[at], 1)
		}
	}
}
