package builtin

import (
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

// FuzzParams requires that whatever a game accepts, it can also play.
func FuzzParams(f *testing.F) {
	f.Add(uint8(0), "field=31 rats=1 pipers=50 wander=true hold=1e1", "piper=random")
	f.Add(uint8(1), "size=2 goal=1 period=1 budget=0 slots=1 view=full map=maze", "controller=idle, agent=random")
	f.Add(uint8(2), "map=town police=0 tank=inf fire_sight=0 shaping=0.5 civilians=0", "greedy")
	f.Fuzz(func(t *testing.T, game uint8, args, spec string) {
		entry, params := Catalog[int(game)%len(Catalog)], envs.Params{}
		for _, arg := range strings.Fields(args) {
			name, value, _ := strings.Cut(arg, "=")
			params[name] = value
		}
		setup, err := entry.Game.Configure(params)
		if err != nil || setup.Spec.EnvBytes > 1<<20 {
			return
		}
		team, err := catalog.ParsePolicy(entry, spec, catalog.Among(nil))
		if err != nil {
			return
		}
		if policies, err := team.ForRoles(setup); err == nil {
			m := vector.NewMatch(setup, policies)
			for m.Reset(1); m.Ticks() < 6 && !m.Tick(); {
			}
			if o := m.Env.Outcome(); o.Score != o.Score || o.Terminated && o.Truncated {
				t.Errorf("the outcome is %+v", o)
			}
		}
	})
}
