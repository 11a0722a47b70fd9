package builtin

import (
	strategies "hamelin/agents/rescue"
	"hamelin/catalog"
	"hamelin/envs/rescue"
)

var rescueEntry = catalog.Entry{
	Game:     rescue.Game,
	Policies: strategies.Policies,
}
