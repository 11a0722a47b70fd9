// Package catalog lists games by name, each with its policies and defaults. It
// also parses what users type: name=value parameters and policy specs.
//
// It imports no game. Package builtin lists those that Hamelin ships.
//
// A [Catalog] is a list of [Entry] values, and is what the commands and the server
// take. [Catalog.With], [Catalog.WithView] and [Catalog.WithPolicy] extend a copy.
// [Catalog.Select] takes a game's name or the id of a [Task].
// [ParseGrid] reads parameters, and [ParsePolicy] a policy spec.
package catalog
