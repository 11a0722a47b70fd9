package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// Format is a kind of stored file: "hamelin NAME\n", a 32-bit version, a
// stream of values, and a CRC-32C of all that.
type Format struct {
	Name    string
	Version uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (f Format) magic() []byte { return []byte("hamelin " + f.Name + "\n") }

// Save returns the file that holds what visit saves.
func (f Format) Save(visit func(*Codec)) ([]byte, error) {
	c := NewEncoder(binary.LittleEndian.AppendUint32(f.magic(), f.Version))
	visit(c)
	data, err := c.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot save the %s: %w", f.Name, err)
	}
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli)), nil
}

// Load checks a file and lets visit read it. It may have an earlier version.
func (f Format) Load(file []byte, visit func(*Codec)) error {
	rest, ok := bytes.CutPrefix(file, f.magic())
	if !ok || len(rest) < 8 {
		return fmt.Errorf("this is not a Hamelin %s", f.Name)
	}
	if crc32.Checksum(file[:len(file)-4], castagnoli) != binary.LittleEndian.Uint32(file[len(file)-4:]) {
		return fmt.Errorf("the %s is damaged or cut short: its checksum does not match", f.Name)
	}
	version := binary.LittleEndian.Uint32(rest)
	if version < 1 || version > f.Version {
		return fmt.Errorf("the %s has format version %d; this Hamelin reads up to version %d", f.Name, version, f.Version)
	}
	c := NewDecoder(rest[4 : len(rest)-4])
	c.version = int(version)
	visit(c)
	if _, err := c.Close(); err != nil {
		return fmt.Errorf("cannot load the %s: %w", f.Name, err)
	}
	return nil
}
