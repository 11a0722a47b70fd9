package server

import (
	"context"
	"io"
	"os"
	"time"
)

// WhileParentLives returns a context that ends when the parent closes our
// standard input or dies. Watching the pipe is not enough, since the parent's
// forked workers may hold it open.
func WhileParentLives(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent && ctx.Err() == nil {
			time.Sleep(250 * time.Millisecond)
		}
		cancel()
	}()
	return ctx
}
