package city

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// textOf gives a text file as UTF-8, with every line ending in \n.
func textOf(data []byte) (string, error) {
	text, err := io.ReadAll(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return lineEnds.Replace(string(text)), err
}

// eachLine visits the lines of a text file that are neither blank nor comments.
func eachLine(data []byte, visit func(line string) error) error {
	return eachNumberedLine(data, func(_ int, line string) error { return visit(line) })
}

func eachNumberedLine(data []byte, visit func(number int, line string) error) error {
	text, err := textOf(data)
	if err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if err := visit(number, line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// integers parses from least to most comma-separated integers.
func integers(text string, least, most int) ([]int64, error) {
	fields := strings.Split(text, ",")
	if len(fields) < least || len(fields) > most {
		return nil, fmt.Errorf("%.40q has %d values; expected %d", text, len(fields), least)
	}
	values := make([]int64, most)
	for i, field := range fields {
		var err error
		if values[i], err = strconv.ParseInt(strings.TrimSpace(field), 10, 32); err != nil {
			return nil, fmt.Errorf("%.40q is not a whole number of at most 32 bits", strings.TrimSpace(field))
		}
	}
	return values, nil
}
