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
	if value == nil || param.Views == nil {
		return ""
	}
	converted, _ := param.Convert(value) // A list, or a bad value, is not the default.
	if param.Default != nil && converted == param.Default || isUsed() {
		return ""
	}
	return "neither your roles' views nor the others use it; it is for view=" + strings.Join(param.Views, " or ")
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
