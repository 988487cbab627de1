// Package web is the HTTP server: webhooks, the dashboard, the API and the metrics.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Address reads the value of --listen. Without a host it means loopback, so that nothing is exposed unasked.
func Address(text string) (string, error) {
	address := text
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("it takes a port or host:port, such as 8080 or 0.0.0.0:8080")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Server is what the routes need. Hooks is nil outside a daemon.
type Server struct {
	Hooks     Hooks
	Dashboard *Dashboard
	Log       *slog.Logger
}

func (s Server) routes() http.Handler {
	mux := http.NewServeMux()
	if s.Hooks != nil {
		mux.HandleFunc("/hooks/{job...}", s.hook)
		s.Dashboard.tasks.after = s.Hooks.Wake
	}
	mux.Handle("/", s.Dashboard.handler())
	return mux
}

// Start serves until stop is called, which lets the requests and actions under way finish.
func (s Server) Start(listener net.Listener) (stop func()) {
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       15 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	s.Log.Info("listening", "address", listener.Addr().String())
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.Log.Error("the server stopped", "error", err)
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // what is cut off was not acknowledged
		}
		s.Dashboard.tasks.close()
	}
}
