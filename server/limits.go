package server

import (
	"fmt"
	"runtime/debug"

	"hamelin/envs/vector"
	"hamelin/internal/memory"
)

// Limits bounds what clients can ask for.
type Limits struct {
	Connections int
	// Envs bounds one batch.
	Envs int
	// StepTicks bounds the work of one step.
	StepTicks int
	// MessageMB bounds a request or a reply.
	MessageMB int
	// BatchMB and TotalMB bound the memory of one connection and of all.
	BatchMB, TotalMB int
}

// DefaultLimits lie well above what a training run needs, but within the memory
// of the machine or the container.
var DefaultLimits = limitsWithin(memory.Available() / mb)

const (
	mb = 1 << 20
	// maxMessageMB keeps a message's data under msgpack's limit of 4 GB.
	maxMessageMB = 4000
)

// limitsWithin leaves room for the clients, which often share that memory.
func limitsWithin(availableMB int) Limits {
	return Limits{Connections: 4096, Envs: 1 << 20, StepTicks: 1 << 24,
		MessageMB: min(2000, availableMB/4), BatchMB: min(8192, availableMB/2), TotalMB: min(16384, availableMB/4*3)}
}

func (l Limits) check() error {
	for flag, limit := range map[string]int{"connections": l.Connections, "envs": l.Envs, "step-ticks": l.StepTicks,
		"message-mb": l.MessageMB, "batch-mb": l.BatchMB, "total-mb": l.TotalMB} {
		if limit < 1 {
			return fmt.Errorf("%w: --max-%s is %d; allowed: 1 or more", ErrInvalidOption, flag, limit)
		}
	}
	if l.MessageMB > maxMessageMB {
		return fmt.Errorf("%w: --max-message-mb is %d; allowed: up to %d", ErrInvalidOption, l.MessageMB, maxMessageMB)
	}
	return nil
}

func megabytes(bytes int) int { return (bytes + mb - 1) / mb }

// checkReplySize refuses a reply before it is made.
func (l Limits) checkReplySize(what string, bytes int) error {
	if megabytes(bytes) > l.MessageMB {
		return fmt.Errorf("%s would take %d MB; the limit for a message is %d MB (--max-message-mb)", what, megabytes(bytes), l.MessageMB)
	}
	return nil
}

// admit reserves the memory of a session's batch, in place of what it had.
func (c *session) admit(needs vector.Needs) error {
	s := c.server
	if needs.Ticks > s.Limits.StepTicks {
		return fmt.Errorf("one step would play %d ticks (envs times hold); the limit is %d (--max-step-ticks)", needs.Ticks, s.Limits.StepTicks)
	}
	if err := s.Limits.checkReplySize("one step's arrays", needs.FrameBytes); err != nil {
		return err
	}
	need := needs.EnvBytes + (sharedFrames+1)*needs.FrameBytes
	if megabytes(need) > s.Limits.BatchMB {
		return fmt.Errorf("the batch would take %d MB; the limit for a connection is %d MB (--max-batch-mb)", megabytes(need), s.Limits.BatchMB)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if others := s.reserved - c.reserved; megabytes(others+need) > s.Limits.TotalMB {
		return fmt.Errorf("the batch would take %d MB and others hold %d MB; the server's limit is %d MB (--max-total-mb)",
			megabytes(need), megabytes(others), s.Limits.TotalMB)
	}
	s.reserved += need - c.reserved
	c.reserved = need
	return nil
}

// unreserve gives a session's memory back. An idle server would otherwise keep
// a large batch's pages for minutes.
func (c *session) unreserve() {
	c.server.mutex.Lock()
	freed := c.reserved
	c.server.reserved, c.reserved = c.server.reserved-freed, 0
	c.server.mutex.Unlock()
	if freed > 32*mb {
		go debug.FreeOSMemory()
	}
}
