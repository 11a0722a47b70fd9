//go:build !amd64

package chemotaxis

import game "hamelin/envs/chemotaxis"

// simd.AVX2 is false here, so nothing calls this.
func greedyAgentsAVX2(*game.AgentKnowledge, *moveTable, []float64) { panic("no AVX2") }
