package chemotaxis

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxMapBytes is far above the 80 KB that listing every cell of a map takes.
const maxMapBytes = 4 << 20

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	commentMarks = strings.NewReplacer("//", "#")
)

// splitMap returns the words of each line, without comments.
func splitMap(data []byte) (lines [][]string, err error) {
	if len(data) > maxMapBytes {
		return nil, fmt.Errorf("the file has %d bytes; allowed: %d", len(data), maxMapBytes)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	for line := range strings.SplitSeq(lineEnds.Replace(string(data)), "\n") {
		line, _, _ = strings.Cut(commentMarks.Replace(line), "#")
		lines = append(lines, strings.Fields(line))
	}
	return lines, err
}

// parseMap reads the course's format: the size, then the start's and the
// target's row and column, then the blocked cells.
func parseMap(data []byte) (*Board, error) {
	lines, err := splitMap(data)
	if err != nil {
		return nil, err
	}
	var b *Board
	placed := false
	for i, words := range lines {
		switch {
		case len(words) == 0:
		case b == nil:
			b, err = parseSize(words)
		case !placed:
			placed, err = true, b.parseEnds(withoutLabel(words))
		default:
			err = b.parseBlocked(withoutLabel(words))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if b == nil {
		return nil, errors.New("the file is empty; line 1 must give the size")
	}
	if !placed {
		return nil, errors.New("the line that gives the start and the target is missing")
	}
	b.flood(b.target)
	for _, c := range b.all {
		if b.open[c] && b.distance[c] == unreached {
			return nil, fmt.Errorf("open cell %s is cut off from the target %s", b.name(c), b.name(b.target))
		}
	}
	b.finish()
	return b, nil
}

func parseSize(words []string) (*Board, error) {
	size, err := strconv.Atoi(words[0])
	if err != nil || len(words) > 1 || size < 2 || size > MaxSize {
		return nil, fmt.Errorf("the size is %.40q; allowed: one whole number from 2 to %d", strings.Join(words, " "), MaxSize)
	}
	b := newBoard(size)
	b.openAll()
	return b, nil
}

func (b *Board) parseEnds(words []string) (err error) {
	if len(words) != 4 {
		return fmt.Errorf("found %.40q; wanted 4 numbers: the start's row and column, then the target's", strings.Join(words, " "))
	}
	if b.start, err = b.parseCell("the start", words[:2]); err != nil {
		return err
	}
	if b.target, err = b.parseCell("the target", words[2:]); err != nil {
		return err
	}
	if b.start == b.target {
		return fmt.Errorf("the start and the target are both %s", b.name(b.start))
	}
	return nil
}

// parseBlocked blocks every cell that a line lists.
func (b *Board) parseBlocked(words []string) error {
	if len(words)%2 != 0 {
		return fmt.Errorf("found %.40q; wanted a row and a column for each blocked cell, and # before a comment", strings.Join(words, " "))
	}
	for pair := range slices.Chunk(words, 2) {
		c, err := b.parseCell("a blocked cell", pair)
		switch {
		case err != nil:
			return err
		case c == b.start:
			return fmt.Errorf("the start %s is blocked", b.name(c))
		case c == b.target:
			return fmt.Errorf("the target %s is blocked", b.name(c))
		}
		b.open[c] = false
	}
	return nil
}

func (b *Board) parseCell(what string, pair []string) (Cell, error) {
	var at [2]int
	for i, word := range pair {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > b.size {
			return 0, fmt.Errorf("%s is at %.40q; allowed: a row and a column from 1 to %d", what, strings.Join(pair, " "), b.size)
		}
		at[i] = n - 1
	}
	return b.Cell(at[0], at[1]), nil
}

// withoutLabel drops the words without a digit that end a line of cells, as in
// "3 4 north wall". They name no cell, and the course's simulator takes such lines.
func withoutLabel(words []string) []string {
	for len(words) > 2 && !strings.ContainsAny(words[len(words)-1], "0123456789") {
		words = words[:len(words)-1]
	}
	return words
}

// keepFirstCells cuts each line of a map down to the cells that the course's
// simulator reads. A file that would lose no number is left as it is.
func keepFirstCells(data []byte) []byte {
	lines, _ := splitMap(data) // a bad file is reported when it is parsed
	lines = slices.DeleteFunc(lines, func(words []string) bool { return len(words) == 0 })
	var text []byte
	changed := false
	for i, words := range lines {
		most := 2
		if i == 1 {
			most = 4
		}
		changed = changed || len(withoutLabel(words)) > most
		text = fmt.Appendln(text, strings.Join(words[:min(most, len(words))], " "))
	}
	if !changed {
		return data
	}
	return text
}

// formatMap writes a file that the course's simulator reads too.
func formatMap(b *Board) []byte {
	cell := func(c Cell) string {
		row, column := b.RowColumn(c)
		return fmt.Sprintf("%d %d", row+1, column+1)
	}
	text := fmt.Appendf(nil, "%d\n%s %s\n", b.size, cell(b.start), cell(b.target))
	for _, c := range b.all {
		if !b.open[c] {
			text = fmt.Appendln(text, cell(c))
		}
	}
	return text
}
