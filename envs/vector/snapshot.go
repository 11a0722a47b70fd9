package vector

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// Format 2 put the state into sections.
var snapshotFormat = codec.Format{Name: "snapshot", Version: 2}

const gameTitle = "%s version %d"

// storedSlots finds the counts that format 1 has in its layout text.
var storedSlots = regexp.MustCompile(` \(\d+ slots\)`)

// Snapshot saves everything on which the batch's future depends: parameters,
// maps, envs, streams of seeds, built-in policies and advisers.
func (b *Batch) Snapshot() ([]byte, error) {
	if err := b.Ready(); err != nil {
		return nil, err
	}
	return snapshotFormat.Save(func(c *codec.Codec) {
		c.Section("setup", 1, func(c *codec.Codec) {
			c.Values(new(fmt.Sprintf(gameTitle, b.setup.Game.Name, b.setup.Game.Version)))
			b.setup.Params.Codec(c)
			c.Values(new(b.layoutText(b.others)))
		})
		b.codecEnvs(c, b.games, &b.adviserSets)
	})
}

// Restore returns the batch to a snapshot and writes the frame. The snapshot may
// come from another process, but from a batch of the same game, size, spaces
// and policies. The batch keeps its own slots. An error changes nothing, unless
// Ready then reports it too.
func (b *Batch) Restore(snapshot []byte, frame *Frame) error {
	var (
		setup  *envs.Setup
		others []*envs.RolePolicy
		games  []game
		sets   []*adviserSet
	)
	defer b.releaseSpare()
	err := snapshotFormat.Load(snapshot, func(c *codec.Codec) {
		if c.Version() == 1 {
			c.Flatten()
		}
		var layout string
		c.Section("setup", 1, func(c *codec.Codec) {
			setup = b.decodeSetup(c)
			c.Values(&layout)
		})
		if !c.OK() || !c.Fail(b.checkFit(setup)) {
			return
		}
		var err error
		others, games, err = b.newGames(setup)
		if !c.Fail(err) || !requireSame(c, storedSlots.ReplaceAllString(layout, ""), b.layoutText(others)) {
			return
		}
		b.codecEnvs(c, games, &sets)
		c.Fail(b.reserve(b.needs(setup, others, sets)))
	})
	if b.interrupted() {
		return ErrInterrupted
	}
	if err != nil {
		return err
	}
	b.replaceGames(setup, others, games)
	b.adviserSets, b.notReady = sets, nil
	for _, g := range games {
		if g.Observer != nil {
			g.Observer.Started(g.Match)
		}
	}
	return b.Observe(frame)
}

// decodeSetup opens the stored game, unless its parameters are those of the batch.
func (b *Batch) decodeSetup(c *codec.Codec) *envs.Setup {
	var title, name string
	version, params, game := 0, envs.Params{}, b.setup.Game
	c.Values(&title)
	_, _ = fmt.Sscanf(title, gameTitle, &name, &version) // a wrong name is reported next
	requireSame(c, name, game.Name)
	params.Codec(c)
	own := b.setup.Params.Stored()
	for _, name := range []string{envs.SlotsParam, envs.RosterParam} {
		delete(params, name)
		if own.Has(name) {
			params[name] = own[name]
		}
	}
	if !c.OK() || version == game.Version && reflect.DeepEqual(params, own) {
		return b.setup
	}
	setup, err := game.Reopen(version, params)
	c.Fail(err)
	return setup
}

func requireSame(c *codec.Codec, stored, own string) bool {
	return c.Require(stored == own, fmt.Sprintf("it holds %.200s, but this batch has %s", stored, own))
}

// layoutText says how many envs there are, and who plays each role.
func (b *Batch) layoutText(others []*envs.RolePolicy) string {
	words := []string{fmt.Sprintf("%d envs with autoreset %s", b.config.Envs, b.config.Autoreset)}
	for _, p := range b.played {
		words = append(words, p.Name+"=caller")
	}
	for role, policy := range others {
		if policy != nil {
			words = append(words, b.setup.Spec.Roles[role].Name+"="+policy.Name)
		}
	}
	return strings.Join(words, ", ")
}

func (b *Batch) codecEnvs(c *codec.Codec, games []game, sets *[]*adviserSet) {
	c.Section("envs", 1, func(c *codec.Codec) {
		codec.Parts(c, b.pool, func(c *codec.Codec, env int) { b.codecEnv(c, &games[env]) })
	})
	c.Section("advisers", 1, func(c *codec.Codec) {
		codec.Each(c, sets, func(set **adviserSet) {
			if !c.Require(len(*sets) <= maxAdviserSets, "it has too many advisers") {
				return
			}
			if c.Decoding() {
				*set = b.newAdviserSet("")
			}
			(*set).codec(c)
		})
	})
}

func (b *Batch) codecEnv(c *codec.Codec, g *game) {
	if b.interrupted() {
		c.Fail(ErrInterrupted)
		return
	}
	c.Values(&g.stream, &g.episodes, &g.reported, &g.steps, g.returns)
	g.Codec(c)
	if !c.OK() || g.reported {
		return
	}
	if reason := b.outgrown(g); reason != "" {
		c.Fail(fmt.Errorf("%s; make the batch with a larger %s=", reason, envs.SlotsParam))
	}
}

func (set *adviserSet) codec(c *codec.Codec) {
	c.Values(&set.name)
	for _, advisers := range set.advisers {
		for i := range advisers {
			advisers[i].codec(c)
			if c.Decoding() {
				set.restoredBytes += len(advisers[i].restored) + envs.Float64s.Size()*len(advisers[i].answer)
			}
		}
	}
}
