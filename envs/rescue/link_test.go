package rescue_test

import (
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/full"
	"hamelin/envs/rescue/graph"
)

// The views import the rules, so the rules' own tests can only be handed them.
func init() {
	rescue.CompactView, rescue.FullView, rescue.GraphView = compact.View, full.View, graph.View
}
