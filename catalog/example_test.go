package catalog_test

import (
	"errors"
	"fmt"
	"log"

	"hamelin/agents"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
)

func ExampleParseGrid() {
	game, err := builtin.Catalog.Game("pipers")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(catalog.ParseGrid(game, []string{"field=50,100", "pipers=2"}))
	// Output: [map[field:50 pipers:2] map[field:100 pipers:2]] <nil>
}

func ExampleCatalog_WithPolicy() {
	games := builtin.Catalog.WithPolicy("pipers", "mine", agents.Random)
	entry, err := games.Find("pipers")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(catalog.PolicyNames(entry))
	_, err = catalog.ParsePolicy(entry, "piper=yours", catalog.Among(nil))
	fmt.Println(errors.Is(err, catalog.ErrUnknownPolicy))
	// Output:
	// [idle random greedy learned expert mine]
	// true
}
