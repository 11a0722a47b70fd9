package cli_test

import (
	"errors"
	"fmt"

	"hamelin/catalog/builtin"
	"hamelin/cmd/cli"
)

// A program's whole main function is one call.
func ExampleMain() {
	cli.Main(builtin.Catalog)
}

func ExampleCommand() {
	command := cli.Command(builtin.Catalog)
	command.SetArgs([]string{"serve", "--port", "80"})
	err := command.Execute()
	fmt.Println(err, errors.Is(err, cli.ErrUsage))
	// Output: unknown flag: --port true
}
