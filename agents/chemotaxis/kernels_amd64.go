package chemotaxis

import game "hamelin/envs/chemotaxis"

// internal/kernelgen writes the kernel. It reads the agents' senses in place.
//
//go:noescape
func greedyAgentsAVX2(known *game.AgentKnowledge, moves *moveTable, actions []float64)
