package model

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// provider is a service whose chat completions API differs from the common one.
type provider int

const (
	providerOther provider = iota
	providerOpenAI
	providerAzure
	providerQwen
)

func providerAt(address *url.URL) provider {
	host := strings.ToLower(address.Hostname())
	switch {
	case strings.HasSuffix(host, ".openai.com"):
		return providerOpenAI
	case strings.HasSuffix(host, ".openai.azure.com"), strings.HasSuffix(host, ".cognitiveservices.azure.com"):
		return providerAzure
	case strings.HasPrefix(host, "dashscope") && strings.HasSuffix(host, ".aliyuncs.com"):
		return providerQwen
	}
	return providerOther
}

var openAIReasoner = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(o\d|gpt-5)([-.]|$)`) })

// limitField names the field that bounds a reply. OpenAI's reasoning models refuse max_tokens, behind a gateway
// too, while Ollama silently ignores its successor.
func (p provider) limitField(model string) string {
	if p == providerOpenAI || p == providerAzure || openAIReasoner().MatchString(model) {
		return "max_completion_tokens"
	}
	return "max_tokens"
}
