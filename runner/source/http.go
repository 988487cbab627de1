package source

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"runner/runner/kind"
)

// api reads the reply to one HTTP request.
type api struct {
	kind.HTTP `yaml:",inline"`
}

func (*api) Traits() kind.SourceTraits { return kind.SourceTraits{} }

func (a *api) Fetch(ctx context.Context, call *kind.Call) (kind.Fetched, error) {
	method := http.MethodGet
	if !a.Body.IsZero() {
		method = http.MethodPost
	}
	request, err := a.Build(call, method)
	if err != nil {
		return kind.Fetched{}, err
	}
	// A redirect would turn any other method into a GET without the body.
	request.Follow = request.Method == http.MethodGet || request.Method == http.MethodHead
	reply, err := kind.Do(ctx, request)
	if err != nil {
		return kind.Fetched{}, err
	}
	if !reply.OK() {
		return kind.Fetched{}, call.StatusError(reply)
	}
	host, zone := request.URL.Host, call.Slot.Location()
	if reply.Status == http.StatusNoContent || request.Method == http.MethodHead {
		return kind.Fetched{}, nil
	}
	contentType := reply.Header.Get("Content-Type")
	text, err := decodeDeclared(reply.Body, contentType)
	if err != nil {
		return kind.Fetched{}, fmt.Errorf("%s: %w", host, err)
	}
	parse := replyParser(mediaType(contentType), strings.ToLower(request.Header.Get("Accept")))
	if parse == nil {
		data, items := parseUndeclared(text, zone)
		return fromOnePlace(host, text, data, items), nil
	}
	data, err := parse(text)
	if err != nil {
		return kind.Fetched{}, fmt.Errorf("%s: %w", host, err)
	}
	return fromOnePlace(host, text, data, kind.Items(data, zone)), nil
}

// replyParser is for the format that the server declared or the job asked for. It is nil if there is none.
func replyParser(declared, accepted string) parser {
	onlyJSON := accepted != ""
	for choice := range strings.SplitSeq(accepted, ",") {
		onlyJSON = onlyJSON && strings.HasSuffix(mediaType(choice), "json")
	}
	switch {
	case strings.HasSuffix(declared, "ndjson") || strings.HasSuffix(declared, "jsonl") || strings.HasSuffix(declared, "jsonlines"):
		return parseJSONLines
	case strings.HasSuffix(declared, "json") || onlyJSON:
		return parseJSON
	case declared == "text/csv" || declared == "text/tab-separated-values":
		return parseCSV
	case strings.HasSuffix(declared, "yaml"):
		return parseYAML
	}
	return nil
}

func mediaType(header string) string {
	name, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(name))
}
