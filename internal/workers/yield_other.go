//go:build !linux

package workers

func yield() {}
