package keysort

// internal/kernelgen writes the kernels.

//go:noescape
func sortAVX2(keys *block)

// mergeAVX2 takes two sorted blocks, and leaves the smaller keys in the first and both sorted.
//
//go:noescape
func mergeAVX2(lower, upper *block)
