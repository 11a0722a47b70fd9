// Package simd says which vector instructions the kernels may use, and loads memory into the cache.
package simd

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

//go:generate go -C ../kernelgen run .

// The instruction sets in use. Kernels read these on each call, so that a test
// can compare the paths. HAMELIN_SIMD=off turns all of them off, and
// HAMELIN_SIMD=avx2 turns off AVX-512.
var (
	AVX2   = allowed != "off" && cpu.X86.HasAVX2 && cpu.X86.HasFMA
	AVX512 = AVX2 && allowed != "avx2" && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
	NEON   = allowed != "off" && runtime.GOARCH == "arm64"
)

var allowed = os.Getenv("HAMELIN_SIMD")

// CheckEnvironment refuses a HAMELIN_SIMD that would have no effect.
func CheckEnvironment() error {
	if !slices.Contains([]string{"", "off", "avx2"}, allowed) {
		return fmt.Errorf("HAMELIN_SIMD is %.80q; allowed: off, avx2", allowed)
	}
	return nil
}

// Portably runs f with every vector path off. Nothing else may run meanwhile.
func Portably(f func()) {
	avx2, avx512, neon := AVX2, AVX512, NEON
	defer func() { AVX2, AVX512, NEON = avx2, avx512, neon }()
	AVX2, AVX512, NEON = false, false, false
	f()
}

// WithoutAVX512 runs f as on a processor that lacks it. Nothing else may run meanwhile.
func WithoutAVX512(f func()) {
	before := AVX512
	defer func() { AVX512 = before }()
	AVX512 = false
	f()
}
