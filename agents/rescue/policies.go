package rescue

import (
	"hamelin/agents/rescue/expert"
	"hamelin/envs"
)

// Policies holds the strategies by name.
var Policies = map[string]envs.PolicyFactory{"greedy": Greedy, "expert": expert.ForRole}
