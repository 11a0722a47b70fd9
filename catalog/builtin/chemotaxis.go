package builtin

import (
	strategies "hamelin/agents/chemotaxis"
	"hamelin/catalog"
	"hamelin/envs/chemotaxis"
)

var chemotaxisEntry = catalog.Entry{
	Game:       chemotaxis.Game,
	Policies:   strategies.Policies,
	ClassTable: strategies.ClassTable,
}
