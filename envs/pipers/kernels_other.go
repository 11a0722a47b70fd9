//go:build !amd64

package pipers

// simd.AVX2 is false here, so nothing calls these.

func listenAVX2(*ratColumns, []playingPiper, float32) (_, _ bool) { panic("no AVX2") }
func redrawAVX2(*ratColumns, uint32)                              { panic("no AVX2") }
func wanderAVX2(*ratColumns, uint32)                              { panic("no AVX2") }
func walkAVX2(*env) bool                                          { panic("no AVX2") }
func settleAVX2(*env, bool)                                       { panic("no AVX2") }
func markActiveAVX2(*env, float64, float32, float32, float32)     { panic("no AVX2") }
func driftAVX2(*ratColumns, int)                                  { panic("no AVX2") }
func movePipersAVX2([]piper, *Field)                              { panic("no AVX2") }
