// Package envtest checks any game against the contracts of package envs, over
// whole episodes.
package envtest

import (
	"maps"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// Check plays the game in both views: with the caller in all roles, and in each
// role alone beside each of the policies. Choose parameters that keep episodes
// short.
func Check(t *testing.T, game *envs.Game, params envs.Params, policies map[string]envs.PolicyFactory) {
	t.Helper()
	for _, view := range []envs.View{envs.Compact, envs.Full} {
		given := envs.Params{"view": view.String()}
		maps.Copy(given, params)
		setup, err := game.Configure(given)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(view.String(), func(t *testing.T) {
			checkSpec(t, setup.Spec)
			t.Run("all", func(t *testing.T) { checkBatch(t, setup, vector.Config{}) })
			for _, name := range slices.Sorted(maps.Keys(policies)) {
				t.Run(name, func(t *testing.T) { checkTeam(t, setup, envs.JointPolicy{Name: name, ForRole: policies[name]}) })
			}
		})
	}
}

func checkTeam(t *testing.T, setup *envs.Setup, team envs.JointPolicy) {
	checkAdvice(t, setup, team)
	if setup.Params.View() == envs.Full {
		checkPlayThroughFullView(t, setup, team)
		return
	}
	checkPolicySnapshots(t, setup, team)
	for _, role := range setup.Spec.Roles {
		if role.Slots > 0 && len(setup.Spec.Roles) > 1 {
			t.Run(role.Name, func(t *testing.T) { checkBatch(t, setup, vector.Config{Roles: []string{role.Name}, Others: team}) })
		}
	}
}

func checkSpec(t *testing.T, spec *envs.Spec) {
	if spec.EnvBytes <= 0 {
		t.Error("Spec.EnvBytes is not set")
	}
	for _, role := range spec.Roles {
		if role.Action[envs.Full].Masked {
			t.Errorf("%s: the full view has no mask", role.Name)
		}
		for _, part := range role.Action[envs.Compact].Parts {
			if part.Choices == 0 {
				t.Errorf("%s: compact part %s is not a choice", role.Name, part.Name)
			}
			if part.Candidates == "" {
				continue
			}
			table, _, ok := role.Observation[envs.Compact].Find(part.Candidates)
			if !ok || len(table.Shape) != 2 || part.PerCandidate < 1 || table.Shape[0]*part.PerCandidate > part.Choices {
				t.Errorf("%s: part %s does not match its candidates %q", role.Name, part.Name, part.Candidates)
			}
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
