package envs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hamelin/internal/archive"
)

var snapshotFormat = archive.Format{Name: "snapshot", Version: 1}

// Snapshot saves everything on which the batch's future depends: parameters,
// maps, envs, streams of seeds, built-in policies and advisers.
func (b *Batch) Snapshot() ([]byte, error) {
	if err := b.Ready(); err != nil {
		return nil, err
	}
	return snapshotFormat.Save(func(a *archive.Archive) {
		game, cast := b.gameTitle(), b.cast(b.others)
		a.Values(&game)
		b.setup.Params.Archive(a)
		a.Values(&cast)
		b.archiveGames(a, b.games, &b.panels)
	})
}

// Restore returns the batch to a snapshot and writes the frame. The snapshot may
// come from another process, but from a batch of the same game, size, spaces
// and cast. An error changes nothing.
func (b *Batch) Restore(snapshot []byte, frame *Frame) error {
	var (
		setup  *Setup
		others Lineup
		games  []game
		panels []*panel
	)
	defer b.releaseSpare()
	err := snapshotFormat.Load(snapshot, func(a *archive.Archive) {
		if !expect(a, b.gameTitle()) {
			return
		}
		params := Params{}
		if params.Archive(a); !a.OK() {
			return
		}
		var err error
		if setup, err = b.reopen(params); !a.Fail(err) || !a.Fail(b.fits(setup)) {
			return
		}
		if others, games, err = b.stage(setup); a.Fail(err) && expect(a, b.cast(others)) {
			b.archiveGames(a, games, &panels)
			a.Fail(b.reserve(b.needs(setup, others, panels)))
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
func (b *Batch) reopen(saved Params) (*Setup, error) {
	if reflect.DeepEqual(saved, b.setup.Params.stored()) {
		return b.setup, nil
	}
	return b.setup.Game.Configure(saved)
}

func expect(a *archive.Archive, want string) bool {
	var got string
	a.Values(&got)
	return a.Require(got == want, fmt.Sprintf("it holds %.200s, but this batch has %s", got, want))
}

func (b *Batch) gameTitle() string {
	return fmt.Sprintf("%s version %d", b.setup.Game.Name, b.setup.Game.Version)
}

// cast says how many envs there are, and who plays each role.
func (b *Batch) cast(others Lineup) string {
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

func (b *Batch) archiveGames(a *archive.Archive, games []game, panels *[]*panel) {
	archive.Parts(a, b.pool, func(a *archive.Archive, env int) {
		g := &games[env]
		a.Values(&g.root, &g.episodes, &g.reported, &g.steps, g.returns)
		g.Archive(a)
		g.begun = true
		if a.OK() && !g.reported {
			reason := b.outgrown(g)
			a.Require(reason == "", reason)
		}
	})
	archive.Each(a, panels, func(p **panel) {
		if !a.Require(len(*panels) <= maxPanels, "it has too many advisers") {
			return
		}
		if a.Loading() {
			*p = b.newPanel("")
		}
		a.Values(&(*p).team)
		for _, advisers := range (*p).advisers {
			for i := range advisers {
				if advisers[i].archive(a); a.Loading() {
					(*p).restoredBytes += len(advisers[i].restored) + Float64s.Size()*len(advisers[i].answer)
				}
			}
		}
	})
}

// stored turns each value into text, but for the maps that users brought.
func (p Params) stored() Params {
	out := make(Params, len(p))
	for name, value := range p {
		if source, ok := value.(Source); ok && !source.Generated() {
			out[name] = source
		} else {
			out[name] = fmt.Sprint(value)
		}
	}
	return out
}

// Archive saves the parameters with their maps' files, or loads them into an
// empty Params in a form that Game.Configure takes.
func (p Params) Archive(a *archive.Archive) {
	values, names := p.stored(), slices.Sorted(maps.Keys(p))
	archive.Each(a, &names, func(name *string) {
		a.Values(name)
		source, brought := values[*name].(Source)
		if !brought {
			source = Source{Name: fmt.Sprint(values[*name]), Files: map[string][]byte{}}
		}
		source.archive(a)
		if !a.Loading() {
			return
		}
		if p[*name] = source; source.Generated() {
			p[*name] = source.Name
		}
	})
}

func (s *Source) archive(a *archive.Archive) {
	a.Values(&s.Name)
	names := slices.Sorted(maps.Keys(s.Files))
	archive.Each(a, &names, func(name *string) {
		a.Values(name)
		contents := s.Files[*name]
		if archive.Slice(a, &contents); a.Loading() {
			s.Files[*name] = contents
		}
	})
}
