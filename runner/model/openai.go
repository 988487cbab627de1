package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"runner/runner/kind"
	"runner/spec"
)

const (
	openAIBase      = "https://api.openai.com/v1"
	completionsPath = "/chat/completions"
)

// openAI speaks the chat completions API, which most providers and local servers offer.
type openAI struct {
	URL         spec.Text            `yaml:"url"`
	Key         spec.Secret          `yaml:"key"`
	Name        spec.Text            `yaml:"name" validate:"required"`
	Temperature *float64             `yaml:"temperature" validate:"min=0,max=2"`
	MaxTokens   int                  `yaml:"max_tokens" validate:"min=1"`
	Extra       spec.Tree[spec.Text] `yaml:"extra"`
}

// reservedFields are the parts of a request that extra may not change, each with what to do instead.
var reservedFields = [][2]string{
	{"model", "set name instead"},
	{"messages", "they come from the job's system and prompt"},
	{"stream", "replies are read whole"},
}

func (o *openAI) Check(c *spec.Checker) {
	if strings.Contains(string(o.URL), "{{") {
		c.Errorf("url", "a model's url is not a template; write the address, or a ${variable}")
	} else {
		kind.CheckURL(c, "url", spec.Template{Code: spec.Code{Source: string(o.URL)}})
	}
	if !c.Has("url") && !c.Has("key") {
		c.Errorf("key", `OpenAI needs a key, as in key: "${OPENAI_API_KEY}"; for a local server set url`)
	}
	extra, isMapping := o.Extra.Root.(map[string]any)
	if !isMapping && !o.Extra.IsZero() {
		c.Errorf("extra", "extra takes a mapping of request fields, as in extra: {top_p: 0.9}")
	}
	for _, reserved := range reservedFields {
		if _, set := extra[reserved[0]]; set {
			c.Errorf("extra."+reserved[0], "extra cannot set %s; %s", reserved[0], reserved[1])
		}
	}
}

// Endpoint leaves out the address's user and query, which may be credentials.
func (o *openAI) Endpoint(call *kind.Call) (string, error) {
	address, name, err := o.target(call.Env)
	if err != nil {
		return "", err
	}
	return strings.ToLower(address.Host) + strings.TrimSuffix(address.Path, completionsPath) + " " + name, nil
}

func (o *openAI) Ask(ctx context.Context, call *kind.Call, question kind.Question) (kind.Reply, error) {
	request, err := o.request(call.Env, question)
	if err != nil {
		return kind.Reply{}, err
	}
	response, err := kind.Do(ctx, request)
	if err != nil {
		return kind.Reply{}, err
	}
	return readCompletion(call, response)
}

// target resolves the address to post to and the model's name.
func (o *openAI) target(env spec.Env) (*url.URL, string, error) {
	base, err := env.Text(o.URL)
	if err != nil {
		return nil, "", fmt.Errorf("url: %w", err)
	}
	base = cmp.Or(strings.TrimSpace(base), openAIBase)
	address, err := url.Parse(base)
	if err != nil || !kind.HasHTTPScheme(base) || address.Hostname() == "" {
		return nil, "", errors.New("url: it must be an http or https address, such as " + openAIBase)
	}
	complete := func(path string) string {
		return strings.TrimSuffix(strings.TrimRight(path, "/"), completionsPath) + completionsPath
	}
	address.Path, address.RawPath = complete(address.Path), complete(address.EscapedPath())
	name, err := env.Text(o.Name)
	if err != nil {
		return nil, "", fmt.Errorf("name: %w", err)
	}
	return address, strings.TrimSpace(name), nil
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (o *openAI) request(env spec.Env, question kind.Question) (kind.Request, error) {
	address, name, err := o.target(env)
	if err != nil {
		return kind.Request{}, err
	}
	header, err := o.header(env, providerAt(address))
	if err != nil {
		return kind.Request{}, err
	}
	var messages []chatMessage
	if question.System != "" {
		messages = append(messages, chatMessage{"system", question.System})
	}
	fields := map[string]any{"model": name, "messages": append(messages, chatMessage{"user", question.Prompt})}
	if o.Temperature != nil {
		fields["temperature"] = *o.Temperature
	}
	if o.MaxTokens > 0 {
		fields[providerAt(address).limitField(name)] = o.MaxTokens
	}
	extra, err := o.Extra.Resolve(env.Text)
	if err != nil {
		return kind.Request{}, fmt.Errorf("extra: %w", err)
	}
	if extra, isSet := extra.(map[string]any); isSet {
		maps.Copy(fields, extra)
	}
	body, err := kind.EncodeJSON(fields)
	return kind.Request{Method: http.MethodPost, URL: address, Header: header, Body: body}, err
}

func (o *openAI) header(env spec.Env, p provider) (http.Header, error) {
	key, err := env.Secret(o.Key)
	if err != nil {
		return nil, fmt.Errorf("key: %w", err)
	}
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	switch key = strings.TrimSpace(key); {
	case key == "":
	case !httpguts.ValidHeaderFieldValue(key):
		return nil, errors.New("key: it holds a line break or a control character; a key is one line")
	case p == providerAzure:
		header.Set("Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
	return header, nil
}
