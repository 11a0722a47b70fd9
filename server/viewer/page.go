package viewer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

//go:embed page
var pageFiles embed.FS

// scripts share one scope, in this order.
var scripts = []string{
	"util.js", "api.js", "notice.js", "files.js", "camera.js", "shapes.js", "backdrop.js", "stage.js", "chart.js", "verdict.js", "decision.js",
	"pane.js", "player.js", "fields.js", "form.js", "requests.js", "address.js", "display.js", "controls.js", "main.js",
}

// page is one response, since a browser would not send the token for any other
// file. Its policy lets it run just its own script and talk to just this server.
var page = sync.OnceValues(func() (html, policy string) {
	script, style := `"use strict";`+"\n"+join(scripts...), join("style.css")
	html = strings.NewReplacer(
		"<style></style>", "<style>"+style+"</style>",
		"<script></script>", "<script>"+script+"</script>",
	).Replace(join("index.html"))
	return html, fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'", hashSource(script), hashSource(style))
})

func servePage(w http.ResponseWriter, _ *http.Request) {
	html, policy := page()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, html)
}

func join(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		file, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic(err)
		}
		text.Write(file)
	}
	// A browser hashes a script after dropping the returns of a Windows checkout.
	return strings.ReplaceAll(text.String(), "\r", "")
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
