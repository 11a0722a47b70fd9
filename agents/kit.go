// Package agents holds the policies that can play any game, and the Kit in
// which each game's package hands its own to the catalog.
package agents

import "hamelin/envs"

// Kit is a game together with its hand-coded policies.
type Kit struct {
	Game *envs.Game
	// Policies has at least "greedy".
	Policies map[string]envs.Recruiter
	// ClassTable, if the game has one, holds the best results of the original
	// course as tab-separated text with a header. Its columns are parameter
	// names, then "best" and "bound". A map is a path inside the course's folder.
	ClassTable string
}
