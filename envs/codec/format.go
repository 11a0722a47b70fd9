package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// The error for a file that cannot be loaded may wrap one of these.
var (
	ErrWrongFormat  = errors.New("this is not a Hamelin")
	ErrDamaged      = errors.New("damaged or cut short")
	ErrNewerVersion = errors.New("a newer Hamelin wrote it")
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
		return fmt.Errorf("%w %s", ErrWrongFormat, f.Name)
	}
	if crc32.Checksum(file[:len(file)-4], castagnoli) != binary.LittleEndian.Uint32(file[len(file)-4:]) {
		return fmt.Errorf("the %s is %w: its checksum does not match", f.Name, ErrDamaged)
	}
	version := binary.LittleEndian.Uint32(rest)
	if version == 0 {
		return fmt.Errorf("the %s is %w: it has format version 0", f.Name, ErrDamaged)
	}
	if version > f.Version {
		return fmt.Errorf("%w: the %s has format version %d; this Hamelin reads up to version %d", ErrNewerVersion, f.Name, version, f.Version)
	}
	c := NewDecoder(rest[4 : len(rest)-4])
	c.version = int(version)
	visit(c)
	if _, err := c.Close(); err != nil {
		return fmt.Errorf("cannot load the %s: %w", f.Name, err)
	}
	return nil
}
