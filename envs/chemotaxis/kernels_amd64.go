package chemotaxis

import "hamelin/internal/diffusion"

// internal/kernelgen writes the kernels. They need a board of a vector's width or more.

//go:noescape
func writeWallsAVX2(p *Plane, b *Board)

//go:noescape
func writeDistancesAVX2(p *Plane, b *Board)

//go:noescape
func writeLevelsAVX2(p *Plane, b *Board, field *diffusion.Plane)
