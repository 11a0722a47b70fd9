// Package builtin lists the games that Hamelin ships. It is the one place that
// imports the games, their views and their policies.
package builtin

import (
	"embed"

	"hamelin/agents/learned"
	"hamelin/catalog"
)

// Catalog holds the three games.
var Catalog = catalog.Catalog{pipersEntry, chemotaxisEntry, rescueEntry}

//go:embed weights/*.safetensors
var weights embed.FS

func shipped(game string) *learned.Shipped {
	return &learned.Shipped{Files: weights, Name: "weights/" + game}
}
