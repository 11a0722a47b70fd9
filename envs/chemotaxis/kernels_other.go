//go:build !amd64

package chemotaxis

import "hamelin/internal/diffusion"

// simd.AVX2 is false here, so nothing calls these.

func writeWallsAVX2(*Plane, *Board)                    { panic("no AVX2") }
func writeDistancesAVX2(*Plane, *Board)                { panic("no AVX2") }
func writeLevelsAVX2(*Plane, *Board, *diffusion.Plane) { panic("no AVX2") }
