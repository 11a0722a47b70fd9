package training

import (
	"fmt"
	"math"
)

const divergenceAdvice = "try a lower --rate, or look for a huge or undefined number among the game's observations"

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// checkFinite names the first of the sums that is not finite. Causes come before their effects.
func (s *sums) checkFinite() error {
	if mean := s.rewards.Mean(); !finite(mean) {
		return fmt.Errorf("the game paid a reward of %v", mean)
	}
	for _, term := range [...]struct {
		name string
		sum  float64
	}{
		{"the value loss", s.losses.Value}, {"the entropy", s.losses.Entropy}, {"the imitation loss", s.losses.Imitation},
		{"the policy loss", s.losses.Policy}, {"the KL divergence", s.losses.KL},
	} {
		if !finite(term.sum) {
			return fmt.Errorf("%s is %v; %s", term.name, term.sum, divergenceAdvice)
		}
	}
	return nil
}
