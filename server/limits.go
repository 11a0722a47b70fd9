package server

import (
	"fmt"
	"runtime/debug"

	"hamelin/envs/vector"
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

// DefaultLimits lie well above what a training run needs.
var DefaultLimits = Limits{Connections: 4096, Envs: 1 << 20, StepTicks: 1 << 24, MessageMB: 2000, BatchMB: 8192, TotalMB: 16384}

const mb = 1 << 20

func megabytes(bytes int) int { return (bytes + mb - 1) / mb }

// checkReplySize refuses a reply before it is made. No msgpack bin reaches 4 GB.
func (l Limits) checkReplySize(what string, bytes int) error {
	if limit := min(l.MessageMB, 4000); megabytes(bytes) > limit {
		return fmt.Errorf("%s would take %d MB; the limit for a message is %d MB (--max-message-mb)", what, megabytes(bytes), limit)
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
