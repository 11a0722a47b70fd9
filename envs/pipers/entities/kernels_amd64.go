package entities

import "hamelin/envs/pipers"

// internal/kernelgen writes the kernels.

//go:noescape
func locateRatsAVX2(v *view, headings *[pipers.Headings][4]float32)

//go:noescape
func measureAVX2(t *table, o *observer)

//go:noescape
func markAVX2(t *table, limit float32) (count int)

//go:noescape
func describeAVX2(t *table, observers []observer, obs []float32)

//go:noescape
func describePipersAVX2(v *view, shareLeft, time float32)

//go:noescape
func allowMovesAVX2(p *piperFrame, moves *[directions]pipers.Vec, allowed *[directions]bool)
