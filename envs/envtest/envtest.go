package envtest

import (
	"maps"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// Check plays the game in every view, or in the one that the parameters name: with
// the caller in all roles, and in each role alone beside each of the policies. Choose
// parameters that keep episodes short.
func Check(t *testing.T, game *envs.Game, params envs.Params, policies map[string]envs.PolicyFactory) {
	t.Helper()
	for _, view := range game.Views {
		given := envs.Params{"view": view.Name}
		maps.Copy(given, params)
		setup, err := game.Configure(given)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(given.Choice("view"), func(t *testing.T) {
			checkSpaces(t, setup)
			t.Run("all", func(t *testing.T) { checkBatch(t, setup, vector.Config{}) })
			for _, name := range slices.Sorted(maps.Keys(policies)) {
				t.Run(name, func(t *testing.T) { checkPolicy(t, setup, envs.JointPolicy{Name: name, ForRole: policies[name]}) })
			}
		})
		if params.Has("view") {
			return
		}
	}
}

func checkPolicy(t *testing.T, setup *envs.Setup, policy envs.JointPolicy) {
	checkAdvice(t, setup, policy)
	if takesNativeActions(setup) {
		checkFollowedAdvice(t, setup, policy)
	}
	if setup.Views[0].View != setup.Game.Views[0] {
		return
	}
	checkPolicySnapshots(t, setup, policy)
	for _, role := range setup.Spec.Roles {
		if role.Slots > 0 && len(setup.Spec.Roles) > 1 {
			t.Run(role.Name, func(t *testing.T) { checkBatch(t, setup, vector.Config{Roles: []string{role.Name}, Others: policy}) })
		}
	}
}

// takesNativeActions reports whether the chosen views can express every action at every tick.
func takesNativeActions(setup *envs.Setup) bool {
	match := vector.NewMatch(setup, nil)
	for role, view := range setup.Views {
		if _, translates := match.View(view, role).EnvView.(envs.ActionTranslator); translates || view.Hold > 1 {
			return false
		}
	}
	return true
}

func checkSpaces(t *testing.T, setup *envs.Setup) {
	if setup.Spec.EnvBytes <= 0 {
		t.Error("Spec.EnvBytes is not set")
	}
	for role, r := range setup.Spec.Roles {
		if r.Action.Masked {
			t.Errorf("%s: native actions have no mask", r.Name)
		}
		view := setup.Views[role]
		for _, part := range view.Action.Parts {
			if part.Choices == 0 && view.View == setup.Game.Views[0] {
				t.Errorf("%s: part %s of the default view is not a choice", r.Name, part.Name)
			}
			if part.Holds != nil {
				checkHolds(t, setup, role, part)
			}
			if part.Candidates == "" {
				continue
			}
			table, _, ok := view.Observation.Find(part.Candidates)
			if !ok || table.Rows() == 0 || part.PerCandidate < 1 || table.Rows()*part.PerCandidate > part.Choices {
				t.Errorf("%s: part %s does not match its candidates %q", r.Name, part.Name, part.Candidates)
			}
		}
	}
}

func checkHolds(t *testing.T, setup *envs.Setup, role int, part envs.Part) {
	r, view := setup.Spec.Roles[role], setup.Views[role]
	if part.Choices == 0 || len(part.Holds) != part.Choices || slices.Min(part.Holds) < 1 {
		t.Fatalf("%s: part %s needs a hold of a tick or more for each choice", r.Name, part.Name)
	}
	if r.OpenRoster || view.Hold > 1 {
		t.Fatalf("%s: a role with an open roster or a fixed hold cannot choose its holds", r.Name)
	}
	if _, ok := view.New(setup.Rules.NewEnv().Knowledge(role)).(envs.AgentObserver); !ok {
		t.Fatalf("%s: a view with chosen holds must be an envs.AgentObserver", r.Name)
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
