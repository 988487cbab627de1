package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// The tokens that every completion reports.
const (
	ModelInputTokens  = 30
	ModelOutputTokens = 12
)

// ModelReply is one step of a Model's script.
type ModelReply struct {
	Status int
	Header http.Header
	Body   string
	// Wait, if set, holds the reply back until it is closed.
	Wait <-chan struct{}
	// Drop closes the connection instead of answering.
	Drop bool
}

// ModelSays is a whole answer.
func ModelSays(text string) ModelReply { return ModelStops("stop", text) }

// ModelStops is an answer with the given finish_reason, such as length.
func ModelStops(reason, text string) ModelReply {
	return ModelChoice(fmt.Sprintf(`{"index":0,"message":{"role":"assistant","content":%s,"refusal":null},"finish_reason":%s}`,
		modelString(text), modelString(reason)))
}

// ModelChoice is a completion around one choice, given as JSON.
func ModelChoice(choice string) ModelReply {
	return ModelReply{Status: http.StatusOK, Body: fmt.Sprintf(
		`{"id":"chatcmpl-1","object":"chat.completion","choices":[%s],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`,
		choice, ModelInputTokens, ModelOutputTokens, ModelInputTokens+ModelOutputTokens)}
}

// ModelError is an error in OpenAI's shape. An empty code is sent as null.
func ModelError(status int, code, message string) ModelReply {
	errorType := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		errorType = "server_error"
	}
	if code == "" {
		code = "null"
	} else {
		code = modelString(code)
	}
	return ModelReply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%s,"type":%q,"param":null,"code":%s}}`,
		modelString(message), errorType, code)}
}

// ModelRejectsKey is the 401 that echoes a key. A Model gives it by itself to any key but ModelKey.
func ModelRejectsKey(key string) ModelReply {
	return ModelError(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)
}

// ModelThrottles is a 429 that asks for a pause.
func ModelThrottles(seconds int) ModelReply {
	reply := ModelError(http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
	reply.Header = http.Header{"Retry-After": {strconv.Itoa(seconds)}}
	return reply
}

// ModelHangs never answers.
func ModelHangs() ModelReply { return ModelReply{Wait: make(chan struct{})} }

func modelString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
