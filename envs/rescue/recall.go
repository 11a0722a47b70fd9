package rescue

import (
	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/fire"
)

// FireModelOf returns how the buildings heat each other under some rules of this game.
// It follows from the map, so every agent may know it.
func FireModelOf(r envs.Rules) *fire.Model { return r.(*rules).terrain.fire() }

// LastSpeech returns what the agent asked to say in the last cycle.
func (a *Agent) LastSpeech() [act.MaxSentences]act.Speech { return a.env.agents[a.index].orders.Speech }
