package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"runner/runner/kind"
)

// completion is a reply's body. The fields that hold reasoning are never read.
type completion struct {
	Choices []choice `json:"choices"`
	Usage   struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	} `json:"usage"`
}

type choice struct {
	FinishReason string `json:"finish_reason"`
	Message      struct {
		Content   content           `json:"content"`
		Refusal   string            `json:"refusal"`
		ToolCalls []json.RawMessage `json:"tool_calls"`
	} `json:"message"`
}

// content is a string, null, or a list of typed parts.
type content struct{ text, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text, Refusal string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, refusal strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
		refusal.WriteString(part.Refusal)
	}
	c.text, c.refusal = text.String(), refusal.String()
	return nil
}

func readCompletion(call *kind.Call, response *kind.Response) (kind.Reply, error) {
	var body completion
	unreadable := json.Unmarshal(response.Body, &body)
	// Gemini counts its reasoning in the total alone.
	used := kind.Tokens{Input: body.Usage.Prompt, Output: max(body.Usage.Completion, body.Usage.Total-body.Usage.Prompt)}
	reply, host := kind.Reply{Tokens: used}, response.URL.Host
	said, complained := complaintIn(response.Body)
	switch {
	case complained || !response.OK():
		return reply, said.failure(call, response)
	case len(bytes.TrimSpace(response.Body)) == 0:
		// DeepSeek sends blank lines while a request queues, and may give up after them.
		return reply, kind.Fail(kind.Transient, fmt.Errorf("%s answered with a blank body, as an overloaded server does", host))
	case len(body.Choices) == 0:
		return reply, fmt.Errorf("%s answered with no chat completion; check that url is the API's base, such as %s: %s",
			host, openAIBase, call.Excerpt(response.Body))
	case unreadable != nil:
		return reply, fmt.Errorf("%s answered with a malformed chat completion: %w", host, unreadable)
	}
	var err error
	reply.Text, err = body.Choices[0].answer(call)
	return reply, err
}

// answer gives the text, if it is whole.
func (c choice) answer(call *kind.Call) (string, error) {
	if refusal := c.Message.Refusal + c.Message.Content.refusal; refusal != "" {
		return "", fmt.Errorf("the model refused: %s", call.Excerpt([]byte(refusal)))
	}
	switch reason := c.FinishReason; {
	case reason == "length":
		return "", errors.New("the reply was cut off at the token limit; raise max_tokens, which counts reasoning too, or ask for less")
	case reason == "content_filter":
		return "", errors.New("the provider's content filter stopped the reply")
	case reason == "tool_calls" || reason == "function_call" || len(c.Message.ToolCalls) > 0:
		return "", errors.New("the model called a tool instead of answering")
	case reason == "insufficient_system_resource" || reason == "aborted":
		return "", kind.Fail(kind.Transient, fmt.Errorf("the server broke off the reply (%s)", reason))
	case reason != "stop":
		return "", fmt.Errorf(`the reply may be incomplete: its finish_reason is %q, not "stop"`, call.Excerpt([]byte(reason)))
	}
	return withoutReasoning(c.Message.Content.text)
}
