package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// intoFrame lets write fill the frame that the request asks for, and describes
// it in the reply.
func (c *session) intoFrame(write func(*vector.Frame) error) error {
	frame, expected, err := c.chooseFrame()
	if err != nil {
		return err
	}
	if err := write(frame); err != nil {
		return err
	}
	switch {
	case &frame.Block[0] != expected:
		c.measure()
		c.reply.data = copy(c.reply.room(frame.Size), frame.Block)
		c.reply.put("frame_bytes", c.frameBytes)
	case frame == c.inline:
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

// chooseFrame also gives the address at which the client expects the frame. One
// that has grown lies elsewhere.
func (c *session) chooseFrame() (*vector.Frame, *byte, error) {
	if c.request.err == nil && c.request.find("frame") == nil {
		block := c.reply.room(c.frameBytes)
		if c.inline == nil || &c.inline.Block[0] != &block[0] {
			c.inline = c.batch.NewFrame(block)
		}
		return c.inline, &block[0], nil
	}
	index := 0
	c.request.get("frame", &index, "an integer")
	if c.request.err != nil {
		return nil, nil, c.request.err
	}
	if c.shared == nil || index < 0 || index >= sharedFrames {
		return nil, nil, fmt.Errorf("frame is %d; allowed: 0 to %d, once memory is shared", index, sharedFrames-1)
	}
	return c.shared.frames[index], &c.shared.memory[c.shared.offsets[index]], nil
}

type episodeInfo struct {
	Env        int         `json:"env"`
	Seed       uint64      `json:"seed"`
	Score      *float64    `json:"score"`
	Finished   bool        `json:"finished"`
	Length     int         `json:"length"`
	Clock      int         `json:"clock"`
	Progress   float64     `json:"progress"`
	Bound      float64     `json:"bound"`
	Returns    roleReturns `json:"returns"`
	Reason     string      `json:"reason"`
	Variant    int         `json:"variant"`
	Task       string      `json:"task,omitempty"`
	Normalised *float64    `json:"normalised,omitempty"`
}

// roleReturns is a map on the wire, in the order of the roles.
type roleReturns struct {
	roles   []vector.Played
	returns []float64
}

// EncodeMsgpack writes the map.
func (r roleReturns) EncodeMsgpack(e *msgpack.Encoder) error {
	err := e.EncodeMapLen(len(r.roles))
	for i, value := range r.returns {
		err = errors.Join(err, e.EncodeString(r.roles[i].Name), e.EncodeFloat64(value))
	}
	return err
}

func (c *session) reportEpisodes(episodes []*vector.Episode) {
	c.server.metrics.episodes.Add(float64(len(episodes)))
	infos := make([]episodeInfo, len(episodes))
	var variants []msgpack.RawMessage
	index := map[*vector.Variant]int{}
	for i, e := range episodes {
		if _, listed := index[e.Variant]; !listed {
			index[e.Variant] = len(variants)
			variants = append(variants, c.describeVariant(e.Variant))
		}
		infos[i] = episodeInfo{Env: e.Env, Seed: e.Seed, Finished: e.Terminated, Length: e.Steps, Clock: e.Clock,
			Progress: e.Progress, Bound: e.Bound, Returns: roleReturns{c.batch.Played(), e.Returns}, Reason: e.Reason, Variant: index[e.Variant]}
		if e.HasScore() {
			infos[i].Score = &e.Score
		}
	}
	c.addTaskResults(episodes, infos)
	c.reply.put("episodes", infos)
	c.reply.put("variants", variants)
	if c.batch.Config().Autoreset == vector.SameStep {
		c.reportFinalArrays(episodes)
	}
}

func (c *session) reportFinalArrays(episodes []*vector.Episode) {
	for k, p := range c.batch.Played() {
		// A sparse role's observations differ in length, and are padded to the longest.
		size := 0
		for _, e := range episodes {
			size = max(size, len(e.FinalObs[k]))
		}
		features := p.Observation.Size()
		room := c.reply.array("final_obs", p.Name, p.DType, len(episodes), size/(features*p.DType.Size()), features)
		for i, e := range episodes {
			own := room[i*size:][:size]
			clear(own[copy(own, e.FinalObs[k]):])
		}
		if episodes[0].FinalMask[k] == nil {
			continue
		}
		masks := aligned.As[bool](c.reply.array("final_action_mask", p.Name, envs.Bools, len(episodes), p.Slots, p.Action.MaskSize()))
		for _, e := range episodes {
			masks = masks[copy(masks, e.FinalMask[k]):]
		}
	}
}
