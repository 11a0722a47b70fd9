package rescue_test

import (
	"fmt"
	"log"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/vector"
)

// A strategy gives each agent an Order, from that agent's knowledge alone. In this one,
// brigades go for the first fire that they know of.
func Example() {
	decide := func(a *rescue.Agent) (order act.Order) {
		if !a.CanAct() || a.Self.Kind != city.FireBrigade || len(a.Fires.All) == 0 {
			return order
		}
		fire := a.Fires.All[0].Index
		order.Action = act.Move.On(city.NodeRef(a.City.Doorstep[fire]))
		if a.At.Within(a.City.Sites[fire], city.HoseRange) {
			order.Action = act.Extinguish.On(city.BuildingRef(fire))
		}
		return order
	}
	strategy := envs.Strategy[*rescue.Team]{New: func(team *rescue.Team) envs.Policy { return team.Each(decide) }}

	setup, err := rescue.Game.Configure(envs.Params{"map": "town", "fires": 1, "blockades": 0, "tank": "inf", "fire_sight": "inf"})
	if err != nil {
		log.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: strategy.ForRole}.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("V = %.1f\n", vector.NewMatch(setup, policies).Play(1).Score)
	// Output: V = 17.3
}
