//go:build !amd64

package graph

import "hamelin/envs/rescue/city"

// simd.AVX2 is false here, so nothing calls these.

func measureAVX2([]key, []site, *city.Point)                    { panic("no AVX2") }
func writeSitesAVX2([]float32, int, []key, []site, *city.Point) { panic("no AVX2") }
