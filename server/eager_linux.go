package server

import (
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"hamelin/internal/workers"
)

const (
	// spinTime is the longest gap between requests that is bridged by polling. It
	// covers a client that has to wake first, or else both sides would go on sleeping.
	spinTime = 250 * time.Microsecond
	// maxBackoff bounds the reads that skip polling after a poll has found nothing. The
	// back-off is exponential, so that one pause costs a quick client little, and a
	// slow client or a busy machine pays next to nothing.
	maxBackoff = 63
	// mutedBytes is the size below which a request wakes nobody while we poll.
	mutedBytes = 4096
)

// spareCores counts the connections that may still poll. One core is always left
// for the scheduler to serve the others.
var spareCores atomic.Int32

func init() { spareCores.Store(int32(runtime.GOMAXPROCS(0)) - 1) }

// eagerListener makes connections that poll while their client is quick. Going to
// sleep and being woken costs several times as much as stepping one env.
type eagerListener struct{ net.Listener }

func eager(l net.Listener) net.Listener { return eagerListener{l} }

func (l eagerListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &eagerConn{TCPConn: conn.(*net.TCPConn)}
	c.pollFunc = c.poll
	c.raw, err = c.SyscallConn()
	return c, err
}

type eagerConn struct {
	*net.TCPConn
	raw                  syscall.RawConn
	backoff, pollsToSkip int
	muted                bool
	// These are fields so that a read allocates nothing.
	pollFunc func(fd uintptr) bool
	into     []byte
	got      int
}

func (c *eagerConn) Read(p []byte) (int, error) {
	c.pollsToSkip--
	if c.pollsToSkip < 0 && len(p) > 0 {
		c.into, c.got = p, 0
		if spareCores.Add(-1) >= 0 {
			_ = c.raw.Read(c.pollFunc) // the ordinary read reports errors, and the end
		}
		spareCores.Add(1)
		c.into = nil
		if c.got > 0 {
			c.backoff = 0
			return c.got, nil
		}
		c.pollsToSkip, c.backoff = c.backoff, min(2*c.backoff+1, maxBackoff)
	}
	if c.muted {
		_ = c.raw.Control(func(fd uintptr) { c.mute(fd, false) })
	}
	return c.TCPConn.Read(p)
}

func (c *eagerConn) poll(fd uintptr) bool {
	if !c.muted {
		c.mute(fd, true)
	}
	errno := syscall.EAGAIN
	for start := time.Now(); errno == syscall.EAGAIN && time.Since(start) < spinTime; {
		var n uintptr
		n, _, errno = syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&c.into[0])), uintptr(len(c.into)), 0, 0, 0)
		c.got = int(n)
		if errno == syscall.EAGAIN {
			workers.Yield() // the client may have been woken on this core
		}
	}
	return true
}

// mute keeps small requests from waking the runtime's poller, which would take
// the core from the client or from us only to find nothing to do.
func (c *eagerConn) mute(fd uintptr, muted bool) {
	least := 1
	c.muted = muted
	if muted {
		least = mutedBytes
	}
	_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, least)
}
