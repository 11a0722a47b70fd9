package city_test

import (
	"fmt"
	"log"

	"hamelin/envs/rescue/city"
)

// A generated city is written in the league's modern format, and read back.
func Example() {
	town, err := city.Generate(city.Plan{Columns: 3, Rows: 6, Refuges: 2}, 0)
	if err != nil {
		log.Fatal(err)
	}
	again, err := city.Load(town.ModernFiles(city.Scenario{}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(again.Buildings) == len(town.Buildings), len(again.Refuges))
	// Output: true 2
}
