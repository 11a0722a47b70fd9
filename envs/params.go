package envs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a parameter.
type Kind string

// The kinds, with the Go type of their values.
const (
	Int    Kind = "int"    // int
	Float  Kind = "float"  // float64
	Bool   Kind = "bool"   // bool
	Choice Kind = "choice" // string
	Map    Kind = "map"    // Source
)

// Param declares one parameter.
type Param struct {
	Name string
	Kind Kind
	// Default is nil where the game works the value out from the others; Help
	// then says how. A Map's default is a generator's name.
	Default any
	// Min and Max bound an Int or a Float. A Float's Max may be infinite.
	Min, Max float64
	// Choices are a Choice's values, or the names of a Map's generators.
	Choices []string
	// Files has a pattern, in lower case, for each file that a Map reads from a
	// folder or the folders inside it. Nil means that it is one file.
	Files []string
	// PerRole lets a Choice also be given for each role, as in "fire=full,police=compact".
	PerRole bool
	// Views, if set, says that the parameter matters only in these views, and to the strategies
	// that name it in Uses. Game.AllParams fills it in for a view's own.
	Views []string
	// Role, if set, is the one role for which those views read it or, with RewardsOnly,
	// whose reward it changes.
	Role string
	// Padding says that it only pads a view's observation, so that a checkpoint does not keep it.
	Padding bool
	// RewardsOnly says that it changes nothing but rewards, so that an evaluation refuses it.
	RewardsOnly bool
	Help        string
	// Unused, if set, says why the parameter has no effect beside the others, or
	// returns "". It is then refused if given, and else left out of the Params.
	Unused func(Params) string
}

// Source is a map: a generator's name, or files that the user brought.
type Source struct {
	// Name is the generator or, for messages only, where the files came from.
	Name string `json:"name"`
	// Files holds the contents by their paths inside the folder. It is empty for a generator.
	Files map[string][]byte `json:"files"`
	// Paths lists where the files were read, if that was on this machine.
	Paths []string `json:"-"`
}

// Generated reports whether the source names a generator.
func (s Source) Generated() bool { return len(s.Files) == 0 }

func (s Source) String() string { return s.Name }

// Params holds parameter values by name.
type Params map[string]any

// Has reports whether a parameter without a default was given.
func (p Params) Has(name string) bool { return p[name] != nil }

// Int returns an Int parameter.
func (p Params) Int(name string) int { return p[name].(int) }

// Float returns a Float parameter.
func (p Params) Float(name string) float64 { return p[name].(float64) }

// Bool returns a Bool parameter.
func (p Params) Bool(name string) bool { return p[name].(bool) }

// Choice returns a Choice parameter.
func (p Params) Choice(name string) string { return p[name].(string) }

// Source returns a Map parameter.
func (p Params) Source(name string) Source { return p[name].(Source) }

// ViewOf names the view that the "view" parameter gives a role, or "" for the default.
func (p Params) ViewOf(role string) string {
	chosen := splitByRole(p.Choice("view"))
	return cmp.Or(chosen[role], chosen[everyRole])
}

// Printable replaces each map by its name and each infinity by "inf", so that
// the values fit JSON and can be typed back on a command line.
func (p Params) Printable() Params {
	out := make(Params, len(p))
	for name, value := range p {
		out[name] = printable(value)
	}
	return out
}

func printable(value any) any {
	if list, ok := value.(List); ok {
		return list.mapped(printable)
	}
	if source, ok := value.(Source); ok {
		return source.Name
	}
	if value == math.Inf(1) {
		return "inf"
	}
	return value
}

// Allowed describes the values that the parameter takes.
func (p Param) Allowed() string {
	switch p.Kind {
	case Int:
		return fmt.Sprintf("a whole number from %.0f to %.0f", p.Min, p.Max)
	case Float:
		return fmt.Sprintf("a number from %v to %v", p.Min, printable(p.Max))
	case Bool:
		return "true or false"
	case Map:
		if p.Files != nil {
			return "a map folder or one of " + strings.Join(p.Choices, ", ")
		}
		return "a map file or one of " + strings.Join(p.Choices, ", ")
	default:
		if p.PerRole {
			return "one of " + strings.Join(p.Choices, ", ") + ", or role=name,..."
		}
		return "one of " + strings.Join(p.Choices, ", ")
	}
}

// FileNames lists what a Map reads from the folder itself, for messages.
func (p Param) FileNames() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(p.Files), func(pattern string) bool { return strings.Contains(pattern, "/") }), ", ")
}

// Convert checks a value and gives it the parameter's Go type. It takes the
// value as a program would pass it or as a person would type it.
func (p Param) Convert(value any) (any, error) {
	if source, ok := value.(Source); ok && p.Kind == Map && !source.Generated() {
		return source, nil
	}
	text := strings.TrimSpace(fmt.Sprint(value))
	switch p.Kind {
	case Int, Float:
		if n, err := strconv.ParseFloat(text, 64); err == nil && n >= p.Min && n <= p.Max {
			if p.Kind == Float {
				return n, nil
			}
			if n == math.Trunc(n) {
				return int(n), nil
			}
		}
	case Bool:
		if b, err := strconv.ParseBool(text); err == nil {
			return b, nil
		}
	case Choice, Map:
		if p.PerRole && strings.Contains(text, "=") {
			return p.convertByRole(text)
		}
		if slices.Contains(p.Choices, text) {
			if p.Kind == Map {
				return Source{Name: text}, nil
			}
			return text, nil
		}
	}
	return nil, fmt.Errorf("parameter %s is %.80q; allowed: %s", p.Name, text, p.Allowed())
}

// convertByRole checks each role's choice, and puts the roles in order.
func (p Param) convertByRole(text string) (any, error) {
	chosen := splitByRole(text)
	if _, bare := chosen[everyRole]; bare || len(chosen) != strings.Count(text, ",")+1 {
		return nil, fmt.Errorf("parameter %s is %.80q; allowed: role=name,... with each role once", p.Name, text)
	}
	p.PerRole = false
	var words []string
	for _, role := range slices.Sorted(maps.Keys(chosen)) {
		if _, err := p.Convert(chosen[role]); err != nil {
			return nil, err
		}
		words = append(words, role+"="+chosen[role])
	}
	return strings.Join(words, ","), nil
}

// everyRole is the key under which splitByRole puts a choice that names no role.
const everyRole = ""

func splitByRole(text string) map[string]string {
	chosen := map[string]string{}
	for word := range strings.SplitSeq(text, ",") {
		role, choice, named := strings.Cut(word, "=")
		if !named {
			role, choice = everyRole, word
		}
		chosen[strings.TrimSpace(role)] = strings.TrimSpace(choice)
	}
	return chosen
}
