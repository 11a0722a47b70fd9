package server

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"testing"
)

func get(t *testing.T, s *Server, path string, headers map[string]string) (status int, body string) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodGet, "http"+strings.TrimPrefix(s.URL(), "ws")+path, nil)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host, request.Close = headers["Host"], true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestPagesFromElsewhereAreRefused(t *testing.T) {
	options := testOptions()
	options.Hosts = []string{"proxy.test"}
	s := startServer(t, options)
	for _, c := range []struct {
		allowed bool
		headers map[string]string
	}{
		{true, nil},
		{true, map[string]string{"Host": "localhost:1", "Origin": "http://localhost:1"}},
		{true, map[string]string{"Host": "[::1]:1"}},
		{true, map[string]string{"Host": "proxy.test"}},
		{true, map[string]string{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}},
		{false, map[string]string{"Host": "rebound.test:1", "Origin": "http://rebound.test:1"}},
		{false, map[string]string{"Host": "localhost:1", "Origin": "http://localhost:2"}},
		{false, map[string]string{"Origin": "null"}},
		{false, map[string]string{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}},
	} {
		for _, path := range []string{"/v1", "/", "/metrics"} {
			if status, _ := get(t, s, path, c.headers); (status != http.StatusForbidden) != c.allowed {
				t.Errorf("%s with %v: %d", path, c.headers, status)
			}
		}
	}
}

func TestTheTokenGuardsAllButHealthAndIsNotLogged(t *testing.T) {
	var log bytes.Buffer
	options := testOptions()
	options.Token, options.NoToken, options.Log = "open-sesame", false, slog.New(slog.NewTextHandler(&log, nil))
	t.Cleanup(func() {
		if strings.Contains(log.String(), "sesam") || log.Len() == 0 {
			t.Errorf("the log is %q", &log)
		}
	})
	s := startServer(t, options)
	for _, path := range []string{"/v1", "/", "/metrics", "/metrics?token=open-sesam"} {
		if status, _ := get(t, s, path, nil); status != http.StatusUnauthorized {
			t.Errorf("%s without the token: %d", path, status)
		}
	}
	if status, _ := get(t, s, "/healthz", nil); status != http.StatusOK {
		t.Errorf("/healthz: %d", status)
	}
	_, byQuery := get(t, s, "/metrics?token=open-sesame", nil)
	_, byHeader := get(t, s, "/metrics", map[string]string{"Authorization": "Bearer open-sesame"})
	if !strings.Contains(byQuery, "hamelin_connections 0") || !strings.Contains(byHeader, "hamelin_env_steps_total") {
		t.Errorf("/metrics with the token: %.80q, %.80q", byQuery, byHeader)
	}
}

func TestATokenWorksHoweverItIsSent(t *testing.T) {
	options := testOptions()
	options.Token, options.NoToken = "+a+b/c=", false
	s := startServer(t, options)
	for _, c := range []struct{ query, authorization string }{
		{"token=+a+b/c=", ""}, {"token=%2Ba%2Bb%2Fc%3D", ""}, {"token=+a+b/c=", "Basic eDp5"},
		{"", "bearer +a+b/c="}, {"", "BEARER  +a+b/c="},
	} {
		if status, body := get(t, s, "/?"+c.query, map[string]string{"Authorization": c.authorization}); status != http.StatusOK {
			t.Errorf("%+v: %s", c, body)
		}
	}
	for query, cause := range map[string]string{"": "has none", "token=abc": "not this server's"} {
		if _, body := get(t, s, "/?"+query, nil); !strings.Contains(body, cause) || !strings.Contains(body, "$HAMELIN_TOKEN") {
			t.Errorf("%q is refused with %q", query, body)
		}
	}
}

func TestAnOpenAddressNeedsAToken(t *testing.T) {
	options := testOptions()
	options.Addr = ":0"
	if _, err := Listen(options); !errors.Is(err, ErrNeedsToken) {
		t.Errorf("Listen gave %v", err)
	}
}

func TestDefaultLimitsFitASmallContainer(t *testing.T) {
	if small := limitsWithin(1000); small.MessageMB != 250 || small.BatchMB != 500 || small.TotalMB != 750 {
		t.Errorf("in 1,000 MB: %+v", small)
	}
	if large := limitsWithin(math.MaxInt / mb); large.MessageMB != 2000 || large.BatchMB != 8192 || large.TotalMB != 16384 {
		t.Errorf("in unknown memory: %+v", large)
	}
}
