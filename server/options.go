package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"unicode"

	"hamelin/catalog"
)

// Errors that [Listen] wraps.
var (
	// ErrNeedsToken refuses NoToken on an address that other machines can reach.
	ErrNeedsToken = errors.New("needs a token")
	// ErrInvalidOption refuses an option that could not take effect.
	ErrInvalidOption = errors.New("invalid option")
)

// Options configures a server.
type Options struct {
	Addr    string
	Catalog catalog.Catalog
	// Token must come with every request but /healthz. If it is empty, Listen makes
	// one, and leaves it in a file for this user's Python client.
	Token string
	// NoToken opens a loopback server to every user of the machine.
	NoToken bool
	// Hosts are names besides localhost under which a loopback server is reached.
	Hosts []string
	// TLS, if set, is used for every connection.
	TLS *tls.Config
	// SharedDir holds the files of shared memory. Empty turns that off.
	SharedDir string
	// Checkpoints are offered in the viewer, by name.
	Checkpoints map[string][]byte
	// Limits is DefaultLimits if left out.
	Limits Limits
	// Log is slog's default logger if left out.
	Log *slog.Logger
}

// check refuses options that would do nothing, or be unsafe, on this address.
func (o Options) check(ip net.IP) error {
	switch {
	case o.NoToken && !ip.IsLoopback():
		return fmt.Errorf("%s can be reached from other machines, so it %w; --no-token is for loopback only", o.Addr, ErrNeedsToken)
	case o.NoToken && o.Token != "":
		return fmt.Errorf("%w: --no-token beside a token, from $HAMELIN_TOKEN or --token-file", ErrInvalidOption)
	case strings.ContainsFunc(o.Token, unicode.IsControl):
		return fmt.Errorf("%w: the token holds a line break or another control character, which no client could send", ErrInvalidOption)
	case len(o.Hosts) > 0 && !ip.IsLoopback():
		return fmt.Errorf("%w: --allow-host is for a loopback server; %s answers to any name", ErrInvalidOption, o.Addr)
	}
	for _, host := range o.Hosts {
		if net.ParseIP(host) == nil && (host == "" || strings.ContainsAny(host, ":/*, ")) {
			return fmt.Errorf("%w: --allow-host is %q; allowed: one host name, with no scheme or port", ErrInvalidOption, host)
		}
	}
	return o.Limits.check()
}
