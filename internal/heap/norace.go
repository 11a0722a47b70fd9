//go:build !race

package heap

// RaceDetector says that it is off.
const RaceDetector = false
