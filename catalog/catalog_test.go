package catalog

import (
	"fmt"
	"strings"
	"testing"

	"hamelin/envs/envtest"
)

var relay = Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}

func TestACommaListMakesAGrid(t *testing.T) {
	grid, err := ParseGrid(relay.Game, []string{"goal=1,2", "view=full", "limit=5, 6"})
	want := "[map[goal:1 limit:5 view:full] map[goal:1 limit:6 view:full] map[goal:2 limit:5 view:full] map[goal:2 limit:6 view:full]]"
	if err != nil || fmt.Sprint(grid) != want {
		t.Errorf("got %v, %v", grid, err)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	many := strings.Repeat("1,", 200) + "1"
	for want, args := range map[string][]string{
		"name=value":   {"goal"},
		"no parameter": {"gaol=1"},
		"twice":        {"goal=1", "goal=2"},
		"1 to 1000":    {"goal=1,"},
		"10000":        {"goal=" + many, "limit=" + many},
	} {
		if _, err := ParseGrid(relay.Game, args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40v: want %q, got %v", args, want, err)
		}
	}
}

func policyNames(spec string) (string, error) {
	setup, _ := relay.Game.Configure(nil)
	joint, err := ParsePolicy(relay, spec, Among(map[string][]byte{"lr=1/broken": {1}, "a/lr=1,n=2/broken": {1}}))
	if err != nil {
		return "", err
	}
	policies, err := joint.ForRoles(setup)
	if err != nil {
		return "", err
	}
	return policies[0].Name + " " + policies[1].Name, nil
}

func TestPolicySpecs(t *testing.T) {
	for spec, want := range map[string]string{
		"random":                        "random random",
		"runner=idle":                   "greedy idle",
		"runner = idle, starter=random": "random idle",
		"clever":                        "allowed: idle, random, greedy",
		"piper=idle":                    "allowed: starter, runner",
		"runner=idle,runner=idle":       "twice",
		"lr=1/broken:likeliest":         "checkpoint lr=1/broken",
		"runner=a/lr=1,n=2/broken:likeliest,starter=idle": "checkpoint a/lr=1,n=2/broken",
		"starter=idle,runner=a/lr=1,n=2/broken":           "checkpoint a/lr=1,n=2/broken",
		"lr=1/broken":                                     "checkpoint lr=1/broken",
		"runner=lr=1/broken":                              "checkpoint lr=1/broken",
	} {
		if names, err := policyNames(spec); names != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: want %q, got %q, %v", spec, want, names, err)
		}
	}
}
