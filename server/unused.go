package server

import (
	"fmt"
	"slices"
	"strings"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

func unused(setting, why string) error {
	return fmt.Errorf("%s %w: %s", setting, envs.ErrUnusedParam, why)
}

func playsOpenRoster(batch *vector.Batch) bool {
	return slices.ContainsFunc(batch.Played(), func(p vector.Played) bool { return p.OpenRoster })
}

const noOpenRoster = "you play no role whose agents come and go"

// refuseUnusedSettings names a setting of make that does nothing with these roles.
// Clients send the defaults unasked, so those pass.
func refuseUnusedSettings(batch *vector.Batch) error {
	config := batch.Config()
	if config.RosterFactor > 1 && !playsOpenRoster(batch) {
		return unused("roster_factor", noOpenRoster)
	}
	var otherRoles []string
	for _, r := range batch.Setup().Spec.Roles {
		if r.Slots > 0 && !batch.Plays(r.Name) {
			otherRoles = append(otherRoles, r.Name)
		}
	}
	for _, others := range config.AllOthers() {
		if len(otherRoles) == 0 && others.Name != catalog.DefaultPolicy {
			return unused("others", "you play every role; choose yours with roles=")
		}
		for _, name := range others.NamedRoles {
			if !slices.Contains(otherRoles, name) {
				return unused("others", fmt.Sprintf("it names %s, but the roles left to it are %s", name, strings.Join(otherRoles, ", ")))
			}
		}
	}
	return nil
}

// refuseUnusedParams names a given parameter that only concerns roles which the
// client does not play. A default passes, since the batch reports it among its parameters.
func refuseUnusedParams(batch *vector.Batch, given envs.Params) error {
	for _, name := range []string{envs.SlotsParam, envs.RosterParam} {
		param, _ := batch.Setup().Game.Param(name) // A game without it refuses it later.
		if given.Has(name) && fmt.Sprint(given[name]) != param.Default && !playsOpenRoster(batch) {
			return unused("parameter "+name, noOpenRoster)
		}
	}
	if own := batch.Setup().Params[envs.RosterParam]; own != nil && given.Has(envs.RosterParam) && strings.TrimSpace(fmt.Sprint(given[envs.RosterParam])) != own {
		return unused("parameter "+envs.RosterParam, "a batch keeps the slots that it was made with")
	}
	for _, param := range batch.Setup().Game.AllParams() {
		if why := batch.WhyUnused(param, given[param.Name]); why != "" {
			return unused("parameter "+param.Name, why)
		}
	}
	views, _ := given["view"].(string)
	for choice := range strings.SplitSeq(views, ",") {
		role, _, named := strings.Cut(choice, "=")
		if named && !batch.Plays(strings.TrimSpace(role)) {
			return unused("parameter view", fmt.Sprintf("you do not play the role %.80q", strings.TrimSpace(role)))
		}
	}
	return nil
}

// reportedParams is what an env draws from, less what make would refuse with these roles. A task
// has the parameters of every role.
func reportedParams(batch *vector.Batch, env int) envs.Params {
	params := batch.Grid(env).InEffect()
	for _, param := range batch.Setup().Game.AllParams() {
		if batch.WhyUnused(param, params[param.Name]) != "" {
			delete(params, param.Name)
		}
	}
	return params.Printable()
}
