package learned

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
)

const (
	metadataKey = "__metadata__"
	checksumKey = "crc32"
	maxHeader   = 16 << 20
)

// safetensors is a file in that format whose tensors are all float32.
type safetensors struct {
	metadata map[string]string
	tensors  map[string]tensor
}

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
	data    []byte
}

// checksum covers the metadata's other entries, then the tensors, each in the
// order of their names. The format has no check of its own.
func (f safetensors) checksum() string {
	sum := crc32.NewIEEE()
	for _, key := range slices.Sorted(maps.Keys(f.metadata)) {
		if key != checksumKey {
			sum.Write([]byte(key + f.metadata[key]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.tensors)) {
		sum.Write([]byte(name))
		sum.Write(f.tensors[name].data)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

func (f safetensors) encode() []byte {
	f.metadata[checksumKey] = f.checksum()
	header := map[string]any{metadataKey: f.metadata}
	var body []byte
	for _, name := range slices.Sorted(maps.Keys(f.tensors)) {
		t := f.tensors[name]
		t.Type, t.Offsets = "F32", [2]int{len(body), len(body) + len(t.data)}
		header[name], body = t, append(body, t.data...)
	}
	text, _ := json.Marshal(header) // Strings and integers always encode.
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, body)
}

func decodeSafetensors(data []byte) (f safetensors, err error) {
	if len(data) < 9 || data[8] != '{' {
		return f, errors.New("it is not a safetensors file")
	}
	length := binary.LittleEndian.Uint64(data)
	if length > uint64(min(len(data)-8, maxHeader)) {
		return f, fmt.Errorf("its header claims %d bytes; the file has %d and the limit is %d", length, len(data), maxHeader)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[8:8+length], &header); err != nil {
		return f, fmt.Errorf("its header is damaged: %w", err)
	}
	body, claimed := data[8+length:], 0
	f.tensors = map[string]tensor{}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		var t tensor
		var target any = &t
		if name == metadataKey {
			target = &f.metadata
		}
		if err := json.Unmarshal(header[name], target); err != nil {
			return f, fmt.Errorf("the header's entry %.80q is damaged: %w", name, err)
		}
		switch first, end := t.Offsets[0], t.Offsets[1]; {
		case name == metadataKey:
		case t.Type != "F32":
			return f, fmt.Errorf("tensor %.80q has type %.10q; allowed: F32", name, t.Type)
		case first < 0 || end < first || end > len(body):
			return f, fmt.Errorf("tensor %.80q lies past the end; the file may be cut short", name)
		default:
			t.data, claimed = body[first:end], claimed+end-first
			f.tensors[name] = t
		}
	}
	if claimed != len(body) {
		return f, fmt.Errorf("its tensors claim %d bytes, and it holds %d", claimed, len(body))
	}
	if stated, ok := f.metadata[checksumKey]; ok && stated != f.checksum() {
		return f, errors.New("it is damaged: its crc32 does not match (after changing a checkpoint on purpose, renew or remove that entry)")
	}
	return f, nil
}
