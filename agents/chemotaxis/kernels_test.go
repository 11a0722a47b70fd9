package chemotaxis

import (
	"hash/crc32"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/internal/simd"
)

// This covers the kernels of the rules, the views and the greedy agents.
func TestKernelsGiveThePortableBits(t *testing.T) {
	for _, view := range []string{"compact", "grid"} {
		for _, size := range []int{3, 8, 13, 33} {
			for _, role := range []string{"controller", "agent"} {
				params := envs.Params{"view": view, "size": size, "period": 2, "budget": 60, "limit": 90}
				if view == "grid" {
					params["side"] = size + size%2
				}
				setup, err := testGame.Configure(params)
				if err != nil {
					t.Fatal(err)
				}
				play := func() (frames []uint32) {
					config := vector.Config{Envs: 6, Threads: 1, Roles: []string{role}, State: true, Others: envs.JointPolicy{ForRole: Policies["greedy"]}}
					d := envtest.Drive(t, setup, config, uint64(size))
					for range 120 {
						d.Wander()
						frames = append(frames, crc32.ChecksumIEEE(d.Frame.Block[:d.Frame.Size]))
					}
					return frames
				}
				var portable []uint32
				simd.Portably(func() { portable = play() })
				if !slices.Equal(play(), portable) {
					t.Errorf("the %s's frames differ with %v", role, params)
				}
			}
		}
	}
}
