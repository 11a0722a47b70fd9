package server

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"

	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

func init() {
	operations["share"] = operation{[]string{"nonce"}, true, (*session).share}
	operations["attach"] = operation{[]string{"mapped"}, true, (*session).attach}
}

const (
	// sharedFrames lets a client keep a few observations without copying them.
	sharedFrames = 4
	nonceBytes   = aligned.Boundary
)

// sharedMemory is a file that holds the client's nonce, its actions, and frames.
type sharedMemory struct {
	// path is empty once the file has been unlinked.
	path    string
	memory  mmap.MMap
	actions []byte
	frames  [sharedFrames]*vector.Frame
	offsets [sharedFrames]int
}

func (c *session) share() error {
	nonce := c.request.bytes("nonce")
	if len(nonce) != nonceBytes {
		return fmt.Errorf("nonce has %d bytes; allowed: %d", len(nonce), nonceBytes)
	}
	here, there := c.conn.LocalAddr().(*net.TCPAddr).IP, c.conn.RemoteAddr().(*net.TCPAddr).IP
	if c.server.SharedDir == "" || !there.IsLoopback() && !there.Equal(here) {
		return errors.New("the server shares no memory with this client")
	}
	c.unshare()
	c.measure()
	framesAt, stride := wholePages(nonceBytes+c.actionBytes), wholePages(c.frameBytes)
	s, err := mapNewFile(c.server.SharedDir, framesAt+sharedFrames*stride, c.watcher.interrupted)
	if err != nil {
		c.server.Log.Info("cannot share memory; using the socket", "cause", err)
		return fmt.Errorf("cannot share memory: %w", err)
	}
	c.shared = s
	copy(s.memory, nonce)
	s.actions = s.memory[nonceBytes:framesAt]
	for i := range s.offsets {
		s.offsets[i] = framesAt + i*stride
		s.frames[i] = c.batch.NewFrame(s.memory[s.offsets[i]:][:c.frameBytes])
	}
	c.reply.put("path", s.path)
	c.reply.put("actions", nonceBytes)
	c.reply.put("frames", s.offsets)
	return nil
}

// wholePages rounds a size up, so that a client can map each frame on its own.
func wholePages(size int) int {
	page := os.Getpagesize()
	return (size + page - 1) / page * page
}

// mapNewFile writes the whole file first: on a full mount that fails cleanly,
// whereas touching a mapped hole would kill the process.
func mapNewFile(dir string, size int, interrupted func() bool) (*sharedMemory, error) {
	file, err := os.CreateTemp(dir, "hamelin-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	zeros := make([]byte, min(size, 256<<10))
	for left := size; left > 0 && err == nil; left -= len(zeros) {
		_, err = file.Write(zeros[:min(left, len(zeros))])
		if interrupted() {
			err = vector.ErrInterrupted
		}
	}
	s := &sharedMemory{path: file.Name()}
	if err == nil {
		s.memory, err = mmap.Map(file, mmap.RDWR, 0)
	}
	if err != nil {
		s.unlink()
		return nil, err
	}
	return s, nil
}

// attach removes the file's name, so that nothing is left whichever side dies.
func (c *session) attach() error {
	mapped := false
	c.request.get("mapped", &mapped, "true or false")
	if c.request.err != nil {
		return c.request.err
	}
	if c.shared == nil {
		return errors.New("attach must follow share")
	}
	c.shared.unlink()
	if !mapped {
		c.unshare()
	}
	return nil
}

func (c *session) unshare() {
	if c.shared != nil {
		c.shared.unlink()
		_ = c.shared.memory.Unmap()
		c.shared = nil
	}
}

func (s *sharedMemory) unlink() {
	if s.path != "" {
		_ = os.Remove(s.path)
		s.path = ""
	}
}

// DefaultSharedDir is where this system keeps files in memory, if it can unlink
// one that is mapped.
func DefaultSharedDir() string {
	switch runtime.GOOS {
	case "linux":
		return "/dev/shm"
	case "windows":
		return ""
	default:
		return os.TempDir()
	}
}
