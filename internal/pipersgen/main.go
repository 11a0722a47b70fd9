// Command pipersgen writes the AVX2 kernels of envs/pipers and agents/pipers,
// given the repository's root. Each kernel follows the portable function of the
// same name, eight rats or pipers at a time, and tests compare their bits.
package main

import (
	"log"
	"os"
	"path/filepath"
)

// These repeat the game's constants, which the assembler cannot import.
const (
	earshot      = 10.0
	trance       = 2.0
	walkSpeed    = 0.1
	headings     = 360
	wanderOdds   = 10
	diceBits     = 23
	absent       = -2
	idMask       = 1<<10 - 1
	headingMask  = 1<<9 - 1
	gridBits     = 9
	gridMask     = 1<<gridBits - 1
	gridMiddle   = 1 << (gridBits - 1)
	gridPerMetre = 25.0
	tagUnits     = 1 << 15
	summaryBytes = 48 * 4
	rowBytes     = 96 * 4
)

func main() {
	kernel("listenAVX2", 42, listen)
	kernel("redrawAVX2", 12, redraw)
	kernel("wanderAVX2", 12, wander)
	kernel("walkAVX2", 41, walk)
	kernel("chartAVX2", 24, chart)
	kernel("settleAVX2", 72, settle)
	kernel("scanAVX2", 64, scan)
	kernel("summariseAVX2", 64, summarise)
	save("envs/pipers")

	kernel("hearAVX2", 80, hear)
	save("agents/pipers")
}

func save(folder string) {
	if err := os.WriteFile(filepath.Join(os.Args[1], folder, "kernels_amd64.s"), assembly(), 0o644); err != nil {
		log.Fatal(err)
	}
	text.Reset()
	constants = nil
}
