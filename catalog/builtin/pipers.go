package builtin

import (
	strategies "hamelin/agents/pipers"
	"hamelin/catalog"
	"hamelin/envs/pipers"
)

var pipersEntry = catalog.Entry{
	Game:       pipers.Game,
	Policies:   strategies.Policies,
	ClassTable: strategies.ClassTable,
}
