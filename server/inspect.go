package server

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// The requests that leave the games as they are.
func init() {
	operations["advise"] = operation{[]string{"policy", "checkpoints"}, true, (*session).advise}
	operations["state"] = operation{nil, true, (*session).state}
	operations["render"] = operation{[]string{"env", "size"}, true, (*session).render}
	operations["snapshot"] = operation{nil, true, (*session).snapshot}
	operations["atlas"] = operation{[]string{"env"}, true, (*session).atlas}
}

const (
	maxAdvisers            = 64
	minImage, maxImage     = 16, 4096
	defaultImage, channels = 512, 3
)

func (c *session) advise() error {
	policy, err := c.adviser()
	if err != nil {
		return err
	}
	advice, start := c.sizeActions(), time.Now()
	if err := c.batch.Advise(policy, c.actions); err != nil {
		return err
	}
	c.server.metrics.adviseSeconds.Add(time.Since(start).Seconds())
	copy(c.reply.array("actions", "", envs.Float64s, len(c.allActions)), advice)
	return nil
}

// adviser remembers policies by their spec, so that a checkpoint is sent only once.
// Sent again with other contents, it makes another policy.
func (c *session) adviser() (envs.JointPolicy, error) {
	spec, sent := string(c.request.bytes("policy")), c.request.find("checkpoints")
	if policy, known := c.advisers[spec]; known && sent == nil {
		return policy, nil
	}
	policy, err := c.request.jointPolicy(c.selection.Entry, "policy")
	if err != nil {
		return policy, err
	}
	if sent != nil {
		policy.Name += fmt.Sprintf(" %.8x", sha256.Sum256(sent))
	}
	if c.advisers == nil || len(c.advisers) == maxAdvisers {
		c.advisers = map[string]envs.JointPolicy{}
	}
	c.advisers[spec] = policy
	return policy, nil
}

func (c *session) state() error {
	n, size := c.batch.Config().Envs, c.batch.Setup().Spec.State.Size()
	if err := c.server.Limits.checkReplySize("the state", n*size*envs.Float32s.Size()); err != nil {
		return err
	}
	if !c.toldOfCutState && c.batch.CutsState() {
		c.toldOfCutState = true
		c.notes = append(c.notes, "state() keeps the shapes that the batch was made with, and leaves out what a larger game has beyond them; "+
			"for room, list the largest parameters in make, and narrow them with set_params")
	}
	return c.batch.State(aligned.As[float32](c.reply.array("state", "", envs.Float32s, n, size)))
}

// match finds one env of the batch.
func (c *session) match(env int) (*vector.Match, error) {
	if c.batch == nil {
		return nil, errors.New("there is no batch")
	}
	if err := c.checkEnv(env); err != nil {
		return nil, err
	}
	return c.batch.Match(env), c.batch.Ready()
}

func (c *session) checkEnv(env int) error {
	if n := c.batch.Config().Envs; env < 0 || env >= n {
		return fmt.Errorf("env is %d; allowed: 0 to %d", env, n-1)
	}
	return nil
}

func (c *session) render() error {
	env, size := 0, defaultImage
	c.request.get("env", &env, "an integer")
	c.request.get("size", &size, "an integer")
	if c.request.err != nil {
		return c.request.err
	}
	if size < minImage || size > maxImage {
		return fmt.Errorf("size is %d; allowed: %d to %d", size, minImage, maxImage)
	}
	match, err := c.match(env)
	if err != nil {
		return err
	}
	rgba := envs.Draw(match.Env, envs.Viewpoint{}).Render(size)
	rgb := c.reply.array("image", "", envs.Bytes, rgba.Rect.Dy(), rgba.Rect.Dx(), channels)
	for i := range len(rgb) / channels {
		*(*[channels]byte)(rgb[channels*i:]) = [channels]byte(rgba.Pix[4*i:])
	}
	return nil
}

func (c *session) snapshot() error {
	snapshot, err := c.batch.Snapshot()
	if err != nil {
		return err
	}
	return c.replyWithFile("the snapshot", snapshot)
}

func (c *session) replyWithFile(what string, file []byte) error {
	if err := c.server.Limits.checkReplySize(what, len(file)); err != nil {
		return err
	}
	c.reply.data = copy(c.reply.room(len(file)), file)
	return nil
}

// atlas gives what all agents know before the game starts, such as a city's map.
func (c *session) atlas() error {
	env, err := c.requestedEnv()
	if err != nil {
		return err
	}
	atlas := map[string]any{}
	if rules, ok := c.batch.Match(env).Setup.Rules.(envs.AtlasProvider); ok {
		atlas = rules.Atlas()
	}
	c.reply.put("atlas", atlas)
	return nil
}
