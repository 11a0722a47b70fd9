package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// WriteText prints the report as tables for a terminal.
func (r *Report) WriteText(w io.Writer) error { return r.summary().writeText(w) }

func (p page) writeText(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, line := range append([]string{p.Title}, p.Notes...) {
		fmt.Fprintln(out, plain(line))
	}
	for _, t := range p.Tables {
		fmt.Fprintf(out, "\n%s\n", t.Title)
		t.write(out)
	}
	if p.Verdict != "" {
		fmt.Fprintf(out, "\n%s\n", plain(p.Verdict))
	}
	if p.Certainty != "" {
		fmt.Fprintln(out, plain(p.Certainty))
	}
	return out.Flush()
}

func (t table) write(w io.Writer) {
	lines := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], uniseg.StringWidth(plain(cell)))
		}
	}
	for _, line := range lines {
		for i, cell := range line {
			cell = plain(cell)
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if i < t.Names {
				fmt.Fprint(w, "  ", cell, padding)
			} else {
				fmt.Fprint(w, "  ", padding, cell)
			}
		}
		fmt.Fprintln(w)
	}
}

// plain keeps a name from breaking a line or steering a terminal.
func plain(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
