//go:build !amd64 && !arm64

package linalg

func current() *kernels { return &portable }
