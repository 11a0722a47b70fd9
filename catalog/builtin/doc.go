// Package builtin lists the games that Hamelin ships. It is the one place that
// imports the games, their views and their policies.
package builtin
