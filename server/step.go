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
	operations["reset"] = operation{[]string{"seeds", "mask", "params", "frame"}, true, (*session).reset}
	operations["step"] = operation{[]string{"actions", "frame"}, true, (*session).step}
	operations["restore"] = operation{[]string{"snapshot", "frame"}, true, (*session).restore}
}

// stepper holds what a session needs to pass actions in and frames out.
type stepper struct {
	frameBytes, actionBytes int
	// inline is the frame in the reply's own buffer, which starts at inlineAt.
	inline   *vector.Frame
	inlineAt *byte
	shared   *sharedMemory
	// layout is the last that the client was told of.
	layout []vector.Array

	allActions []float64
	actions    [][]float64
	teams      map[string]envs.JointPolicy
}

func newStepper(batch *vector.Batch) stepper {
	s := stepper{frameBytes: batch.FrameBytes(), actions: make([][]float64, len(batch.Played()))}
	for _, p := range batch.Played() {
		s.actionBytes += batch.Config().Envs * p.Slots * len(p.Action.Parts) * envs.Float64s.Size()
	}
	return s
}

func (c *session) reset() error {
	restart := vector.Restart{Params: c.request.params("params")}
	var seeds []*seed
	if c.request.get("seeds", &seeds, "a list of non-negative integers or nils"); seeds != nil {
		restart.Seeds = make([]*uint64, len(seeds))
		for i, s := range seeds {
			restart.Seeds[i] = (*uint64)(s)
		}
	}
	c.request.get("mask", &restart.Mask, "a list of booleans")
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
	if *s = seed(unsigned); !ok {
		return errors.Join(err, errors.New("not a seed"))
	}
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
		given = c.shared.actions[:len(room)]
	}
	if len(given) != len(room) && c.request.err == nil {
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

// intoFrame lets write fill the frame that the request asks for, and describes
// it in the reply.
func (c *session) intoFrame(write func(*vector.Frame) error) error {
	frame, err := c.chooseFrame()
	if err != nil {
		return err
	}
	if err := write(frame); err != nil {
		return err
	}
	if frame == c.inline {
		c.reply.data = frame.Size
	}
	if !slices.Equal(frame.Arrays, c.layout) {
		c.layout = append(c.layout[:0], frame.Arrays...)
		layout := make([]arrayInfo, len(frame.Arrays))
		for i, a := range frame.Arrays {
			layout[i] = describeArray(a)
		}
		c.reply.put("layout", layout)
	}
	if len(frame.Episodes) > 0 {
		c.reportEpisodes(frame.Episodes)
	}
	return nil
}

func (c *session) chooseFrame() (*vector.Frame, error) {
	index := -1
	if c.request.get("frame", &index, "an integer"); c.request.err != nil {
		return nil, c.request.err
	}
	if index >= 0 {
		if c.shared == nil || index >= sharedFrames {
			return nil, fmt.Errorf("frame is %d; allowed: 0 to %d, once memory is shared", index, sharedFrames-1)
		}
		return c.shared.frames[index], nil
	}
	if block := c.reply.room(c.frameBytes); &block[0] != c.inlineAt {
		c.inline, c.inlineAt = c.batch.NewFrame(block), &block[0]
	}
	return c.inline, nil
}

type episodeInfo struct {
	Env      int                `json:"env"`
	Seed     uint64             `json:"seed"`
	Score    float64            `json:"score"`
	Finished bool               `json:"finished"`
	Length   int                `json:"length"`
	Clock    int                `json:"clock"`
	Progress float64            `json:"progress"`
	Bound    float64            `json:"bound"`
	Returns  map[string]float64 `json:"returns"`
	Reason   string             `json:"reason"`
}

func (c *session) reportEpisodes(episodes []*vector.Episode) {
	c.server.metrics.episodes.Add(float64(len(episodes)))
	infos := make([]episodeInfo, len(episodes))
	for i, e := range episodes {
		infos[i] = episodeInfo{e.Env, e.Seed, e.Score, e.Terminated, e.Steps, e.Clock, e.Progress, e.Bound, map[string]float64{}, e.Reason}
		for k, p := range c.batch.Played() {
			infos[i].Returns[p.Name] = e.Returns[k]
		}
	}
	c.reply.put("episodes", infos)
	if c.batch.Config().Autoreset != vector.SameStep {
		return
	}
	for k, p := range c.batch.Played() {
		room := c.reply.array("final_obs", p.Name, p.DType, len(episodes), p.Slots, p.Observation.Size())
		for _, e := range episodes {
			room = room[copy(room, e.FinalObs[k]):]
		}
	}
}
