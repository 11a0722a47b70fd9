package pipers

// hearAVX2 is written by internal/kernelgen.
//
//go:noescape
func hearAVX2(blocks []trackBlock, probes []probe, rows []uint64, rowBytes int)
