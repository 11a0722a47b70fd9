//go:build race

package envtest

// The race detector makes some library calls allocate.
const raceDetector = true
