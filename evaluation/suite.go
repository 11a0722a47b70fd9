package evaluation

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hamelin/catalog"
	"hamelin/envs"
)

// suiteGames is about how many games a policy plays of a whole table by default.
const suiteGames = 1000

// Class is what a row of a class table says.
type Class struct {
	// Row starts at 1.
	Row   int     `json:"row"`
	Best  float64 `json:"best"`
	Bound float64 `json:"bound"`
}

// valid makes sure that a score can be divided by the figures.
func (c *Class) valid() bool { return min(c.Best, c.Bound) > 1e-50 && max(c.Best, c.Bound) < 1e50 }

// Selection chooses rows of a class table.
type Selection struct {
	// Args are name=value. One that names a column keeps the rows that have one
	// of the listed values. Any other sets a parameter in every row.
	Args []string
	// Rows lists numbers and ranges, as in "3,10-20,21-99/7". Empty is all.
	Rows string
	// Maps is the folder in which the table's maps lie.
	Maps string
	// OnlyNames leaves the table's maps unread, for a client that has them.
	OnlyNames bool
}

// ClassSuite makes a tournament, yet without policies, of a game's class table.
func ClassSuite(entry catalog.Entry, selection Selection) (Tournament, error) {
	table, err := readClassTable(entry)
	if err != nil {
		return Tournament{}, err
	}
	t := Tournament{Game: entry.Game, Episodes: max(suiteGames/len(table.rows), 1)}
	if selection.Maps != "" && !slices.ContainsFunc(table.columns, func(p envs.Param) bool { return p.Kind == envs.Map }) {
		return t, fmt.Errorf("--maps has no effect: the class table of %s names no maps", entry.Game.Name)
	}
	chosen, err := parseRows(selection.Rows, len(table.rows))
	if err != nil {
		return t, err
	}
	shared, err := table.narrow(entry.Game, chosen, selection.Args)
	if err != nil {
		return t, err
	}
	for i := range table.rows {
		if !chosen[i] {
			continue
		}
		config, err := table.config(i, selection)
		if err != nil {
			return t, err
		}
		maps.Copy(config.Params, shared)
		t.Configs = append(t.Configs, config)
	}
	if len(t.Configs) == 0 {
		return t, errors.New("no row of the class table fits the selection")
	}
	return t, nil
}

// classTable is a catalog.Entry.ClassTable. Each row has a cell for each column, and then
// the best and the bound.
type classTable struct {
	columns []envs.Param
	rows    [][]string
	values  map[[2]string]any // by column and cell, so that a map is read once
}

func readClassTable(entry catalog.Entry) (*classTable, error) {
	reader := csv.NewReader(strings.NewReader(entry.ClassTable))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("the class table of %s: %w", entry.Game.Name, err)
	}
	if len(records) < 2 || len(records[0]) < 2 {
		return nil, fmt.Errorf("%s has %w", entry.Game.Name, ErrNoClassTable)
	}
	table := &classTable{rows: records[1:], values: map[[2]string]any{}}
	for _, name := range records[0][:len(records[0])-2] {
		param, err := entry.Game.Param(name)
		if err != nil {
			return nil, err
		}
		table.columns = append(table.columns, param)
	}
	return table, nil
}

// narrow drops the rows that the arguments rule out, and returns the parameters
// that they set.
func (c *classTable) narrow(game *envs.Game, chosen []bool, args []string) (envs.Params, error) {
	var others []string
	for _, arg := range args {
		name, list, _ := strings.Cut(arg, "=")
		column := slices.IndexFunc(c.columns, func(p envs.Param) bool { return p.Name == name })
		if column < 0 {
			others = append(others, arg)
			continue
		}
		fits := make([]bool, len(c.rows))
		for value := range strings.SplitSeq(list, ",") {
			found := false
			for i, row := range c.rows {
				if row[column] == value || path.Base(row[column]) == value {
					fits[i], found = true, true
				}
			}
			if !found {
				return nil, fmt.Errorf("the class table has no row with %s=%.80q; it has %s", name, value, c.listColumn(column))
			}
		}
		for i := range chosen {
			chosen[i] = chosen[i] && fits[i]
		}
	}
	grid, err := catalog.ParseGrid(game, others)
	if err != nil {
		return nil, err
	}
	if len(grid) > 1 {
		return nil, errors.New("a parameter that is not in the class table takes one value, not a list")
	}
	return grid[0], nil
}

func (c *classTable) listColumn(column int) string {
	var cells []string
	for _, row := range c.rows {
		if !slices.Contains(cells, row[column]) {
			cells = append(cells, row[column])
		}
	}
	return strings.Join(cells, ", ")
}

func (c *classTable) config(row int, selection Selection) (Config, error) {
	cells := c.rows[row]
	config := Config{Params: envs.Params{}, Class: &Class{Row: row + 1}}
	figures := strings.Join(cells[len(c.columns):], " ")
	_, err := fmt.Sscan(figures, &config.Class.Best, &config.Class.Bound)
	if err != nil || !config.Class.valid() {
		return config, fmt.Errorf("row %d of the class table ends in %q, and not in two positive numbers", row+1, figures)
	}
	for i, param := range c.columns {
		text := cells[i]
		if param.Kind == envs.Map && !slices.Contains(param.Choices, text) {
			if selection.OnlyNames {
				config.Params[param.Name] = envs.Source{Name: text}
				continue
			}
			if selection.Maps == "" {
				return config, fmt.Errorf("the class table names maps such as %s; give their folder with --maps", text)
			}
			text = filepath.Join(selection.Maps, text)
		}
		key := [2]string{param.Name, text}
		if c.values[key] == nil {
			value, err := catalog.ParseValue(param, text)
			if err != nil {
				return config, err
			}
			c.values[key] = value
		}
		config.Params[param.Name] = c.values[key]
	}
	return config, nil
}

var rowRange = regexp.MustCompile(`^\s*(\d{1,9})(?:-(\d{1,9})(?:/(\d{1,9}))?)?\s*$`)

// parseRows marks the rows that a Selection's Rows names.
func parseRows(list string, rows int) ([]bool, error) {
	if list == "" {
		return slices.Repeat([]bool{true}, rows), nil
	}
	chosen := make([]bool, rows)
	for item := range strings.SplitSeq(list, ",") {
		var first, last, stride int
		if found := rowRange.FindStringSubmatch(item); found != nil {
			first, _ = strconv.Atoi(found[1])
			last, _ = strconv.Atoi(cmp.Or(found[2], found[1]))
			stride, _ = strconv.Atoi(cmp.Or(found[3], "1"))
		}
		if first < 1 || last < first || last > rows || stride < 1 {
			return nil, fmt.Errorf("rows has %.80q; allowed: N, FIRST-LAST or FIRST-LAST/STEP, from 1 to %d", item, rows)
		}
		for row := first; row <= last; row += stride {
			chosen[row-1] = true
		}
	}
	return chosen, nil
}
