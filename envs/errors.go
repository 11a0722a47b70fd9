package envs

import (
	"errors"
	"fmt"
	"strings"

	"hamelin/envs/codec"
)

// The errors of this package wrap these, for errors.Is.
var (
	ErrUnknownParam = errors.New("no parameter")
	ErrUnknownRole  = errors.New("unknown role")
	ErrUnknownView  = errors.New("unknown view")
	ErrUnusedParam  = errors.New("has no effect")
	ErrNewerVersion = codec.ErrNewerVersion
)

// find returns the index of the item with a name, or an error that lists the names.
func find[T any](items []T, name string, missing error, nameOf func(T) string) (int, error) {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
		if names[i] == name {
			return i, nil
		}
	}
	return 0, fmt.Errorf("%w %.80q; allowed: %s", missing, name, strings.Join(names, ", "))
}
