// Package agents holds the policies that can play any game. Each game's own
// strategies, and the learned ones, are in the packages below it.
package agents
