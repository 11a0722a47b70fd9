//go:build !amd64

package entities

import "hamelin/envs/pipers"

// simd.AVX2 is false here, so nothing calls these.

func locateRatsAVX2(*view, *[pipers.Headings][4]float32)                     { panic("no AVX2") }
func measureAVX2(*table, *observer)                                          { panic("no AVX2") }
func markAVX2(*table, float32) int                                           { panic("no AVX2") }
func describeAVX2(*table, []observer, []float32)                             { panic("no AVX2") }
func describePipersAVX2(*view, float32, float32)                             { panic("no AVX2") }
func allowMovesAVX2(*piperFrame, *[directions]pipers.Vec, *[directions]bool) { panic("no AVX2") }
