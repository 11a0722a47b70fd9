package envs_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
)

var (
	count  = envs.Param{Name: "count", Kind: envs.Int, Min: 1, Max: 1e6}
	reach  = envs.Param{Name: "reach", Kind: envs.Float, Max: math.Inf(1)}
	toggle = envs.Param{Name: "toggle", Kind: envs.Bool}
	layout = envs.Param{Name: "layout", Kind: envs.Map, Choices: []string{"open"}}
)

func TestValuesAreTakenAsPassedOrTyped(t *testing.T) {
	for _, c := range []struct {
		param       envs.Param
		given, want any
	}{
		{count, uint8(3), 3}, {count, 3.0, 3}, {count, " 1e5 ", 100_000}, {count, "100_000", 100_000},
		{reach, 2, 2.0}, {reach, "inf", math.Inf(1)}, {reach, 0.1, 0.1},
		{toggle, "True", true}, {toggle, 0, false},
		{layout, "open", envs.Source{Name: "open"}},
	} {
		if got, err := c.param.Convert(c.given); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s from %#v: %#v, %v", c.param.Name, c.given, got, err)
		}
	}
}

func TestBadValuesNameWhatIsAllowed(t *testing.T) {
	for _, c := range []struct {
		param envs.Param
		given any
	}{{count, 0}, {count, 1.5}, {count, true}, {count, ""}, {reach, math.NaN()}, {toggle, 2}, {layout, "/etc/hosts"}} {
		_, err := c.param.Convert(c.given)
		wantError(t, err, c.param.Name, c.param.Allowed())
	}
	_, err := envtest.Relay.Configure(envs.Params{"gaol": 3})
	wantError(t, err, "gaol", "goal, slots, limit, view, shaping")
}
func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v; want one that mentions %q", err, word)
		}
	}
}
