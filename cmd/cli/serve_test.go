package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"hamelin/catalog/builtin"
)

func TestServeRefusesAFlagThatWouldDoNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HAMELIN_TOKEN", "")
	for name, text := range map[string]string{"token": "sesame\r\n", "two-lines": "open\nsesame\n", "blank": "\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// A server that does start stops at once, without an error.
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for line, cause := range map[string]string{
		"--no-token --addr 0.0.0.0:0":           "--no-token is for loopback",
		"--no-token --token-file token":         "--no-token",
		"--private --token-file token":          "token-file",
		"--private --no-token":                  "no-token",
		"--token-file two-lines":                "line break",
		"--token-file blank":                    "empty",
		"--token-file=":                         "--token-file is empty",
		"--addr=":                               "--addr is empty",
		"--tls-cert= --tls-key=":                "--tls-cert is empty",
		"--allow-host a.test --addr 0.0.0.0:0":  "--allow-host",
		"--allow-host https://a.test":           "--allow-host",
		"--allow-host a.test:443":               "--allow-host",
		"--shared-dir nowhere":                  "--shared-dir",
		"--checkpoint token":                    "--checkpoint token",
		"--max-envs 0":                          "--max-envs",
		"--max-total-mb -1":                     "--max-total-mb",
		"--max-message-mb 5000":                 "--max-message-mb",
		"--max-batch-mb 200 --max-total-mb 100": "--max-batch-mb",
	} {
		command := Command(builtin.Catalog)
		command.SetArgs(strings.Fields("serve " + line))
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(ctx); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("serve %s gave %v; want %q", line, err, cause)
		}
	}
}
