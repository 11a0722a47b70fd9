package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

func init() {
	operations["reset"] = operation{[]string{"seed", "seeds", "mask", "params", "env_params", "frame"}, true, (*session).reset}
	operations["step"] = operation{[]string{"actions", "frame"}, true, (*session).step}
	operations["restore"] = operation{[]string{"snapshot", "frame"}, true, (*session).restore}
}

// stepper holds what a session needs to pass actions in and frames out.
type stepper struct {
	frameBytes, actionBytes int
	// inline is the frame in the reply's own buffer.
	inline *vector.Frame
	shared *sharedMemory
	// layout is the last that the client was told of.
	layout []vector.Array

	allActions []float64
	actions    [][]float64
	advisers   map[string]envs.JointPolicy
	variants   map[*vector.Variant]msgpack.RawMessage
	// toldOfCutState says that the client has had that note.
	toldOfCutState bool
}

// measure finds the room that the batch's frames and actions now need.
func (c *session) measure() {
	c.frameBytes, c.actionBytes = c.batch.FrameBytes(), 0
	for _, p := range c.batch.Played() {
		c.actionBytes += p.Capacity * len(p.Action.Parts) * envs.Float64s.Size()
	}
}

func (c *session) reset() error {
	var restart vector.Restart
	var whole *seed
	c.request.get("seed", &whole, "a non-negative integer")
	restart.Seed = (*uint64)(whole)
	var seeds []*seed
	c.request.get("seeds", &seeds, "a list of non-negative integers or nils")
	if seeds != nil {
		restart.Seeds = make([]*uint64, len(seeds))
		for i, s := range seeds {
			restart.Seeds[i] = (*uint64)(s)
		}
	}
	c.request.get("mask", &restart.Mask, "a list of booleans")
	var err error
	restart.Changes, err = c.changes(restart.Mask)
	if err != nil {
		return err
	}
	return c.restart(func(f *vector.Frame) error { return c.batch.Reset(restart, f) })
}

// seed refuses the negative numbers that the library would wrap round.
type seed uint64

// DecodeMsgpack reads a non-negative integer.
func (s *seed) DecodeMsgpack(d *msgpack.Decoder) error {
	value, err := d.DecodeInterfaceLoose()
	if signed, ok := value.(int64); ok && signed >= 0 {
		value = uint64(signed)
	}
	unsigned, ok := value.(uint64)
	if !ok {
		return errors.Join(err, errors.New("not a seed"))
	}
	*s = seed(unsigned)
	return nil
}

func (c *session) restore() error {
	snapshot := c.request.bytes("snapshot")
	return c.restart(func(f *vector.Frame) error { return c.batch.Restore(snapshot, f) })
}

// restart repeats the layout and the setup, in case the client dropped the
// reply that last gave them.
func (c *session) restart(write func(*vector.Frame) error) error {
	c.layout = c.layout[:0]
	start := time.Now()
	err := c.intoFrame(write)
	c.server.metrics.resetSeconds.Add(time.Since(start).Seconds())
	c.describeSetup()
	return err
}

func (c *session) step() error {
	if err := c.batch.Ready(); err != nil {
		return err
	}
	// Actions are copied before they are checked, since a client can write to
	// shared memory at any time.
	room, given := c.sizeActions(), c.request.bytes("actions")
	if given == nil && c.shared != nil {
		given = c.shared.actions[:min(len(room), len(c.shared.actions))]
	}
	if c.request.err != nil {
		return c.request.err
	}
	if len(given) != len(room) {
		return c.wrongActionSize(len(given), len(room))
	}
	copy(room, given)
	for i, p := range c.batch.Played() {
		p.Action.RoundChoices(c.actions[i])
	}
	return c.intoFrame(func(f *vector.Frame) error {
		start := time.Now()
		err := c.batch.Step(c.actions, f)
		if err == nil {
			c.server.metrics.stepSeconds.Add(time.Since(start).Seconds())
			c.server.metrics.steps.Add(float64(len(f.Terminated)))
		}
		return err
	})
}

// sizeActions divides one buffer among the roles, and returns its bytes.
func (c *session) sizeActions() []byte {
	total := 0
	for i, p := range c.batch.Played() {
		total += c.batch.ActionRows(i) * len(p.Action.Parts)
	}
	c.allActions = slices.Grow(c.allActions[:0], total)[:total]
	rest := c.allActions
	for i, p := range c.batch.Played() {
		n := c.batch.ActionRows(i) * len(p.Action.Parts)
		c.actions[i], rest = rest[:n], rest[n:]
	}
	return aligned.Raw(c.allActions)
}

func (c *session) wrongActionSize(got, want int) error {
	var shapes []string
	for i, p := range c.batch.Played() {
		shapes = append(shapes, fmt.Sprintf("%d rows of %d for %s", c.batch.ActionRows(i), len(p.Action.Parts), p.Name))
	}
	return fmt.Errorf("actions has %d bytes; allowed: %d, as float64 in %s", got, want, strings.Join(shapes, ", then "))
}
