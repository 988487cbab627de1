package fake

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// ModelKey is the bearer key that a Model accepts.
const ModelKey = "sk-test-4f9Qx27LmZp08RtVb3Kd"

// Model is an OpenAI-compatible server on loopback.
type Model struct {
	// URL is the API's base, for a model's url key.
	URL string

	mu       sync.Mutex
	script   []ModelReply
	requests []ModelRequest
	open     int
	peak     int
	stopping chan struct{}
}

// ModelRequest is a request that reached the chat completions path, whether or not it was accepted.
type ModelRequest struct {
	Key, Name, System, Prompt string
	Query                     string
	Body                      []byte
}

// NewModel starts a server that gives the replies in turn, and the last one from then on. It stops with the test.
func NewModel(t testing.TB, first ModelReply, rest ...ModelReply) *Model {
	t.Helper()
	m := &Model{stopping: make(chan struct{})}
	m.Script(first, rest...)
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() {
		close(m.stopping)
		server.Close()
	})
	m.URL = server.URL + "/v1"
	return m
}

// Script replaces the replies that are still to come.
func (m *Model) Script(first ModelReply, rest ...ModelReply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append([]ModelReply{first}, rest...)
}

// Requests lists what has been asked so far.
func (m *Model) Requests() []ModelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Peak is the most requests that were open at once.
func (m *Model) Peak() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.peak
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" {
		ModelError(http.StatusNotFound, "unknown_url", fmt.Sprintf("Unknown request URL: %s %s", r.Method, r.URL.Path)).write(w)
		return
	}
	reply := m.admit(readModelRequest(r))
	if reply.Wait != nil {
		select {
		case <-reply.Wait:
		case <-r.Context().Done():
			reply.Drop = true
		case <-m.stopping:
			reply.Drop = true
		}
	}
	m.mu.Lock()
	m.open--
	m.mu.Unlock()
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	reply.write(w)
}

// admit records a request and picks its reply. A request that is turned away uses up none of the script.
func (m *Model) admit(request ModelRequest, wellFormed bool) ModelReply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	m.open++
	m.peak = max(m.peak, m.open)
	switch {
	case request.Key != ModelKey:
		return ModelRejectsKey(request.Key)
	case !wellFormed:
		return ModelError(http.StatusBadRequest, "", "The body must be JSON with a model and messages.")
	}
	reply := m.script[0]
	if len(m.script) > 1 {
		m.script = m.script[1:]
	}
	return reply
}

func readModelRequest(r *http.Request) (request ModelRequest, wellFormed bool) {
	request.Query = r.URL.RawQuery
	if key, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer {
		request.Key = key
	}
	var body struct {
		Model    string
		Messages []struct{ Role, Content string }
	}
	var err error
	if request.Body, err = io.ReadAll(r.Body); err != nil || json.Unmarshal(request.Body, &body) != nil {
		return request, false
	}
	request.Name = body.Model
	for _, message := range body.Messages {
		switch message.Role {
		case "system":
			request.System = message.Content
		case "user":
			request.Prompt = message.Content
		}
	}
	return request, body.Model != "" && len(body.Messages) > 0 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/json")
}

func (reply ModelReply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body)
}
