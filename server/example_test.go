package server_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"

	"hamelin/catalog/builtin"
	"hamelin/server"
)

func Example() {
	s, err := server.Listen(server.Options{Addr: "127.0.0.1:0", Catalog: builtin.Catalog, Token: "sesame", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx) }()

	// Python would connect with hamelin.make("pipers", url=s.URL(), token="sesame").
	for _, query := range []string{"", "?token=sesame"} {
		response, err := http.Get(s.ViewerURL() + query)
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
		fmt.Println(response.Status)
	}
	stop()
	fmt.Println(<-stopped)
	// Output:
	// 401 Unauthorized
	// 200 OK
	// <nil>
}
