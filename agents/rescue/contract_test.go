package rescue

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/rescue/rescuetest"
)

func TestContracts(t *testing.T) {
	t.Run("town", func(t *testing.T) { envtest.Check(t, testGame, envs.Params{"map": "town"}, Policies) })
	t.Run("odd", func(t *testing.T) {
		odd := envs.Params{"map": "town", "police": 0, "centres": false, "tank": "inf", "fire_sight": "inf", "rounding": true, "fires": 60, "limit": 70}
		envtest.Check(t, testGame, odd, Policies)
	})
	t.Run("modern", func(t *testing.T) {
		envtest.Check(t, testGame, envs.Params{"map": rescuetest.Source(t, "test"), "centres": true, "limit": 70}, Policies)
	})
}
