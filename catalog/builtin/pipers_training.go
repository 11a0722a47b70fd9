package builtin

import "hamelin/catalog"

var pipersTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 30_000_000, "envs": 32, "patience": 16, "stagger": 400,
		// A game lasts up to thousands of decisions, and a short horizon makes pipers leave the last rats behind.
		"gamma": []float64{0.999}, "value-weight": 2,
	},
}
