package server

import (
	"errors"
	"path/filepath"
	"strings"

	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

func init() {
	operations["replay"] = operation{[]string{"env", "current", "name", "size", "frames", "fps", "at"}, true, (*session).replay}
}

// recordingBytes bounds the actions that a batch keeps, two episodes for each env.
const recordingBytes = 512 * mb

// admitRecording is admit for a batch that records.
func (c *session) admitRecording(needs vector.Needs) error {
	needs.EnvBytes += recordingBytes
	return c.admit(needs)
}

func startRecording(batch *vector.Batch) {
	n := batch.Config().Envs
	for env := range n {
		batch.Match(env).Observer = &replay.Recorder{Policy: "client", Limit: min(recordingBytes/(2*n), replay.MaxBytes)}
	}
}

// replay answers with a file's bytes. The name only picks the kind of file.
func (c *session) replay() error {
	r, env, current := &c.request, 0, false
	export := replay.Export{Name: string(r.bytes("name"))}
	r.get("env", &env, "an integer")
	r.get("current", &current, "true or false")
	r.get("size", &export.Size, "an integer")
	r.get("frames", &export.Frames, "an integer")
	r.get("fps", &export.FPS, "an integer")
	r.get("at", &export.At, "an integer")
	if r.err != nil {
		return r.err
	}
	kind := strings.ToLower(filepath.Ext(export.Name))
	switch {
	case kind != ".gif" && (export.Frames != 0 || export.FPS != 0):
		return unused("frames or fps", "the file is no .gif")
	case kind != ".gif" && kind != ".png" && export.Size != 0:
		return unused("size", "the file is no .gif or .png")
	}
	episode, err := c.recorded(env, current)
	if err != nil {
		return err
	}
	ctx, cancel := c.jobContext()
	defer cancel()
	file, err := episode.Export(ctx, export)
	if err != nil {
		return err
	}
	return c.replyWithFile("the file", file)
}

func (c *session) recorded(env int, current bool) (*replay.Replay, error) {
	match, err := c.match(env)
	if err != nil {
		return nil, err
	}
	recorder, ok := match.Observer.(*replay.Recorder)
	switch {
	case !ok:
		return nil, errors.New("these envs are not being recorded; make them with record=True")
	case current:
		return recorder.Current()
	default:
		return recorder.Latest()
	}
}
