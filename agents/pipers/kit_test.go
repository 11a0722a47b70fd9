package pipers

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
)

func TestContracts(t *testing.T) {
	envtest.Check(t, Kit.Game, envs.Params{"field": 30, "rats": 8, "pipers": 2, "limit": 500}, Kit.Policies)
}
