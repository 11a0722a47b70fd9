package vector

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// Format 2 put the state into sections, and added the grids.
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
	used := inUse(b.games)
	return snapshotFormat.Save(func(c *codec.Codec) {
		s := b.storedSetup(used)
		s.codec(c)
		b.codecEnvs(c, b.games, &b.adviserSets)
	})
}

// storedSetup is what a snapshot says before the envs themselves.
type storedSetup struct {
	title, layout string
	grids         []envs.Params
	draws         []storedDraw // by env
}

// storedDraw numbers an env's grids, and the variant that it is playing.
type storedDraw struct{ Next, Playing, Variant uint32 }

func (b *Batch) storedSetup(used []*distribution) storedSetup {
	s := storedSetup{title: fmt.Sprintf(gameTitle, b.setup.Game.Name, b.setup.Game.Version), layout: b.layoutText(used)}
	numbers := map[*distribution]uint32{}
	for i, d := range used {
		s.grids, numbers[d] = append(s.grids, d.grid.Params), uint32(i)
	}
	for i := range b.games {
		g := &b.games[i]
		s.draws = append(s.draws, storedDraw{numbers[g.next], numbers[g.variant.from], uint32(g.variant.index)})
	}
	return s
}

func (s *storedSetup) codec(c *codec.Codec) {
	if c.Flat() {
		s.grids = []envs.Params{{}}
		c.Values(&s.title)
		s.grids[0].Codec(c)
		c.Values(&s.layout)
		return
	}
	c.Section("batch", 1, func(c *codec.Codec) { c.Values(&s.title, &s.layout) })
	c.Section("grids", 1, func(c *codec.Codec) {
		codec.Each(c, &s.grids, func(params *envs.Params) {
			if c.Decoding() {
				*params = envs.Params{}
			}
			params.GridCodec(c)
		})
		codec.Slice(c, &s.draws)
	})
}

// Restore returns the batch to a snapshot and writes the frame. The snapshot may
// come from another process, but from a batch of the same game, size, spaces
// and policies. The batch keeps its own slots. An error changes nothing, unless
// Ready then reports it too.
func (b *Batch) Restore(snapshot []byte, frame *Frame) error {
	var (
		games []game
		sets  []*adviserSet
	)
	defer b.releaseSpare()
	err := snapshotFormat.Load(snapshot, func(c *codec.Codec) {
		if c.Version() == 1 {
			c.Flatten()
		}
		var (
			stored storedSetup
			err    error
		)
		stored.codec(c)
		if !c.OK() {
			return
		}
		games, err = b.storedGames(&stored)
		if c.Fail(err) {
			b.codecEnvs(c, games, &sets)
			c.Fail(b.reserve(b.needs(inUse(games), sets)))
		}
	})
	if b.interrupted() {
		return ErrInterrupted
	}
	if err != nil {
		return err
	}
	for env := range games {
		games[env].Observer = b.games[env].Observer
	}
	if b.adviserSets != nil {
		b.freeAdvisers()
	}
	b.games, b.distributions, b.adviserSets, b.notReady = games, inUse(games), sets, nil
	for _, g := range games {
		if g.Observer != nil {
			g.Observer.Started(g.Match)
		}
	}
	b.reorder(len(b.games))
	return b.Observe(frame)
}

// storedGames makes the envs into which a snapshot loads.
func (b *Batch) storedGames(s *storedSetup) ([]game, error) {
	used, err := b.storedDistributions(s)
	if err != nil {
		return nil, err
	}
	if err := requireSame(storedSlots.ReplaceAllString(s.layout, ""), b.layoutText(used)); err != nil {
		return nil, err
	}
	if s.draws == nil {
		s.draws = make([]storedDraw, len(b.games))
	}
	if len(s.draws) != len(b.games) || slices.ContainsFunc(s.draws, func(d storedDraw) bool {
		return max(d.Next, d.Playing) >= uint32(len(used)) || d.Variant >= uint32(len(used[d.Playing].variants))
	}) {
		return nil, errors.New("an env plays a configuration that it does not hold")
	}
	return b.newGames(used, func(env int) (*Variant, *distribution) {
		draw := s.draws[env]
		return &used[draw.Playing].variants[draw.Variant], used[draw.Next]
	})
}

// storedDistributions opens those of a snapshot's grids that the batch does not have.
func (b *Batch) storedDistributions(s *storedSetup) (used []*distribution, err error) {
	name, version, game := "", 0, b.setup.Game
	_, _ = fmt.Sscanf(s.title, gameTitle, &name, &version) // a wrong name is reported next
	if err := requireSame(name, game.Name); err != nil {
		return nil, err
	}
	users := map[uint32]int{}
	for _, draw := range s.draws {
		users[draw.Next]++
	}
	known, progress := b.knownDistributions(), b.config.progress(b.reserved, b.distributions)
	for i, params := range s.grids {
		if !b.slotsVary() {
			b.keepSlots(params)
		}
		d := known.find(params)
		if d == nil || version != game.Version {
			grid, err := b.Grid(0).Reopen(version, params, progress)
			if err != nil {
				return nil, err
			}
			d, err = b.newDistribution(grid, min(users[uint32(i)], len(b.games)))
			if err != nil {
				return nil, err
			}
		}
		used = append(used, d)
	}
	return used, nil
}

// keepSlots gives stored parameters the batch's own slots.
func (b *Batch) keepSlots(params envs.Params) {
	for _, name := range []string{envs.SlotsParam, envs.RosterParam} {
		delete(params, name)
		if b.setup.Params.Has(name) {
			params[name] = b.setup.Params[name]
		}
	}
}

func requireSame(stored, own string) error {
	if stored != own {
		return fmt.Errorf("it holds %.200s, but this batch has %.200s", stored, own)
	}
	return nil
}

// layoutText says how many envs there are, and who plays each role.
func (b *Batch) layoutText(used []*distribution) string {
	words := []string{fmt.Sprintf("%d envs with autoreset %s", b.config.Envs, b.config.Autoreset)}
	for _, p := range b.played {
		words = append(words, p.Name+"=caller")
	}
	for role, r := range b.setup.Spec.Roles {
		names, played := make([]string, len(b.config.AllOthers())), false
		for _, d := range used {
			for i := range d.variants {
				if policy := d.variants[i].policies[role]; policy != nil {
					names[i%len(names)], played = policy.Name, true
				}
			}
		}
		if played {
			words = append(words, r.Name+"="+strings.Join(names, " or "))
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
			(*set).codec(c, b.played)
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

func (set *adviserSet) codec(c *codec.Codec, played []Played) {
	c.Values(&set.name)
	for _, advisers := range set.advisers {
		for i := range advisers {
			advisers[i].codec(c, played[i].Action)
			if c.Decoding() {
				set.restoredBytes += len(advisers[i].restored) + envs.Float64s.Size()*len(advisers[i].answer)
			}
		}
	}
}
