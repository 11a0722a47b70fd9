package training

import (
	"cmp"
	"fmt"
	"slices"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/internal/linalg"
)

const maxCriticRowWidth = 256

func (s *Settings) architecture() nn.Architecture {
	return nn.Architecture{
		Hidden: s.Hidden, Layers: s.Layers, Core: s.Core, RowWidth: s.Scorer, RowLayers: s.RowLayers,
		Pooling: s.Pooling, Heads: s.Heads, Slopes: s.Slopes, Convolutions: s.Convolutions, Rounds: s.Rounds,
	}
}

// criticArchitecture has no core, since the state leaves nothing to remember.
func (j *Job) criticArchitecture() nn.Architecture {
	if j.from != nil { // The settings are those of its policies, which would make a costly critic.
		return nn.Architecture{Hidden: j.Hidden}
	}
	a := j.architecture()
	// The state's tables are pooled by their maximum, which takes fewer widths than a policy's mean.
	a.Core, a.RowWidth = nn.NoCore, min(linalg.Pad(a.RowWidth), maxCriticRowWidth)
	return a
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
	// field is its name in nn.Architecture.
	flag, field string
	value       any
}

func (s *Settings) networkSettings() []networkSetting {
	return []networkSetting{
		{"--hidden", "Hidden", s.Hidden}, {"--layers", "Layers", s.Layers}, {"--core", "Core", s.Core},
		{"--scorer", "RowWidth", s.Scorer}, {"--row-layers", "RowLayers", s.RowLayers}, {"--pooling", "Pooling", s.Pooling},
		{"--heads", "Heads", s.Heads}, {"--convolutions", "Convolutions", s.Convolutions}, {"--rounds", "Rounds", s.Rounds},
		{"--slopes", "Slopes", s.Slopes}, {"--blind", "", s.Blind},
	}
}

// changedNetworkSetting finds a setting that the user named, and that the existing networks do not have.
func (s *Settings) changedNetworkSetting(existing *Settings) (_ networkSetting, changed bool) {
	wanted := s.networkSettings()
	for i, setting := range existing.networkSettings() {
		if s.named(setting.flag) && fmt.Sprint(setting.value) != fmt.Sprint(wanted[i].value) {
			return setting, true
		}
	}
	return networkSetting{}, false
}

// withNetworksOf returns the settings that describe a checkpoint's networks. Where its roles differ, it takes the most.
func (s Settings) withNetworksOf(c *learned.Checkpoint) Settings {
	s.Blind, s.Core, s.Pooling, s.Slopes = c.Blind, nn.NoCore, "", false
	s.Scorer, s.RowLayers, s.Heads, s.Convolutions, s.Rounds = 0, 0, 0, 0, 0
	for _, role := range c.Roles() {
		a := c.Networks[role].Architecture()
		s.Hidden, s.Layers, s.Pooling = a.Hidden, a.Layers, cmp.Or(s.Pooling, a.Pooling)
		s.Scorer, s.RowLayers, s.Heads = max(s.Scorer, a.RowWidth), max(s.RowLayers, a.RowLayers), max(s.Heads, a.Heads)
		s.Slopes, s.Convolutions, s.Rounds = s.Slopes || a.Slopes, max(s.Convolutions, a.Convolutions), max(s.Rounds, a.Rounds)
		if a.Core != nn.NoCore {
			s.Core = a.Core
		}
	}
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
		for _, setting := range t.networkSettings() {
			if setting.field == unused.Field && t.named(setting.flag) {
				return fmt.Errorf("%s %w: %s", setting.flag, ErrUnusedSetting, unused.Reason)
			}
		}
	}
	return nil
}
