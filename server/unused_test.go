package server

import (
	"testing"

	"hamelin/catalog/builtin"
)

func TestAnotherRolesRewardCannotBeChanged(t *testing.T) {
	options := testOptions()
	options.Catalog = builtin.Catalog
	s := startServer(t, options)
	playing := func(role string, params message) message {
		return message{"game": "chemotaxis", "roles": []string{role}, "params": params}
	}
	for _, params := range []message{{"lateness": true}, {"charge": 0.5}, {"charge": []any{0, 1}}} {
		wantRefusal(t, greet(t, s).call("make", playing("agent", params)), "you do not play the controller")
		greet(t, s).must("make", playing("controller", params))
	}
	greet(t, s).must("make", playing("agent", message{"lateness": false, "charge": 0}))
}
