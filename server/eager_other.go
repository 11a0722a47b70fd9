//go:build !linux

package server

import "net"

func eager(l net.Listener) net.Listener { return l }
