//go:build race

package heap

// RaceDetector says that it is on. It makes some library calls allocate.
const RaceDetector = true
