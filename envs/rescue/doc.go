// Package rescue is RoboCup Rescue, version 0, under Morimoto's proposal for the
// 2003 league: fire brigades, police and ambulances save what they can of a city
// after an earthquake, with short sight, small tanks and few words.
//
// This package holds the world's state and rules. Views and strategies get a [Team],
// which gives them each [Agent]'s perception and memory, and nothing else.
// docs/rescue.md is the manual.
package rescue
