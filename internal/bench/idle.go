package bench

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

var (
	listenAddress = regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`)
	residentBytes = regexp.MustCompile(`(?m)^process_resident_memory_bytes (\S+)$`)
)

// idleServerBytes starts a server and reads its resident memory from its metrics.
// It returns errors.ErrUnsupported on a system where the server cannot tell.
func idleServerBytes(ctx context.Context, executable string) (float64, error) {
	ctx, stop := context.WithTimeout(ctx, 30*time.Second)
	defer stop()
	server := exec.CommandContext(ctx, executable, "serve", "--addr", "127.0.0.1:0")
	token := rand.Text()
	server.Env = append(os.Environ(), "HAMELIN_TOKEN="+token)
	output, err := server.StdoutPipe()
	if err != nil {
		return 0, err
	}
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		return 0, err
	}
	defer func() {
		stop()
		_ = server.Wait() // it has just been killed
	}()
	lastLine := ""
	for lines := bufio.NewScanner(output); lines.Scan(); lastLine = lines.Text() {
		if address := listenAddress.FindString(lines.Text()); address != "" {
			return readResidentBytes(ctx, address, token)
		}
	}
	return 0, fmt.Errorf("the server did not start: %s", lastLine)
}

func readResidentBytes(ctx context.Context, address, token string) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics?token="+token, nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	found := residentBytes.FindSubmatch(metrics)
	if found == nil {
		return 0, errors.ErrUnsupported
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
