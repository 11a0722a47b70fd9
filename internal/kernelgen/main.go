// Command kernelgen writes all of Hamelin's assembly. "go generate ./..." runs it.
//
// It is a module of its own, so that nothing else depends on avo. Signatures,
// constants and struct layouts come from the source of the package that calls a
// kernel: run it again after changing any of them. Each kernel follows a portable
// function in that package, and tests compare the two.
package main

// root is the main module's folder.
const root = "../.."

func main() {
	rules.implement("listenAVX2", listen)
	rules.implement("redrawAVX2", redraw)
	rules.implement("wanderAVX2", wander)
	rules.implement("walkAVX2", walk)
	rules.implement("markActiveAVX2", markActive)
	rules.implement("driftAVX2", drift)
	rules.implement("movePipersAVX2", movePipers)
	rules.implement("settleAVX2", settle)
	save("envs/pipers/kernels_amd64.s")

	compact.implement("locatePipersAVX2", locatePipers)
	compact.implement("locateRatsAVX2", locateRats)
	compact.implement("scanAVX2", scan)
	compact.implement("scanAVX512", func() { inMode(true, scan) })
	compact.implement("summariseAVX2", summarise)
	save("envs/pipers/compact/kernels_amd64.s")

	entities.implement("locateRatsAVX2", locateRatEntities)
	entities.implement("describePipersAVX2", describePipers)
	entities.implement("measureAVX2", func() { measureEntities(pointerArgument("t"), pointerArgument("o")) })
	entities.implement("allowMovesAVX2", allowMoves)
	entities.implement("markAVX2", markEntities)
	entities.implement("describeAVX2", describeEntities)
	save("envs/pipers/entities/kernels_amd64.s")

	expert.implement("hearAVX2", hear)
	save("agents/pipers/kernels_amd64.s")

	diffusion.implement("sweepQuick", func() { sweep(divideQuickly) })
	diffusion.implement("sweepCareful", func() { sweep(divideCarefully) })
	diffusion.implement("aroundAVX2", around)
	save("internal/diffusion/kernels_amd64.s")

	scale.implement("neighboursAVX2", neighbours)
	save("envs/chemotaxis/internal/scale/kernels_amd64.s")

	chemotaxis.implement("writeWallsAVX2", writeWalls)
	chemotaxis.implement("writeDistancesAVX2", writeDistances)
	chemotaxis.implement("writeLevelsAVX2", writeLevels)
	save("envs/chemotaxis/kernels_amd64.s")

	sources["hamelin/agents/chemotaxis"].implement("greedyAgentsAVX2", greedyAgents)
	save("agents/chemotaxis/kernels_amd64.s")

	fire.implement("driftedAVX2", drifted)
	fire.implement("exchangeAVX2", exchange)
	save("envs/rescue/fire/kernels_amd64.s")

	sources["hamelin/envs/rescue/city"].implement("blendAVX2", blendCosts)
	save("envs/rescue/city/kernels_amd64.s")

	graph.implement("measureAVX2", measureKeys)
	graph.implement("writeSitesAVX2", writeSites)
	save("envs/rescue/graph/kernels_amd64.s")

	keysort.implement("sortAVX2", sortBlock)
	keysort.implement("mergeAVX2", mergeBlocks)
	save("internal/keysort/kernels_amd64.s")

	sources["hamelin/internal/simd"].implement("prefetch", prefetch)
	save("internal/simd/prefetch_amd64.s")

	writeLinalg()
}
