package vector

import (
	"slices"
	"strings"

	"hamelin/envs"
)

// WhyUnused says why a value of a parameter, which may be an envs.List, matters to nobody who plays
// in the batch, or returns "". A default passes, since the batch reports it among its parameters.
func (b *Batch) WhyUnused(param envs.Param, value any) string {
	return b.whyUnused(param, value, func() bool {
		return slices.ContainsFunc(inUse(b.games), func(d *distribution) bool {
			return slices.ContainsFunc(d.variants, func(v Variant) bool { return v.uses(param, value) })
		})
	})
}

// WhyUnusedIn is WhyUnused for one variant.
func (b *Batch) WhyUnusedIn(v *Variant, param envs.Param, value any) string {
	return b.whyUnused(param, value, func() bool { return v.uses(param, value) })
}

func (b *Batch) whyUnused(param envs.Param, value any, isUsed func() bool) string {
	if changesRoleReward(param, value) && !b.Plays(param.Role) {
		return "you do not play the " + param.Role + ", whose reward it changes"
	}
	if value == nil || param.Views == nil {
		return ""
	}
	converted, _ := param.Convert(value) // A list, or a bad value, is not the default.
	if param.Default != nil && converted == param.Default || isUsed() {
		return ""
	}
	return "neither your roles' views nor the others use it; it is for view=" + strings.Join(param.Views, " or ")
}

// Plays reports whether the caller plays a role.
func (b *Batch) Plays(role string) bool {
	return slices.ContainsFunc(b.Played(), func(p Played) bool { return p.Name == role })
}

// changesRoleReward reports whether a value, which may be an envs.List, changes the reward of
// the parameter's Role alone. False and 0 leave it as it is.
func changesRoleReward(param envs.Param, value any) bool {
	if !param.RewardsOnly || param.Role == "" || value == nil {
		return false
	}
	converted, _ := param.Convert(value) // A list gives nil.
	return converted != false && converted != 0.0
}

// uses reports whether the caller's views, or the others, would play by this value of a
// parameter that has Views.
func (v *Variant) uses(param envs.Param, value any) bool {
	for role, view := range v.Setup.Views {
		player := v.policies[role]
		if player == nil {
			player = &envs.RolePolicy{View: view}
		}
		if v.Setup.PolicyUses(player, role, param, value) {
			return true
		}
	}
	return false
}
