// Command hamelin serves, evaluates, trains, records and times Hamelin's games.
package main

import (
	"hamelin/catalog/builtin"
	"hamelin/cmd/cli"
)

func main() { cli.Main(builtin.Catalog) }
