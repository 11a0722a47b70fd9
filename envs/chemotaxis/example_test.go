package chemotaxis_test

import (
	"fmt"
	"log"

	"hamelin/envs"
	"hamelin/envs/chemotaxis"
	"hamelin/envs/vector"
)

// A strategy has a part for each role. This controller drops blue in front of the
// oldest agent, and these agents step onto a fresh drop or else wait.
func Example() {
	lead := envs.Strategy[chemotaxis.ControllerKnowledge]{New: func(known chemotaxis.ControllerKnowledge) envs.Policy {
		return envs.PolicyFunc(func(action []float64) {
			board, drop := known.Board(), chemotaxis.Drop{}
			if known.Alive() > 0 {
				oldest := known.Agent(0)
				drop = chemotaxis.DropOf(chemotaxis.Blue, board.Next(oldest.Cell, board.Onward(oldest.Cell, oldest.Heading)))
			}
			drop.Write(action, board)
		})
	}}
	follow := envs.Strategy[chemotaxis.AgentKnowledge]{New: func(known chemotaxis.AgentKnowledge) envs.Policy {
		var sense chemotaxis.Sense
		return envs.PolicyFunc(func(actions []float64) {
			for row := range known.Alive() {
				known.Sense(row, &sense)
				var action chemotaxis.AgentAction
				for _, move := range chemotaxis.Directions {
					if sense.Levels[chemotaxis.Blue][move] == 1 {
						action.Move = move
					}
				}
				action.Write(actions, row)
			}
		})
	}}

	setup, err := chemotaxis.Game.Configure(envs.Params{"map": "maze", "size": 9, "goal": 2})
	if err != nil {
		log.Fatal(err)
	}
	policies, err := envs.JointPolicy{ForRole: envs.ByRole(lead.ForRole, follow.ForRole)}.ForRoles(setup)
	if err != nil {
		log.Fatal(err)
	}
	outcome := vector.NewMatch(setup, policies).Play(1)
	fmt.Println("finished:", outcome.Terminated, "turns:", outcome.Score, "bound:", outcome.Bound)
	// Output: finished: true turns: 14 bound: 12
}
