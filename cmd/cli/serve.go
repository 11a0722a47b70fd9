package cli

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/internal/output"
	"hamelin/server"
)

type serveFlags struct {
	server.Options
	tokenFile, certFile, keyFile string
	checkpoints                  []string
	private                      bool
}

func serveCommand(games catalog.Catalog) *cobra.Command {
	f := serveFlags{}
	f.Catalog = games
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve envs at /v1, the viewer at /, /healthz and /metrics",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags, limits := cmd.Flags(), server.DefaultLimits
	flags.StringVar(&f.Addr, "addr", "127.0.0.1:7070", "address to bind")
	flags.StringVar(&f.tokenFile, "token-file", "", "file with the token that clients must give (default $HAMELIN_TOKEN, or else a new token)")
	flags.BoolVar(&f.NoToken, "no-token", false, "let every user of this machine in; for a loopback address only")
	flags.StringVar(&f.certFile, "tls-cert", "", "PEM certificate, for TLS")
	flags.StringVar(&f.keyFile, "tls-key", "", "PEM key of the certificate")
	flags.StringArrayVar(&f.Hosts, "allow-host", nil, "another name for a loopback server, as behind a proxy")
	flags.StringArrayVar(&f.checkpoints, "checkpoint", nil, "checkpoint to offer in the viewer; may be repeated")
	flags.StringVar(&f.SharedDir, "shared-dir", server.DefaultSharedDir(), "folder for shared memory; empty turns it off")
	flags.IntVar(&f.Limits.Connections, "max-connections", limits.Connections, "most clients at once")
	flags.IntVar(&f.Limits.Envs, "max-envs", limits.Envs, "most envs in one batch")
	flags.IntVar(&f.Limits.StepTicks, "max-step-ticks", limits.StepTicks, "most ticks in one step, over all its envs")
	flags.IntVar(&f.Limits.MessageMB, "max-message-mb", limits.MessageMB, "largest request or reply")
	flags.IntVar(&f.Limits.BatchMB, "max-batch-mb", limits.BatchMB, "most memory for one connection's batch")
	flags.IntVar(&f.Limits.TotalMB, "max-total-mb", limits.TotalMB, "most memory for all batches")
	flags.BoolVar(&f.private, "private", false, "serve one parent process: pick a port and a token, print them as JSON, and exit with the parent")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	for _, name := range []string{"addr", "token-file", "no-token"} {
		cmd.MarkFlagsMutuallyExclusive("private", name)
	}
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	if err := f.check(cmd.Flags()); err != nil {
		return err
	}
	if err := f.readFiles(); err != nil {
		return err
	}
	ctx, level := cmd.Context(), slog.LevelInfo
	f.Token = cmp.Or(f.Token, strings.TrimSpace(os.Getenv("HAMELIN_TOKEN")))
	if f.private {
		f.Addr, f.Token = "127.0.0.1:0", rand.Text()
		ctx, level = server.WhileParentLives(ctx), slog.LevelWarn
	}
	f.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	s, err := server.Listen(f.Options)
	if err != nil {
		return err
	}
	f.Log.Info("listening", "url", s.URL(), "viewer", s.ViewerURL())
	switch {
	case f.private:
		if err := printJSON(cmd, map[string]string{"url": s.URL(), "token": s.Token}); err != nil {
			return err
		}
	case s.Token != f.Token:
		// The server made this token. It stays out of the log, which others may read.
		fmt.Fprintf(cmd.OutOrStdout(), "Open the viewer at %s?token=%s\n", s.ViewerURL(), s.Token)
	}
	return s.Serve(ctx)
}

// check refuses flags that would be taken for absent, or could not take effect.
func (f *serveFlags) check(flags *pflag.FlagSet) error {
	for _, name := range []string{"addr", "token-file", "tls-cert", "tls-key"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if flags.Changed("max-batch-mb") && f.Limits.BatchMB > f.Limits.TotalMB {
		return fmt.Errorf("--max-batch-mb is %d, above --max-total-mb of %d; raise that too", f.Limits.BatchMB, f.Limits.TotalMB)
	}
	if flags.Changed("shared-dir") && f.SharedDir != "" {
		if err := output.Check([]string{filepath.Join(f.SharedDir, "hamelin")}, nil); err != nil {
			return fmt.Errorf("--shared-dir: %w", err)
		}
	}
	return nil
}

func (f *serveFlags) readFiles() error {
	if f.tokenFile != "" {
		text, err := os.ReadFile(f.tokenFile)
		if err != nil {
			return err
		}
		f.Token = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
		if f.Token == "" {
			return fmt.Errorf("the token file %s is empty", f.tokenFile)
		}
	}
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return err
		}
		f.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	f.Checkpoints = map[string][]byte{}
	for _, path := range f.checkpoints {
		file, err := catalog.OnDisk(path)
		if err == nil {
			_, err = learned.Decode(file)
		}
		if err != nil {
			return fmt.Errorf("--checkpoint %s: %w", path, err)
		}
		f.Checkpoints[path] = file
	}
	return nil
}
