package training

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hamelin/agents/nn"
	"hamelin/envs"
)

// preferredShare is how often a new network takes a preferred choice.
const preferredShare = 0.99

// preference is a choice that a part of the action starts from. Such a part gets no entropy
// bonus, which would soon spread it over all its choices before any of them had a meaning.
type preference struct{ part, choice int }

// preferences reads those words of --prefer, such as "memory=last", that name one of these parts.
func (s *Settings) preferences(parts []envs.Part) (found []preference, err error) {
	for _, word := range s.Prefer {
		name, value, _ := strings.Cut(word, "=")
		k := slices.IndexFunc(parts, func(p envs.Part) bool { return p.Name == name })
		if k < 0 {
			continue
		}
		if slices.ContainsFunc(found, func(p preference) bool { return p.part == k }) {
			return nil, fmt.Errorf("--prefer names %s twice; allowed: one choice for each part", name)
		}
		if parts[k].Choices == 0 || parts[k].Candidates != "" {
			return nil, fmt.Errorf("--prefer %.80q: that part is a real number, or points at rows; allowed: a part with plain choices", word)
		}
		last := parts[k].Choices - 1
		if value == "last" {
			value = strconv.Itoa(last)
		}
		choice, err := strconv.Atoi(value)
		if err != nil || choice < 0 || choice > last {
			return nil, fmt.Errorf("--prefer %.80q; allowed after %s=: 0 to %d, or last", word, name, last)
		}
		found = append(found, preference{k, choice})
	}
	return found, nil
}

// prefer takes the preferred parts out of the entropy bonus, and sets the biases of a new network.
func (l *learner) prefer(s *Settings, isNew bool) error {
	preferences, err := s.preferences(l.parts)
	if err != nil {
		return err
	}
	for _, p := range preferences {
		l.noBonus |= nn.PartSet(1) << p.part
		if isNew {
			l.policy.Favour(p.part, p.choice, preferredShare)
		}
	}
	return nil
}

// hasPreferredParts reports whether each word of --prefer names a part of a trained role's action.
func (t *trainer) hasPreferredParts() bool {
	var names []string
	for _, l := range t.learners {
		for _, p := range l.parts {
			names = append(names, p.Name)
		}
	}
	return !slices.ContainsFunc(t.Prefer, func(word string) bool { return !slices.Contains(names, paramName(word)) })
}
