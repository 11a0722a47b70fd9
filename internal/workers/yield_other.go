//go:build !linux

package workers

// Yield does nothing on this system.
func Yield() {}
