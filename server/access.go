package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// refuseForeignPages keeps out what a browser sends on behalf of another site.
func (s *Server) refuseForeignPages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !s.knownHost(r.Host):
			http.Error(w, "unknown Host: use localhost, or start the server with --allow-host", http.StatusForbidden)
		case !sameOrigin(r):
			http.Error(w, "requests from another Origin are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knownHost stops DNS rebinding. A server on another address answers to any
// name, since it always has a token.
func (s *Server) knownHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	return !s.addr().IP.IsLoopback() ||
		host == "localhost" || net.ParseIP(host).IsLoopback() ||
		slices.ContainsFunc(s.Hosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}

func sameOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err == nil && strings.EqualFold(parsed.Host, r.Host)
	}
	// Images and frames carry no Origin. A link, as from a notebook, may be followed.
	site := r.Header.Get("Sec-Fetch-Site")
	return site != "cross-site" && site != "same-site" || r.Header.Get("Sec-Fetch-Dest") == "document"
}

const (
	noToken    = "this server needs a token, and the request has none.\n"
	wrongToken = "the request's token is not this server's.\n"
	madeAdvice = "The server made a new token when it started, and printed a link with it. Open that link, or give it to Python as url=. " +
		"Python finds the token by itself only for the same user on the same machine."
	givenAdvice = "Use the token that the server was started with: token= or $HAMELIN_TOKEN in Python, ?token= in a link " +
		"(with %, & and # written as %25, %26 and %23), or the header \"Authorization: Bearer TOKEN\"."
)

func (s *Server) requireToken(next http.Handler) http.Handler {
	if s.NoToken {
		return next
	}
	want := tokenDigest(s.Token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := requestToken(r)
		if subtle.ConstantTimeCompare(tokenDigest(token), want) == 1 {
			next.ServeHTTP(w, r)
			return
		}
		cause, advice := wrongToken, givenAdvice
		if token == "" {
			cause = noToken
		}
		if s.madeToken {
			advice = madeAdvice
		}
		// Only a made token is proved: a chosen one could be guessed from its proof.
		if challenge := r.Header.Get("Hamelin-Challenge"); challenge != "" && s.madeToken {
			w.Header().Set("Hamelin-Proof", proof(s.Token, challenge, r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)))
		} else {
			s.Log.Warn("refused a request without the right token", "client", r.RemoteAddr)
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, cause+advice, http.StatusUnauthorized)
	})
}

func requestToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return r.URL.Query().Get("token")
}

// tokenDigest gives all tokens one length, so that comparing them does not reveal
// it. A space counts as a plus, since that is how a plus typed in a link arrives.
func tokenDigest(token string) []byte {
	digest := sha256.Sum256([]byte(strings.ReplaceAll(token, " ", "+")))
	return digest[:]
}

// proof shows a client that the server at this address has the token, before the
// client sends it.
func proof(token, challenge string, local *net.TCPAddr) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprintf(mac, "%s %s %d", challenge, local.IP, local.Port)
	return hex.EncodeToString(mac.Sum(nil))
}
