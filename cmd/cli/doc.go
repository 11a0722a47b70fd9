// Package cli is the hamelin command, which serves, evaluates, trains, records and
// times the games of a catalog.
//
// Another module gets the same commands for its own games by calling [Main] with
// its catalog. [Command] returns them as a cobra command, to run or to add to.
//
// Each command has a file of its own. Results go to the command's output,
// progress to its error stream, and a failure is one line.
package cli
