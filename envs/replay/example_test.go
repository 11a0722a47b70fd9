package replay_test

import (
	"context"
	"fmt"
	"log"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/replay"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// An episode is recorded, saved, loaded and played again without its policy.
func Example() {
	ctx, entry := context.Background(), must(builtin.Catalog.Find("pipers"))
	setup := must(entry.Game.Configure(envs.Params{"field": 30, "rats": 3}))
	greedy := must(catalog.ParsePolicy(entry, "greedy", catalog.OnDisk))
	file := must(must(replay.Record(ctx, setup, greedy, 0)).Save())

	loaded := must(replay.Load(ctx, file, builtin.Catalog.Game))
	fmt.Println(must(loaded.Verify(ctx)).Env.Outcome().Score)
	// Output: 174
}
