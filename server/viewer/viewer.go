// Package viewer serves the web page on which games are watched.
package viewer

import (
	"net/http"

	"hamelin/catalog"
	"hamelin/envs"
)

// Options says what a viewer can show.
type Options struct {
	Catalog catalog.Catalog
	// Checkpoints are offered as policies, by name.
	Checkpoints map[string][]byte
	// Peek runs look between two steps of a client's batch, which waits for it.
	Peek func(batch string, env int, look func(*envs.Match)) error
}

// New returns the page and its API. The caller checks hosts, origins and tokens.
func New(Options) http.Handler { return http.NewServeMux() }
