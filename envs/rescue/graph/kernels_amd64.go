package graph

import "hamelin/envs/rescue/city"

// internal/kernelgen writes the kernels. Each takes a multiple of keysInVector keys, and at least that.

//go:noescape
func measureAVX2(keys []key, sites []site, at *city.Point)

//go:noescape
func writeSitesAVX2(table []float32, width int, keys []key, sites []site, at *city.Point)
