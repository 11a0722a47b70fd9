package training

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
)

// architectureFlags names the flag for each field of nn.Architecture.
var architectureFlags = map[string]string{
	"Hidden": "--hidden", "RowWidth": "--scorer", "Core": "--core", "Pooling": "--pooling",
	"Heads": "--heads", "Convolutions": "--convolutions", "Rounds": "--rounds",
}

func (s *Settings) architecture() nn.Architecture {
	return nn.Architecture{Hidden: s.Hidden, RowWidth: s.Scorer, Core: s.Core, Pooling: s.Pooling, Heads: s.Heads, Convolutions: s.Convolutions, Rounds: s.Rounds}
}

func (s *Settings) checkArchitecture() error {
	if s.Core != nn.NoCore && s.Core != nn.GRU {
		return fmt.Errorf("--core is %.80q; allowed: %s, %s", s.Core, nn.NoCore, nn.GRU)
	}
	if !slices.Contains([]nn.Pooling{"", nn.MeanPooling, nn.MaxPooling, nn.Attention}, s.Pooling) {
		return fmt.Errorf("--pooling is %.80q; allowed: %s, %s, %s", s.Pooling, nn.MeanPooling, nn.MaxPooling, nn.Attention)
	}
	return nil
}

// networkSetting is one that shapes the networks, and so cannot change once they exist.
type networkSetting struct {
	flag  string
	value any
}

func (s *Settings) networkSettings() []networkSetting {
	return []networkSetting{
		{"--hidden", s.Hidden}, {"--scorer", s.Scorer}, {"--core", s.Core}, {"--pooling", s.Pooling}, {"--heads", s.Heads},
		{"--convolutions", s.Convolutions}, {"--rounds", s.Rounds}, {"--blind", s.Blind},
	}
}

// changedNetworkSetting finds a setting that the user named, and that the existing networks do not have.
func (s *Settings) changedNetworkSetting(existing *Settings) (_ networkSetting, changed bool) {
	wanted := s.networkSettings()
	for i, setting := range existing.networkSettings() {
		if s.named(setting.flag) && !reflect.DeepEqual(setting.value, wanted[i].value) {
			return setting, true
		}
	}
	return networkSetting{}, false
}

// withNetworksOf returns the settings that describe a checkpoint's networks.
func (s Settings) withNetworksOf(c *learned.Checkpoint) Settings {
	var a nn.Architecture
	for _, role := range c.Roles() {
		own := c.Networks[role].Architecture()
		a.Hidden, a.RowWidth, a.Pooling = own.Hidden, max(a.RowWidth, own.RowWidth), cmp.Or(a.Pooling, own.Pooling)
		a.Heads, a.Convolutions, a.Rounds = max(a.Heads, own.Heads), max(a.Convolutions, own.Convolutions), max(a.Rounds, own.Rounds)
		if own.Core == nn.GRU {
			a.Core = nn.GRU
		}
	}
	s.Hidden, s.Scorer, s.Core, s.Pooling = a.Hidden, a.RowWidth, cmp.Or(a.Core, nn.NoCore), a.Pooling
	s.Heads, s.Convolutions, s.Rounds, s.Blind = a.Heads, a.Convolutions, a.Rounds, c.Blind
	return s
}

// checkArchitectureUsed refuses a named setting that shapes none of the networks.
func (t *trainer) checkArchitectureUsed() error {
	var layouts []nn.Layout
	for _, l := range t.learners {
		for _, m := range l.models() {
			layouts = append(layouts, m.Layout)
		}
	}
	for _, unused := range t.architecture().Unused(layouts...) {
		if flag := architectureFlags[unused.Field]; t.named(flag) {
			return fmt.Errorf("%s %w: %s", flag, ErrUnusedSetting, unused.Reason)
		}
	}
	return nil
}
