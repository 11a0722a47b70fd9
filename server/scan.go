package server

import (
	"errors"
	"fmt"

	code "github.com/vmihailenco/msgpack/v5/msgpcode"
)

// The msgpack library allocates whatever a length claims and recurses without
// bound, and both faults are fatal. So a message is walked before it is decoded.
const (
	maxDepth  = 16
	maxValues = 1 << 22
)

var errCutShort = errors.New("the message is cut short: a length runs past its end")

// header is the start of one msgpack value: its own size, the bytes that follow
// it, and the values nested in it.
type header struct{ size, bytes, children int }

func readHeader(data []byte) (header, error) {
	if len(data) == 0 {
		return header{}, errCutShort
	}
	var h header
	var width, bytesEach, childrenEach int // of a length that follows the code
	switch c := data[0]; {
	case code.IsFixedNum(c), c == code.Nil, c == code.False, c == code.True:
	case code.IsFixedString(c):
		h.bytes = int(c & code.FixedStrMask)
	case code.IsFixedArray(c):
		h.children = int(c & code.FixedArrayMask)
	case code.IsFixedMap(c):
		h.children = 2 * int(c&code.FixedMapMask)
	case c >= code.Float && c <= code.Int64:
		h.bytes = 1 << (c & 3)
	case code.IsBin(c):
		width, bytesEach = 1<<(c-code.Bin8), 1
	case code.IsString(c):
		width, bytesEach = 1<<(c-code.Str8), 1
	case c == code.Array16, c == code.Array32:
		width, childrenEach = 2<<(c-code.Array16), 1
	case c == code.Map16, c == code.Map32:
		width, childrenEach = 2<<(c-code.Map16), 2
	default:
		return h, fmt.Errorf("the message holds the msgpack code %#x; extension types are not allowed", c)
	}
	h.size = 1 + width
	if h.size > len(data) {
		return h, errCutShort
	}
	length := 0
	for _, b := range data[1:h.size] {
		length = length<<8 | int(b)
	}
	h.bytes, h.children = h.bytes+length*bytesEach, h.children+length*childrenEach
	if h.bytes+h.children > len(data)-h.size {
		return h, errCutShort
	}
	return h, nil
}

// cutValue splits the first value from data, and counts it against budget.
func cutValue(data []byte, budget *int) (value, rest []byte, err error) {
	waiting := [maxDepth]int{1}
	rest = data
	for depth := 0; depth >= 0; {
		if waiting[depth] == 0 {
			depth--
			continue
		}
		h, err := readHeader(rest)
		if err != nil {
			return nil, nil, err
		}
		*budget -= h.children
		if *budget < 0 {
			return nil, nil, fmt.Errorf("the message holds more than %d values", maxValues)
		}
		waiting[depth]--
		rest = rest[h.size+h.bytes:]
		if h.children > 0 {
			depth++
			if depth == maxDepth {
				return nil, nil, fmt.Errorf("the message is nested more than %d deep", maxDepth)
			}
			waiting[depth] = h.children
		}
	}
	return data[:len(data)-len(rest)], rest, nil
}

// contents returns the bytes of a string or a bin that has been walked.
func contents(value []byte) []byte {
	h, _ := readHeader(value)
	return value[h.size:]
}

func isMap(c byte) bool { return code.IsFixedMap(c) || c == code.Map16 || c == code.Map32 }
