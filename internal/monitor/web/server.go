// Package web is the web view: a read-only page, with everything embedded, that
// draws a tree and says why its nodes changed. Live streams frames to it, and
// Replay answers with the frame of any moment.
package web

import (
	"context"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
	// clientTimeout is how long a client may take to send a request or accept a write.
	clientTimeout = 10 * time.Second
	// closeGrace lets browsers have the last frame.
	closeGrace = 200 * time.Millisecond
)

//go:embed assets
var embedded embed.FS

// pageRoutes serves the page. Its mode, "live" or "replay", tells it where frames come from.
func pageRoutes(mode string) *http.ServeMux {
	assets, _ := fs.Sub(embedded, "assets") // fails only on a malformed name
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(assets))
	routes.HandleFunc("GET /mode", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, mode) })
	return routes
}

// Server is a running HTTP server.
type Server struct {
	http *http.Server
	url  string
	done chan struct{}
}

// Serve listens on address, and serves routes until Close.
func Serve(address string, routes http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsLoopback() {
		routes = localOnly(hostOf(address), routes)
	}
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	s := &Server{url: "http://" + bound.String(), done: make(chan struct{}), http: &http.Server{
		Handler:           withPolicy(routes),
		ReadHeaderTimeout: clientTimeout,
		WriteTimeout:      clientTimeout,
		IdleTimeout:       clientTimeout,
		MaxHeaderBytes:    64 << 10,
		ConnState:         limitBacklog,
	}}
	go func() {
		defer close(s.done)
		_ = s.http.Serve(listener) // it retries what can be retried, and otherwise ends with Close
	}()
	return s, nil
}

// limitBacklog keeps the kernel from queueing minutes of frames for a slow link, which would be shown as live.
func limitBacklog(connection net.Conn, state http.ConnState) {
	if state == http.StateNew {
		_ = connection.(*net.TCPConn).SetWriteBuffer(64 << 10) // fails only if it is closed already
	}
}

// URL is where a browser on this machine finds the page.
func (s *Server) URL() string { return s.url }

// Close stops the server, without waiting for slow clients.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
	<-s.done
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// localOnly refuses other hosts' names. A web site could otherwise point its
// own name at 127.0.0.1, and read the robot's state through a visitor's browser.
func localOnly(configured string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostOf(r.Host)
		if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && host != "localhost" && host != configured {
			http.Error(w, "this server answers only to localhost; set monitor_address to serve the network", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func hostOf(address string) string { return strings.ToLower((&url.URL{Host: address}).Hostname()) }
