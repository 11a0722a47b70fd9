package server

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	code "github.com/vmihailenco/msgpack/v5/msgpcode"
)

const maxFields = 32

// request is one message, split into fields that are decoded on demand. Getters
// leave their destination alone if the field is absent or nil, and keep the
// first error in err.
type request struct {
	fields  []field
	err     error
	reader  bytes.Reader
	decoder *msgpack.Decoder
}

type field struct{ name, value []byte }

// parse walks a message. The request refers to its bytes afterwards.
func (r *request) parse(message []byte) error {
	r.fields, r.err = r.fields[:0], nil
	h, err := readHeader(message)
	if err != nil {
		return err
	}
	if !isMap(message[0]) || h.children > 2*maxFields {
		return fmt.Errorf("a message must be one msgpack map of at most %d fields", maxFields)
	}
	rest, budget := message[h.size:], maxValues
	for range h.children / 2 {
		var name, value []byte
		if name, rest, err = cutValue(rest, &budget); err != nil {
			return err
		}
		if !code.IsString(name[0]) {
			return errors.New("the keys of a message must be strings")
		}
		if value, rest, err = cutValue(rest, &budget); err != nil {
			return fmt.Errorf("field %.40q: %w", contents(name), err)
		}
		r.fields = append(r.fields, field{contents(name), value})
	}
	if len(rest) > 0 {
		return fmt.Errorf("the message has %d bytes after its map", len(rest))
	}
	return nil
}

// allow refuses fields other than id, op and the named ones.
func (r *request) allow(names []string) error {
	for _, f := range r.fields {
		if string(f.name) != "id" && string(f.name) != "op" &&
			!slices.ContainsFunc(names, func(name string) bool { return name == string(f.name) }) {
			return fmt.Errorf("unknown field %.40q; allowed: %s", f.name, strings.Join(append([]string{"id", "op"}, names...), ", "))
		}
	}
	return nil
}

func (r *request) find(name string) []byte {
	for _, f := range r.fields {
		if string(f.name) == name && f.value[0] != code.Nil {
			return f.value
		}
	}
	return nil
}

// get decodes a field. Allowed describes its type, for the error.
func (r *request) get(name string, into any, allowed string) {
	value := r.find(name)
	if value == nil || r.err != nil {
		return
	}
	if r.decoder == nil {
		r.decoder = msgpack.NewDecoder(nil)
	}
	r.reader.Reset(value)
	r.decoder.Reset(&r.reader)
	r.decoder.SetCustomStructTag("json")
	if err := r.decoder.Decode(into); err != nil {
		r.refuse(name, allowed)
	}
}

// bytes returns a bin or string field without copying it.
func (r *request) bytes(name string) []byte {
	value := r.find(name)
	if value == nil {
		return nil
	}
	if !code.IsBin(value[0]) && !code.IsString(value[0]) {
		r.refuse(name, "bytes or a string")
		return nil
	}
	return contents(value)
}

func (r *request) refuse(name, allowed string) {
	if r.err == nil {
		r.err = fmt.Errorf("field %s has the wrong type; allowed: %s", name, allowed)
	}
}
