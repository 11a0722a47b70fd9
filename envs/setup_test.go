package envs_test

import (
	"errors"
	"fmt"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
)

func ExampleGame_Configure() {
	setup, err := envtest.Relay.Configure(envs.Params{"goal": 5, "view": "runner=full"})
	if err != nil {
		panic(err)
	}
	for role, view := range setup.Views {
		fmt.Println(setup.Spec.Roles[role].Name, view.Name, view.Observation.Size())
	}
	// Output:
	// starter compact 1
	// runner full 7
}

func TestBadViewsAreNamed(t *testing.T) {
	for view, want := range map[string]string{
		"runner=grid":             "compact, full",
		"piper=full":              "starter, runner",
		"runner=full,runner=full": "each role once",
		"runner=full,compact":     "each role once",
	} {
		_, err := envtest.Relay.Configure(envs.Params{"view": view})
		wantError(t, err, "view", want)
	}
}

// zoomed has a view with a parameter of its own, which becomes the view's hold.
var zoomed = envtest.Relay.WithViews(&envs.View{
	Name: "zoomed", Version: 1, Params: []envs.Param{{Name: "zoom", Kind: envs.Int, Default: 2, Max: 9}},
	Open: func(_ envs.Rules, p envs.Params, _ int) (envs.RoleView, error) {
		return envs.RoleView{Hold: p.Int("zoom")}, nil
	},
})

func TestAParameterWithoutEffectIsRefusedOrLeftOut(t *testing.T) {
	if _, err := zoomed.Configure(envs.Params{"zoom": 3}); !errors.Is(err, envs.ErrUnusedParam) {
		t.Errorf("zoom without its view gives %v", err)
	}
	used, err := zoomed.Configure(envs.Params{"zoom": 3, "view": "runner=zoomed"})
	if err != nil || used.Views[1].Hold != 3 {
		t.Fatalf("zoom with its view gives %+v, %v", used, err)
	}
	unused, err := used.With(envs.Params{"view": "full"})
	if err != nil || unused.Params.Has("zoom") {
		t.Fatalf("after the view has changed: %+v, %v", unused, err)
	}
	if view, err := unused.View("zoomed", 0); err != nil || view.Hold != 2 {
		t.Errorf("a view that was not chosen gives %+v, %v", view, err)
	}
}

func TestStoredParametersAreUpgraded(t *testing.T) {
	game := *envtest.Relay
	game.Version = 2
	game.Upgrade = func(_ int, stored envs.Params) { stored["goal"] = "7" }
	for version, want := range map[int]int{1: 7, 2: 3} {
		if setup, err := game.Reopen(version, envs.Params{}); err != nil || setup.Params.Int("goal") != want {
			t.Errorf("version %d gives %+v, %v; want the goal %d", version, setup, err, want)
		}
	}
	if _, err := game.Reopen(3, envs.Params{}); !errors.Is(err, envs.ErrNewerVersion) {
		t.Errorf("a later version gives %v", err)
	}
}
