package server

import (
	"bytes"
	"encoding/binary"

	"github.com/vmihailenco/msgpack/v5"
	code "github.com/vmihailenco/msgpack/v5/msgpcode"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// dataStart is where the "data" of a reply begins. A "pad" field before it fills
// the gap, so that arrays are aligned both here and in the client's buffer.
const dataStart = aligned.Boundary

// reply builds one msgpack map. Its arrays come first, at a fixed place, so
// that the envs can write them before the rest of the reply is known.
type reply struct {
	buffer  []byte
	data    int // bytes of data in use
	arrays  []arrayInfo
	fields  int
	tail    bytes.Buffer
	encoder *msgpack.Encoder
	err     error
}

// arrayInfo is a vector.Array on the wire.
type arrayInfo struct {
	Name   string     `json:"name"`
	Role   string     `json:"role"`
	DType  envs.DType `json:"dtype"`
	Shape  []int      `json:"shape"`
	Offset int        `json:"offset"`
}

func describeArray(a vector.Array) arrayInfo {
	return arrayInfo{a.Name, a.Role, a.DType, a.Shape[:a.Rank], a.Offset}
}

func newEncoder(into *bytes.Buffer) *msgpack.Encoder {
	encoder := msgpack.NewEncoder(into)
	encoder.SetCustomStructTag("json")
	encoder.UseCompactInts(true)
	encoder.SetSortMapKeys(true)
	return encoder
}

// start empties the reply.
func (r *reply) start() {
	if r.encoder == nil {
		r.encoder = newEncoder(&r.tail)
	}
	r.data, r.fields, r.arrays, r.err = 0, 0, r.arrays[:0], nil
	r.tail.Reset()
}

// put adds a field.
func (r *reply) put(name string, value any) {
	r.fields++
	if r.err == nil {
		r.err = r.encoder.EncodeMulti(name, value)
	}
}

// room returns the first size bytes of the data, and keeps those in use.
func (r *reply) room(size int) []byte {
	if dataStart+size > len(r.buffer) {
		grown := aligned.Bytes(dataStart + size + size/8 + 512)
		copy(grown, r.buffer[:min(dataStart+r.data, len(r.buffer))])
		r.buffer = grown
	}
	return r.buffer[dataStart : dataStart+size]
}

// array adds an array to the data and lists it under "arrays". The caller must
// fill it before adding another.
func (r *reply) array(name, role string, dtype envs.DType, shape ...int) []byte {
	a := vector.NewArray(name, role, dtype, aligned.Up(r.data), shape...)
	room := r.room(a.End())[a.Offset:]
	r.arrays, r.data = append(r.arrays, describeArray(a)), a.End()
	return room
}

// finish returns the message.
func (r *reply) finish() ([]byte, error) {
	if len(r.arrays) > 0 {
		r.put("arrays", r.arrays)
	}
	copy(r.room(r.data + r.tail.Len())[r.data:], r.tail.Bytes())

	const padKey, dataKey = "\xa3pad", "\xa4data"
	const padding = dataStart - 3 - len(padKey) - 2 - len(dataKey) - 5
	head := binary.BigEndian.AppendUint16(append(r.buffer[:0], code.Map16), uint16(r.fields+2))
	head = append(append(head, padKey...), code.Bin8, byte(padding))
	head = append(append(head[:len(head)+padding], dataKey...), code.Bin32)
	binary.BigEndian.AppendUint32(head, uint32(r.data))
	return r.buffer[:dataStart+r.data+r.tail.Len()], r.err
}

// trim lets go of a buffer that one large reply, such as a snapshot, has grown.
func (r *reply) trim(usual int) {
	if len(r.buffer) > 3*usual+4*mb {
		*r = reply{}
	}
}
