package vector

import (
	"fmt"
	"reflect"
	"strings"

	"hamelin/envs"
	"hamelin/envs/codec"
)

var snapshotFormat = codec.Format{Name: "snapshot", Version: 1}

// Snapshot saves everything on which the batch's future depends: parameters,
// maps, envs, streams of seeds, built-in policies and advisers.
func (b *Batch) Snapshot() ([]byte, error) {
	if err := b.Ready(); err != nil {
		return nil, err
	}
	return snapshotFormat.Save(func(c *codec.Codec) {
		game, cast := b.gameTitle(), b.cast(b.others)
		c.Values(&game)
		b.setup.Params.Codec(c)
		c.Values(&cast)
		b.archiveGames(c, b.games, &b.panels)
	})
}

// Restore returns the batch to a snapshot and writes the frame. The snapshot may
// come from another process, but from a batch of the same game, size, spaces
// and cast. An error changes nothing.
func (b *Batch) Restore(snapshot []byte, frame *Frame) error {
	var (
		setup  *envs.Setup
		others []*envs.RolePolicy
		games  []game
		panels []*panel
	)
	defer b.releaseSpare()
	err := snapshotFormat.Load(snapshot, func(c *codec.Codec) {
		if !expect(c, b.gameTitle()) {
			return
		}
		params := envs.Params{}
		if params.Codec(c); !c.OK() {
			return
		}
		var err error
		if setup, err = b.reopen(params); !c.Fail(err) || !c.Fail(b.fits(setup)) {
			return
		}
		if others, games, err = b.stage(setup); c.Fail(err) && expect(c, b.cast(others)) {
			b.archiveGames(c, games, &panels)
			c.Fail(b.reserve(b.needs(setup, others, panels)))
		}
	})
	if err != nil {
		return err
	}
	b.adopt(setup, others, games)
	b.panels = panels
	for _, g := range games {
		if g.Observer != nil {
			g.Observer.Started(g.Match)
		}
	}
	return b.Observe(frame)
}

// reopen avoids opening the game again when the parameters are the same.
func (b *Batch) reopen(saved envs.Params) (*envs.Setup, error) {
	if reflect.DeepEqual(saved, b.setup.Params.Stored()) {
		return b.setup, nil
	}
	return b.setup.Game.Configure(saved)
}

func expect(c *codec.Codec, want string) bool {
	var got string
	c.Values(&got)
	return c.Require(got == want, fmt.Sprintf("it holds %.200s, but this batch has %s", got, want))
}

func (b *Batch) gameTitle() string {
	return fmt.Sprintf("%s version %d", b.setup.Game.Name, b.setup.Game.Version)
}

// cast says how many envs there are, and who plays each role.
func (b *Batch) cast(others []*envs.RolePolicy) string {
	words := []string{fmt.Sprintf("%d envs with autoreset %s", b.config.Envs, b.config.Autoreset)}
	for _, p := range b.played {
		words = append(words, fmt.Sprintf("%s=caller (%d slots)", p.Name, p.Slots))
	}
	for role, player := range others {
		if player != nil {
			words = append(words, b.setup.Spec.Roles[role].Name+"="+player.Name)
		}
	}
	return strings.Join(words, ", ")
}

func (b *Batch) archiveGames(c *codec.Codec, games []game, panels *[]*panel) {
	codec.Parts(c, b.pool, func(c *codec.Codec, env int) {
		g := &games[env]
		c.Values(&g.root, &g.episodes, &g.reported, &g.steps, g.returns)
		g.Codec(c)
		g.begun = true
		if c.OK() && !g.reported {
			reason := b.outgrown(g)
			c.Require(reason == "", reason)
		}
	})
	codec.Each(c, panels, func(p **panel) {
		if !c.Require(len(*panels) <= maxPanels, "it has too many advisers") {
			return
		}
		if c.Decoding() {
			*p = b.newPanel("")
		}
		c.Values(&(*p).team)
		for _, advisers := range (*p).advisers {
			for i := range advisers {
				if advisers[i].archive(c); c.Decoding() {
					(*p).restoredBytes += len(advisers[i].restored) + envs.Float64s.Size()*len(advisers[i].answer)
				}
			}
		}
	})
}
