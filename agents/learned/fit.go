package learned

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"hamelin/agents/nn"
	"hamelin/envs"
)

// Network returns the view that a role plays through, whichever view the setup chose, and
// the role's network, refitted to that view's sizes. Or it says why none fits.
func (c *Checkpoint) Network(setup *envs.Setup, role int) (*nn.Network, *envs.RoleView, error) {
	refuse := func(format string, args ...any) (*nn.Network, *envs.RoleView, error) {
		return nil, nil, fmt.Errorf("%w: %w", ErrDoesNotFit, fmt.Errorf(format, args...))
	}
	if c.Game != setup.Game.Name {
		return refuse("it plays %.80q, not %s", c.Game, setup.Game.Name)
	}
	name := setup.Spec.Roles[role].Name
	network := c.Networks[name]
	if network == nil {
		return refuse("it plays %.200q, not %s; name a policy for each role, as in %s=greedy", strings.Join(c.Roles(), ","), name, name)
	}
	view, err := c.openView(setup, role, len(network.Parts))
	if err != nil {
		return refuse("%w", err)
	}
	if c.Blind {
		view = BlindView(view)
	}
	if c.ViewVersion != view.Version {
		return refuse("it was trained on version %d of view %s, and this is version %d", c.ViewVersion, view.Name, view.Version)
	}
	if view.DType == envs.Float64s {
		return refuse("%w", nn.ErrUnsupportedView)
	}
	if err := c.checkHold(setup, view); err != nil {
		return refuse("its hold is %d, but %w", c.Hold, err)
	}
	if network.StateSize() > 0 {
		if err := checkMemoryAllowed(setup, role); err != nil {
			return refuse("it gives role %s a %s core, but %w", name, network.Core, err)
		}
	}
	network, err = network.Refit(view.Observation, view.Action)
	if err != nil {
		return refuse("%w", err)
	}
	return network, view, nil
}

// openView readies the view as it was in training, where agents chose their holds if the network has a part for that.
func (c *Checkpoint) openView(setup *envs.Setup, role, parts int) (*envs.RoleView, error) {
	view, err := setup.ViewWith(c.View, role, c.ViewParams)
	if err != nil || len(view.Action.Parts) == parts {
		return view, err
	}
	if _, err := setup.Game.Param(envs.HoldParam); err != nil {
		return view, nil //nolint:nilerr // The game has no holds, so the network does not fit, and Refit says how.
	}
	params := envs.Params{envs.HoldParam: nil}
	if view.Action.HoldPart() >= 0 {
		params[envs.HoldParam] = c.Hold
	}
	maps.Copy(params, c.ViewParams)
	return setup.ViewWith(c.View, role, params)
}

// checkHold refuses a hold that would make the policy miss decisions.
func (c *Checkpoint) checkHold(setup *envs.Setup, view *envs.RoleView) error {
	if c.Hold <= 1 || c.Hold == view.Hold {
		return nil
	}
	if view.Action.HoldPart() >= 0 {
		return errors.New("its network chooses the holds; allowed: 1")
	}
	if _, ok := setup.Rules.NewEnv().(envs.TurnBased); ok {
		return fmt.Errorf("the roles of %s take turns; allowed: %d", c.Game, view.Hold)
	}
	return nil
}

func checkMemoryAllowed(setup *envs.Setup, role int) error {
	r := setup.Spec.Roles[role]
	if r.Memoryless {
		return errors.New("the rules allow that role no memory")
	}
	if r.OpenRoster {
		if _, ok := setup.Rules.NewEnv().(envs.AgentNumberer); !ok {
			return errors.New("the game does not say when its slots change hands")
		}
	}
	return nil
}
