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
