package replay

import (
	"bytes"
	"compress/flate"
	"context"
	"fmt"
	"io"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// MaxBytes bounds a replay's maps and actions before compression.
const MaxBytes = 128 << 20

var errTooLarge = fmt.Errorf("the episode's maps and actions pass a replay's limit of %d MB", MaxBytes>>20)

// Format 2 holds native actions, where format 1 held those of a view.
var format = codec.Format{Name: "replay", Version: 2}

// Replay is an episode, or the part of one that was recorded.
type Replay struct {
	Setup *envs.Setup
	// Policy says who played, for display.
	Policy string
	Seed   uint64
	// Outcome is where the actions lead. Playback checks it.
	Outcome envs.Outcome

	// start holds the env if the recording began in mid-episode.
	start []byte
	log   actionLog
}

// String sums the episode up in one line.
func (r *Replay) String() string {
	game, o := r.Setup.Game, r.Outcome
	ending := fmt.Sprintf("at %d, score %.6g (%s)", o.Clock, o.Score, game.Scoring.Name)
	switch {
	case o.Terminated:
		ending = "finished " + ending
	case o.Truncated || game.Scoring.HigherIsBetter:
		ending = "unfinished " + ending
	default:
		// The race's score is a limit that it never reached.
		ending = fmt.Sprintf("cut short at %d, with no score", o.Clock)
	}
	return fmt.Sprintf("%s, policy %.200q, seed %d: %s", game.Name, r.Policy, r.Seed, ending)
}

// Save returns the replay's file.
func (r *Replay) Save() ([]byte, error) {
	c := codec.NewEncoder(nil)
	c.Values(&r.Setup.Game.Name, &r.Setup.Game.Version)
	r.Setup.Params.Codec(c)
	r.codecEpisode(c)
	body, err := c.Close()
	if err != nil {
		return nil, err
	}
	if len(body) > MaxBytes {
		return nil, errTooLarge
	}
	return seal(body)
}

// Load reads a replay's file and opens its game.
func Load(ctx context.Context, file []byte, findGame func(name string) (*envs.Game, error)) (*Replay, error) {
	body, version, err := unseal(file)
	if err != nil {
		return nil, err
	}
	r, err := parse(body, findGame)
	if err == nil && version == 1 {
		err = r.migrate(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the replay: %w", err)
	}
	return r, nil
}

func parse(body []byte, findGame func(name string) (*envs.Game, error)) (*Replay, error) {
	var (
		r       Replay
		name    string
		version int
	)
	c, params := codec.NewDecoder(body), envs.Params{}
	c.Values(&name, &version)
	params.Codec(c)
	r.codecEpisode(c)
	if _, err := c.Close(); err != nil {
		return nil, err
	}
	game, err := findGame(name)
	if err != nil {
		return nil, err
	}
	r.Setup, err = game.Reopen(version, params)
	return &r, err
}

func (r *Replay) codecEpisode(c *codec.Codec) {
	o := &r.Outcome
	c.Values(&r.Policy, &r.Seed, &o.Terminated, &o.Truncated, &o.Score, &o.Progress, &o.Bound, &o.Clock)
	codec.Slice(c, &r.start)
	codec.Slice(c, (*[]byte)(&r.log))
}

func seal(body []byte) ([]byte, error) {
	var packed bytes.Buffer
	// Neither this level nor writing to memory can fail.
	packer, _ := flate.NewWriter(&packed, flate.DefaultCompression)
	_, _ = packer.Write(body)
	_ = packer.Close()
	return format.Save(func(c *codec.Codec) { codec.Slice(c, new(packed.Bytes())) })
}

func unseal(file []byte) (body []byte, version int, err error) {
	err = format.Load(file, func(c *codec.Codec) {
		version = c.Version()
		var packed []byte
		codec.Slice(c, &packed)
		var err error
		body, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), MaxBytes+1))
		if len(body) > MaxBytes {
			err = errTooLarge
		}
		c.Fail(err)
	})
	return body, version, err
}
